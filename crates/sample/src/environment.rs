//! What a conformation says of each residue: how loose it is, and what moves its pKa, its tautomer and its amide.

use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Element, Grid, Protein, ResidueKind, Sample};

use crate::effects::Setting;
use crate::titration::{Group, Perturbation};

/// In Å: where an alpha carbon starts to count less as a neighbour, and where it no longer does.
const NEIGHBOURS: [f64; 2] = [8.0, 11.0];
/// Residues this near in a chain touch in any conformation.
const LOCAL: usize = 4;
/// The neighbours beyond those at which a residue is wholly loose, and at which it is not at all.
const LOOSE: [f64; 2] = [0.5, 5.0];
/// The neighbours of a charged group at which it starts to count as buried, and at which it is wholly so.
const BURIED: [f64; 2] = [12.0, 28.0];
/// In units of pH: how far burial favours the neutral form, and each hydrogen bond to an anion the charged one.
const DESOLVATION: f64 = 1.0;
const HYDROGEN_BOND: f64 = 0.4;
/// In units of pH times Å: the pull between two charges in water with salt. It fades out by [`SCREENED`] Å.
const COULOMB: f64 = 1.5;
const SCREENED: f64 = 10.0;
/// In Å: where a hydrogen bond between heavy atoms starts to fade, and where it is gone.
const BOND: [f64; 2] = [3.0, 3.6];
/// The logarithm of the factor by which one hydrogen bond favours a tautomer.
const TAUTOMER_BOND: f64 = 1.5;
/// In units of pH: a group this far from its pKa is in one state, whatever surrounds it.
const SETTLED: f64 = 5.0;

/// A group that can have a charge.
struct Charged {
    residue: usize,
    /// It is `None` where no surroundings could change its state.
    group: Option<Group>,
    atoms: Vec<usize>,
    is_base: bool,
    /// Its charge in a disordered chain.
    charge: f64,
}

/// An atom that can take part in a hydrogen bond.
struct Polar {
    atom: usize,
    residue: usize,
    in_backbone: bool,
    /// 1 if it only gives protons, −1 if it only takes them, and 0 if it may do either.
    donates: f64,
}

pub(crate) struct Environment {
    /// For each residue, its CA and its chain.
    alphas: Vec<(Option<usize>, usize)>,
    charged: Vec<Charged>,
    polar: Vec<Polar>,
    /// For each residue, its amide proton, if the temperature matters.
    amides: Vec<Option<usize>>,
}

impl Environment {
    pub fn new(protein: &Protein, sample: &Sample) -> Self {
        let (topology, sequence) = (protein.topology(), protein.sequence());
        let mut charged = Vec::new();
        for (residue, own) in sequence.iter().enumerate() {
            let atoms = |names: &[&str]| names.iter().filter_map(|name| topology.find(residue, name)).collect();
            if own.kind == ResidueKind::Arg {
                charged.push(Charged { residue, group: None, atoms: atoms(&["CZ"]), is_base: true, charge: 1.0 });
            }
            for (group, titration) in Group::ALL.into_iter().filter_map(|group| Some((group, group.of(own)?))) {
                let changed = group.changed(own, sample.ph, Perturbation::default()).mean;
                let protonated = if titration.is_protonated { 1.0 - changed } else { changed };
                let (is_base, atoms) = (titration.is_base, atoms(titration.atoms));
                let group = Some(group)
                    .filter(|_| (titration.pka - sample.ph.value()).abs() < SETTLED || own.kind == ResidueKind::His);
                charged.push(Charged { residue, group, atoms, is_base, charge: protonated - f64::from(!is_base) });
            }
        }
        let polar = |atom: usize| {
            let (own, has_proton) = (&topology.atoms()[atom], topology.hydrogens(atom).next().is_some());
            let donates = match (own.element, own.name.as_str()) {
                (Element::N, "ND1" | "NE2") if topology.residue_of(atom).kind == ResidueKind::His => 0.0,
                (Element::N, _) if has_proton => 1.0,
                (Element::O, _) => f64::from(has_proton) - 1.0,
                _ => return None,
            };
            Some(Polar { atom, residue: own.residue, in_backbone: matches!(&*own.name, "N" | "O" | "OXT"), donates })
        };
        let residues = || 0..sequence.len();
        let warmed = residues().filter(|_| sample.temperature != Sample::default().temperature);
        Self {
            alphas: residues().map(|k| (topology.find(k, "CA"), sequence[k].chain)).collect(),
            polar: topology.heavy_atoms().filter_map(polar).collect(),
            amides: warmed.map(|residue| topology.find(residue, "H")).collect(),
            charged,
        }
    }

    /// Each residue's setting, and from 0 to 1 how far its stretch of chain is free of contacts.
    pub fn measure(&self, positions: &[DVec3]) -> (Vec<Setting>, Vec<f64>) {
        let alphas = self.alphas.iter().enumerate().filter_map(|(k, alpha)| Some((k, positions[alpha.0?])));
        let alphas = Grid::new(alphas, NEIGHBOURS[1]);
        let polar = Grid::new(self.polar.iter().map(|own| positions[own.atom]).enumerate(), 2.0 * BOND[1]);
        let middle =
            |own: &Charged| own.atoms.iter().map(|&atom| positions[atom]).sum::<DVec3>() / own.atoms.len() as f64;
        let charges = Grid::new(self.charged.iter().map(middle).enumerate(), SCREENED);
        // The sum of `value` over the hydrogen bonds that a side chain's atom can have with other side chains, or with
        // the backbone more than `skipped` residues away.
        let bonds = |atom: usize, residue: usize, skipped: usize, value: fn(f64) -> f64| {
            let mut sum = 0.0;
            polar.for_each_near(positions[atom], BOND[1], |other, offset| {
                let other = &self.polar[other];
                if other.residue.abs_diff(residue) > if other.in_backbone { skipped } else { 0 } {
                    sum += value(other.donates) * fade(offset.length(), BOND[0], BOND[1]);
                }
            });
            sum
        };

        let mut settings = vec![Setting::default(); self.alphas.len()];
        for (index, own) in self.charged.iter().enumerate() {
            let (Some(group), middle) = (own.group, middle(own)) else { continue };
            let (mut neighbours, mut potential) = (0.0, 0.0);
            alphas.for_each_near(middle, NEIGHBOURS[1], |_, offset| neighbours += nearness(offset));
            charges.for_each_near(middle, SCREENED, |other, offset| {
                let pull = fade(offset.length(), 0.5 * SCREENED, SCREENED) / offset.length().max(3.5);
                potential += if other == index { 0.0 } else { self.charged[other].charge * pull };
            });
            let buried = 1.0 - fade(neighbours, BURIED[0], BURIED[1]);
            let donors = || {
                own.atoms
                    .iter()
                    .map(|&atom| bonds(atom, own.residue, 0, |donates| f64::from(donates >= 0.0)))
                    .sum::<f64>()
            };
            let local =
                if own.is_base { -DESOLVATION * buried } else { DESOLVATION * buried - HYDROGEN_BOND * donors() };
            let sigma = Perturbation::default().sigma + 0.2 * (neighbours / BURIED[0]).min(1.0) + 0.8 * buried;
            let setting = &mut settings[own.residue];
            setting.perturbations[group as usize] = Perturbation { shift: local - COULOMB * potential, sigma };
            if let (&[delta, epsilon], true) = (&own.atoms[..], own.is_base) {
                let given = |atom| bonds(atom, own.residue, 2, |donates| donates).clamp(-1.0, 1.0);
                setting.tautomer = Some(TAUTOMER_BOND * (given(epsilon) - given(delta)));
            }
        }
        for (residue, amide) in self.amides.iter().enumerate().filter_map(|(k, own)| Some((k, (*own)?))) {
            polar.for_each_near(positions[amide], 2.8, |other, offset| {
                let other = &self.polar[other];
                if other.donates <= 0.0 && !(other.in_backbone && other.residue.abs_diff(residue) < 2) {
                    settings[residue].bonded = settings[residue].bonded.max(fade(offset.length(), 2.1, 2.8));
                }
            });
        }
        (settings, self.looseness(&alphas, positions))
    }

    fn looseness(&self, grid: &Grid, positions: &[DVec3]) -> Vec<f64> {
        let contacts = |(residue, &(alpha, chain)): (usize, &(Option<usize>, usize))| {
            let mut count = 0.0;
            grid.for_each_near(positions[alpha?], NEIGHBOURS[1], |other, offset| {
                let is_local = other.abs_diff(residue) <= LOCAL && self.alphas[other].1 == chain;
                count += if is_local { 0.0 } else { nearness(offset) };
            });
            Some(count)
        };
        let contacts: Vec<_> = self.alphas.iter().enumerate().map(contacts).collect();
        let of_stretch = |residue: usize| {
            let stretch = residue.saturating_sub(2)..contacts.len().min(residue + 3);
            let counts = stretch.filter(|&k| self.alphas[k].1 == self.alphas[residue].1).filter_map(|k| contacts[k]);
            fade(counts.clone().sum::<f64>() / counts.count().max(1) as f64, LOOSE[0], LOOSE[1])
        };
        (0..contacts.len()).map(of_stretch).collect()
    }
}

fn nearness(offset: DVec3) -> f64 {
    fade(offset.length(), NEIGHBOURS[0], NEIGHBOURS[1])
}
