//! Counts the tensors of the ten published models, and holds each count against the published one.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use nmr_graph::Condition::{self, *};

use crate::presets::Kind::{self, *};
use crate::presets::Preset;

pub const TOTALS: [(Kind, Condition, usize); 10] = [
    (Shielding, Structure, 810_196),
    (Shielding, Aimnet, 1_572_052),
    (Shielding, Mopac, 1_357_278),
    (Shielding, MopacAimnet, 2_149_854),
    (StaticShift, Structure, 3_054_822),
    (StaticShift, Aimnet, 5_400_294),
    (StaticShift, Mopac, 4_720_155),
    (TrajectoryShift, Structure, 3_007_098),
    (TrajectoryShift, Aimnet, 5_352_570),
    (TrajectoryShift, Mopac, 4_672_431),
];

/// Each part of a shielding model, the start of its tensors' names, and its count in each [`Condition`].
/// The radial network's last layer has one bias for each coefficient of the geometric product.
const PARTS: [(&str, &str, [usize; 4]); 7] = [
    ("encoder", "encoder.", [800_572, 1_562_428, 1_347_571, 2_140_147]),
    ("first radial network", "encoder.layers.0.radial_", [482_376, 1_235_016, 972_169, 1_724_809]),
    ("first pair weights", "encoder.layers.0.pair.", [0, 0, 39_744, 70_464]),
    ("first product's coefficients", "encoder.layers.0.radial_output.bias", [9_816, 25_176, 19_800, 35_160]),
    ("shared readout", "readout.", [24; 4]),
    ("residue:atom correction", "by_pair.", [9_600; 4]),
    ("peptide factors", "peptide.", [0, 0, 83, 83]),
];

pub fn check() -> Result<()> {
    let (mut out, mut differences) = (io::stdout().lock(), 0);
    writeln!(out, "{:34}{:>10}{:>11}", "", "counted", "published")?;
    for (kind, condition, total) in TOTALS {
        let variables = Preset { kind, condition }.parameters()?.variables();
        let parts = PARTS.iter().filter(|_| kind == Shielding);
        let parts = parts.map(|(name, prefix, counts)| (format!("  {name}"), *prefix, counts[condition as usize]));
        for (name, prefix, published) in [(format!("{kind:?}, {condition:?}"), "", total)].into_iter().chain(parts) {
            let tensors = variables.iter().filter(|(name, _)| name.starts_with(prefix));
            let counted: usize = tensors.map(|(_, tensor)| tensor.elem_count()).sum();
            let remark = if counted == published { "" } else { "  differs" };
            writeln!(out, "{name:34}{counted:10}{published:11}{remark}")?;
            differences += usize::from(counted != published);
        }
    }
    ensure!(differences == 0, "{differences} counts differ from the published ones");
    Ok(())
}
