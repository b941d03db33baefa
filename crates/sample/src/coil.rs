//! The shifts of a disordered chain, from its sequence and its sample.

use std::collections::HashMap;
use std::sync::LazyLock;

use nmr_molecule::{End, Monomer, ResidueKind, Sample};
use nmr_units::{Estimate, Shift};

use crate::effects::effects_in_coil;
use crate::steps::{Steps, step};
use crate::terms::{COLUMNS, Term, column_of, terms};

/// From a reduced cysteine to one in a disulfide (Wishart, Bigam, Holm, Hodges and Sykes, J. Biomol. NMR 5, 67, 1995).
const DISULFIDE: Steps = &[("H", 0.11), ("HA", 0.16), ("HB", 0.19), ("N", -0.2), ("CA", -2.8), ("CB", 13.1)];
/// In ppm, for each column: how far an unknown residue before it and after it may move a site.
const UNKNOWN: [[f64; 7]; 2] = [[0.12, 0.04, 1.8, 0.2, 0.1, 0.2, 0.03], [0.07, 0.1, 0.5, 0.7, 0.3, 0.7, 0.04]];
/// How much wider the error bars are in the last two residues at each end.
const AT_AN_END: f64 = 2.0;

/// The rows of a table that `examples/fit_coil.rs` wrote.
fn rows(text: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    text.lines().skip(1).map(|line| line.split(',').collect())
}

/// Each site's shift and error bar among average neighbours.
static SITES: LazyLock<HashMap<(ResidueKind, &str), [f64; 2]>> = LazyLock::new(|| {
    let site = |row: Vec<&'static str>| {
        Some(((ResidueKind::from_code(row[0])?, row[1]), [row[2].parse().ok()?, row[3].parse().ok()?]))
    };
    rows(include_str!("coil_sites.csv")).filter_map(site).collect()
});

static WEIGHTS: LazyLock<HashMap<Term, [f64; COLUMNS.len()]>> = LazyLock::new(|| {
    let weights = |row: Vec<&str>| {
        let term = Term { offset: row[0].parse().ok()?, centre: row[1].parse().ok()?, neighbour: row[2].parse().ok()? };
        Some((term, std::array::from_fn(|column| row[3 + column].parse().unwrap_or_default())))
    };
    rows(include_str!("coil_weights.csv")).filter_map(weights).collect()
});

/// A site's coil shift and its variance at a temperature in K, without the effects that a folded protein has too.
pub(crate) fn reference(sequence: &[Monomer], temperature: f64, residue: usize, site: &str) -> Option<[f64; 2]> {
    let own = &sequence[residue];
    let [mut shift, sigma] = *SITES.get(&(own.kind, site))?;
    let mut variance = sigma * sigma;
    if let Some(column) = column_of(site) {
        for (term, value) in terms(sequence, residue, temperature) {
            shift += WEIGHTS.get(&term).map_or(0.0, |weights| weights[column]) * value;
            variance *= if matches!(term.neighbour, '^' | '$') { AT_AN_END.powi(2) } else { 1.0 };
        }
        let unknown = UNKNOWN.iter().zip(own.ends).filter(|side| side.1 == End::Gap);
        variance += unknown.map(|side| side.0[column].powi(2)).sum::<f64>();
    }
    let oxidation = if own.is_oxidised() { step(DISULFIDE, site) } else { 0.0 };
    Some([shift + oxidation, variance + (0.1 * oxidation).powi(2)])
}

/// The shift of an atom or site of `sequence[residue]` in a disordered chain. A proton that exchanges too fast to be
/// seen has none. Glycine's `HA` is the mean of its two.
pub fn coil(sequence: &[Monomer], sample: &Sample, residue: usize, atom: &str) -> Option<Estimate> {
    let own = sequence.get(residue)?;
    let site = own.kind.site_of(if own.kind == ResidueKind::Gly && atom == "HA" { "HA2" } else { atom })?;
    if matches!(site, "N" | "H") && matches!(own.ends[0], End::Terminus { .. }) {
        return None;
    }
    let [shift, variance] = reference(sequence, sample.temperature, residue, site)?;
    let [offset, added] = effects_in_coil(sequence, sample, residue, site);
    Some(Estimate { shift: Shift(shift + offset), sigma: (variance + added).sqrt() })
}
