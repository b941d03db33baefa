//! Corrects a network's values for the sample, frame by frame.

use nmr_molecule::geometry::fade;
use nmr_molecule::{Conformation, DVec3, Element, Gradient, Protein, ResidueKind, Sample, Topology, slope};
use nmr_units::{Estimate, Shift};

use crate::Magnetism;
use crate::charges::Charges;
use crate::coil::reference;
use crate::effects::{Change, Effects, Setting, add_step};
use crate::environment::{Environment, SettingSlopes};
use crate::isotopes::of_deuteration;
use crate::titration::Group;

/// The pLDDT up to which a loose residue is wholly coil, and from which it is not at all.
const DOUBTFUL: [f64; 2] = [50.0, 80.0];
/// The share of that fading which a residue keeps when it has contacts.
const WITH_CONTACTS: f64 = 0.5;
/// How much wider the errors of coil values are in a predicted model than in chains that are known to be disordered.
const COIL_WIDENING: f64 = 1.5;
/// The least that the error bar of a loose residue's mean shrinks to, as a share of one conformer's.
const LOOSE_MEAN: f64 = 0.45;

/// How one atom's value is corrected in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    /// The share of the network's value that is kept. The rest is the coil's.
    pub kept: f64,
    /// In ppm: what is added to that.
    pub offset: f64,
    /// In ppm²: what is added to the kept share of the network's variance.
    pub variance: f64,
    /// The least that the error bar of a mean over frames can be, as a share of this frame's.
    pub least: f64,
    /// Whether unpaired electrons can move it.
    pub is_paramagnetic: bool,
}

impl Correction {
    /// Corrects a network's value.
    pub fn apply(&self, Estimate { shift, sigma }: Estimate) -> Estimate {
        let sigma = (self.kept * sigma * sigma + self.variance).sqrt();
        Estimate { shift: Shift(self.kept * shift.0 + self.offset), sigma }
    }
}

/// The error bar of a mean over frames, from the mean of their error bars, the mean of the least that each allows, and
/// their spread. One conformer's error holds its departure from the mean, which the mean's own error does not.
pub fn sigma_of_mean(sigma: f64, least: f64, spread: f64) -> f64 {
    (sigma * sigma - spread * spread).max(least * least).sqrt()
}

/// In ppm: how far one atom moves by what a training entry often leaves open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unknowns {
    /// By full deuteration.
    pub deuteration: f64,
    /// If its chain ends where the file's does.
    pub chain_end: f64,
}

#[derive(Clone, Copy)]
struct Target {
    atom: usize,
    residue: usize,
    constant: [f64; 2],
    /// Where its steps end.
    steps: usize,
    /// How far it fades to the coil where it is loose and where it is not, the coil's shift, and its variance.
    coil: ([f64; 2], [f64; 2]),
}

/// What corrects some atoms of one protein.
pub struct Corrector {
    targets: Vec<Target>,
    /// Each step in ppm, with the index of its change.
    steps: Vec<(usize, f64)>,
    /// Each change with its residue.
    changes: Vec<(usize, Change)>,
    sample: Option<(Sample, Environment)>,
}

fn site(topology: &Topology, atom: usize) -> &'static str {
    topology.residue_of(atom).kind.site_of(&topology.atoms()[atom].name).unwrap_or_default()
}

/// The atom that carries a hydrogen.
fn carrier(topology: &Topology, atom: usize) -> Option<usize> {
    topology.atoms()[atom].parent.filter(|_| topology.atoms()[atom].element == Element::H)
}

impl Corrector {
    /// Prepares for `atoms`. With no sample, only hetero groups have effects.
    pub fn new(protein: &Protein, sample: Option<Sample>, atoms: &[usize]) -> Self {
        let (topology, sequence) = (protein.topology(), protein.sequence());
        let (mut targets, mut steps, mut changes) = (Vec::new(), Vec::new(), Vec::new());
        for &atom in atoms {
            let (residue, site) = (topology.atoms()[atom].residue, site(topology, atom));
            let effects = Effects::new(sequence, sample.as_ref(), residue, site);
            for (source, change, step) in effects.steps {
                // The atoms come residue by residue, so a change that is known already is among the last.
                let known = changes.iter().rev().take(16).position(|&own| own == (source, change));
                changes.extend(known.is_none().then_some((source, change)));
                steps.push((changes.len() - 1 - known.unwrap_or(0), step));
            }
            let doubt = sequence[residue].plddt.map_or(0.0, |plddt| fade(plddt.into(), DOUBTFUL[0], DOUBTFUL[1]));
            // The nitrogens of a histidine's ring depend on its state far more than on anything that a network sees.
            let is_ring_nitrogen = sequence[residue].kind == ResidueKind::His && matches!(site, "ND1" | "NE2");
            let fades = if is_ring_nitrogen { [1.0; 2] } else { [doubt, WITH_CONTACTS * doubt] };
            let coil =
                sample.filter(|_| fades[0] > 0.0).and_then(|own| reference(sequence, own.temperature, residue, site));
            let coil = coil.map(|coil| (fades, coil)).unwrap_or_default();
            targets.push(Target { atom, residue, constant: effects.constant, steps: steps.len(), coil });
        }
        Self { targets, steps, changes, sample: sample.map(|sample| (sample, Environment::new(protein, &sample))) }
    }

    /// For training: nothing fades but what the network has no say in, and no chain is taken to end. Also gives what each
    /// atom's sample may add to that.
    pub fn for_training(protein: &Protein, sample: Option<Sample>, atoms: &[usize]) -> (Self, Vec<Unknowns>) {
        let (mut corrector, mut first) = (Self::new(protein, sample, atoms), 0);
        let mut unknowns = vec![Unknowns::default(); atoms.len()];
        for (target, unknown) in corrector.targets.iter_mut().zip(&mut unknowns).filter(|_| sample.is_some()) {
            let site = site(protein.topology(), target.atom);
            unknown.deuteration = of_deuteration(protein.sequence(), target.residue, site);
            for (change, step) in &mut corrector.steps[first..target.steps] {
                if corrector.changes[*change].1 == Change::ChainEnd {
                    unknown.chain_end += std::mem::take(step);
                }
            }
            target.coil.0 = [target.coil.0[1].floor(); 2];
            first = target.steps;
        }
        (corrector, unknowns)
    }

    /// Each atom's correction in one conformation of the protein.
    pub fn corrections(&self, protein: &Protein, conformation: &Conformation) -> Vec<Correction> {
        let Conformation { positions, hetero_positions, .. } = conformation;
        let (mut shares, mut looseness) = (Vec::new(), Vec::new());
        if let Some((sample, environment)) = &self.sample {
            let settings;
            (settings, looseness) = environment.measure(positions);
            let share = |&(k, change): &(usize, Change)| change.share(&protein.sequence()[k], sample, &settings[k]);
            shares.extend(self.changes.iter().map(share));
        }
        let (magnetism, mut first) = (Magnetism::new(protein.topology().hetero(), hetero_positions), 0);
        let (charges, atoms) =
            (Charges::new(protein.topology().hetero(), hetero_positions), protein.topology().atoms());
        let correction = |&Target { atom, residue, constant, steps, coil: (fades, coil) }: &Target| {
            let own = &self.steps[std::mem::replace(&mut first, steps)..steps];
            let [offset, variance] = own.iter().fold(constant, |sums, &(k, step)| add_step(sums, step, shares[k]));
            let (shielding, of_currents) = magnetism.shielding(positions[atom]);
            let (of_electrons, is_paramagnetic) = magnetism.paramagnetic(positions[atom]);
            let carrier = carrier(protein.topology(), atom).map(|k| (atoms[k].element, positions[k]));
            let of_charges =
                charges.as_ref().zip(carrier).map_or(0.0, |(charges, carrier)| charges.shift(positions[atom], carrier));
            let loose = looseness.get(residue).copied().unwrap_or_default();
            let faded = fades[1] + loose * (fades[0] - fades[1]);
            Correction {
                kept: 1.0 - faded,
                offset: faded * coil[0] + offset + of_charges - shielding.isotropic(),
                variance: faded * COIL_WIDENING.powi(2) * coil[1] + variance + of_currents + of_electrons,
                least: if is_paramagnetic { 1.0 } else { 1.0 - (1.0 - LOOSE_MEAN) * loose * (1.0 - faded) },
                is_paramagnetic,
            }
        };
        self.targets.iter().map(correction).collect()
    }

    /// Adds to `gradient` the slopes of a weighted sum of corrected shifts, as far as they come from the corrections. Each
    /// atom has its weight and the network's shift.
    pub fn add_slopes(
        &self,
        protein: &Protein,
        conformation: &Conformation,
        atoms: &[(f64, Shift)],
        gradient: &mut Gradient,
    ) {
        let (Conformation { positions, hetero_positions, .. }, topology) = (conformation, protein.topology());
        if let Some((sample, environment)) = &self.sample {
            let slopes = self.setting_slopes(protein, sample, &environment.measure(positions).0, atoms);
            environment.add_slopes(positions, &slopes, &mut gradient.positions);
        }
        let Some(charges) = Charges::new(topology.hetero(), hetero_positions) else { return };
        let weighted =
            self.targets.iter().zip(atoms).map(|(target, own)| (target.atom, own.0)).filter(|own| own.1 != 0.0);
        let (weighted, Gradient { positions: slopes, hetero_positions: hetero }): (Vec<_>, _) =
            (weighted.collect(), gradient);
        let points: Vec<(DVec3, _)> = weighted.iter().map(|&(atom, weight)| (positions[atom], -weight)).collect();
        Magnetism::add_slopes(topology.hetero(), hetero_positions, &points, hetero, |place, slope| {
            slopes[weighted[place].0] += slope
        });
        for (atom, carrier, weight) in weighted.iter().filter_map(|own| Some((own.0, carrier(topology, own.0)?, own.1)))
        {
            let [own, other] = charges.add_slopes(
                positions[atom],
                (topology.atoms()[carrier].element, positions[carrier]),
                weight,
                hetero,
            );
            slopes[atom] += own;
            slopes[carrier] += other;
        }
    }

    /// The slopes of that sum by what the environment gives for each residue.
    fn setting_slopes(
        &self,
        protein: &Protein,
        sample: &Sample,
        settings: &[Setting],
        atoms: &[(f64, Shift)],
    ) -> Vec<SettingSlopes> {
        let (mut slopes, mut by_share, mut first) =
            (vec![SettingSlopes::default(); settings.len()], vec![0.0; self.changes.len()], 0);
        for (&Target { residue, steps, coil: (fades, coil), .. }, &(weight, shift)) in self.targets.iter().zip(atoms) {
            self.steps[std::mem::replace(&mut first, steps)..steps]
                .iter()
                .for_each(|&(k, step)| by_share[k] += weight * step);
            slopes[residue].looseness += weight * (fades[0] - fades[1]) * (coil[0] - shift.0);
        }
        for (&(residue, change), weight) in self.changes.iter().zip(by_share).filter(|own| own.1 != 0.0) {
            let by = |moved: &dyn Fn(&mut Setting, f64)| {
                weight
                    * slope(0.0, |step| {
                        let mut setting = settings[residue];
                        moved(&mut setting, step);
                        change.share(&protein.sequence()[residue], sample, &setting).mean
                    })
            };
            let (slopes, group) = (
                &mut slopes[residue],
                if let Change::Titrated(group) = change { group } else { Group::SideChain } as usize,
            );
            slopes.perturbations[group][0] += by(&|own, step| own.perturbations[group].shift += step);
            slopes.perturbations[group][1] += by(&|own, step| own.perturbations[group].sigma += step);
            slopes.tautomer += by(&|own, step| own.tautomer = own.tautomer.map(|own| own + step));
            slopes.bonded += by(&|own, step| own.bonded += step);
        }
        slopes
    }
}
