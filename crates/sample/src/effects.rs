//! A site's shift as a sum: a constant, and steps times the shares of the molecules that have taken them.

use nmr_molecule::{End, Monomer, ResidueKind, Sample};

use crate::attachments::of_attachment;
use crate::isotopes::of_deuteration;
use crate::steps::{CHAIN_END, TAUTOMER, step, temperature_slopes};
use crate::titration::{Group, Perturbation, Share, excess_delta};

/// The share of a step that it is uncertain by, from one site to the next.
const UNCERTAIN: f64 = 0.1;
/// The share of the chains that stop with no OXT and no header which do end there.
const WHOLE_CHAINS: f64 = 0.4;

/// What may differ between a residue and its reference state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Titrated(Group),
    /// A histidine has its proton on ND1.
    Tautomer,
    /// The chain ends in a carboxylate here.
    ChainEnd,
    /// The amide proton is bonded to water.
    Exposed,
}

/// What a structure says of a residue. The default is a residue of a disordered chain.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Setting {
    /// One for each [`Group`].
    pub perturbations: [Perturbation; 3],
    /// See [`excess_delta`].
    pub tautomer: Option<f64>,
    /// From 0 to 1: how far its amide proton is bonded inside the protein.
    pub bonded: f64,
}

impl Change {
    pub fn share(self, residue: &Monomer, sample: &Sample, setting: &Setting) -> Share {
        let changed = |group: Group| group.changed(residue, sample.ph, setting.perturbations[group as usize]);
        match (self, residue.ends[1]) {
            (Self::ChainEnd, End::Open) => Share { mean: 0.0, variance: WHOLE_CHAINS },
            (Self::Titrated(Group::Carboxyl), End::Open) => Share::default(),
            (Self::ChainEnd, _) => Share::exactly(1.0),
            (Self::Titrated(group), _) => changed(group),
            (Self::Tautomer, _) => excess_delta(residue, changed(Group::SideChain).mean, setting.tautomer),
            (Self::Exposed, _) => Share { mean: 1.0 - setting.bonded, variance: 0.1 },
        }
    }
}

/// The effects on one site.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    /// In ppm, and its variance.
    pub constant: [f64; 2],
    /// Each step in ppm, with the residue and the change that it belongs to.
    pub steps: Vec<(usize, Change, f64)>,
}

impl Effects {
    /// Those of its residue's attachment, and of the sample if there is one.
    pub fn new(sequence: &[Monomer], sample: Option<&Sample>, residue: usize, site: &str) -> Self {
        let own = &sequence[residue];
        let mut effects = Self { constant: of_attachment(own, site), steps: Vec::new() };
        let Some(sample) = sample else { return effects };
        let mut add = |source, change, step: f64| effects.steps.extend((step != 0.0).then_some((source, change, step)));
        // A group moves the residue before it, its own and the one after it, which see it in the opposite order.
        let [before, after] = own.neighbours();
        for (place, source) in [after, Some(residue), before].into_iter().enumerate() {
            let Some(source) = source else { continue };
            for group in Group::ALL {
                let Some(titration) = group.of(&sequence[source]) else { continue };
                let sign = if titration.is_protonated { 1.0 } else { -1.0 };
                add(source, Change::Titrated(group), sign * step(titration.steps[place], site));
                if group == Group::Carboxyl {
                    add(source, Change::ChainEnd, step(CHAIN_END[place], site));
                }
            }
        }
        if own.kind == ResidueKind::His {
            add(residue, Change::Tautomer, step(TAUTOMER, site));
        }
        let warming = sample.temperature - Sample::default().temperature;
        let [bonded, exposed] = temperature_slopes(own.kind, site).unwrap_or_default().map(|slope| slope * warming);
        add(residue, Change::Exposed, exposed - bonded);
        let isotope =
            if sample.deuteration > 0.0 { sample.deuteration * of_deuteration(sequence, residue, site) } else { 0.0 };
        let [offset, variance] = effects.constant;
        Self { constant: [offset + bonded + isotope, variance + (UNCERTAIN * isotope).powi(2)], ..effects }
    }
}

/// Adds a step to an offset and its variance.
pub(crate) fn add_step([offset, variance]: [f64; 2], step: f64, share: Share) -> [f64; 2] {
    [offset + step * share.mean, variance + step * step * (share.variance + (UNCERTAIN * share.mean).powi(2))]
}

/// What the sample adds to the shift of a site of `sequence[residue]` in a disordered chain, in ppm, and its variance.
pub fn effects_in_coil(sequence: &[Monomer], sample: &Sample, residue: usize, site: &str) -> [f64; 2] {
    let Effects { constant, steps } = Effects::new(sequence, Some(sample), residue, site);
    let add = |sums, (source, change, step): (usize, Change, f64)| {
        add_step(sums, step, change.share(&sequence[source], sample, &Setting::default()))
    };
    steps.into_iter().fold(constant, add)
}
