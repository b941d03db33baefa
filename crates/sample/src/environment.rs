//! What a conformation says of each residue: how loose it is, and what moves its pKa, its tautomer and its amide.

use std::slice::from_ref;

use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Element, Grid, Protein, ResidueKind, Sample, slope};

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

/// The sums over what surrounds a charged group, by their places.
const NEIGHBOURS_SUM: usize = 0;
const POTENTIAL: usize = 1;
const DONORS: usize = 2;
/// The hydrogen bonds of a histidine's ND1, and then those of its NE2.
const GIVEN: usize = 3;
type Sums = [f64; GIVEN + 2];

/// One part of a sum: a factor times a function of the distance between the middles of two sets of atoms.
#[derive(Clone, Copy)]
struct Term<'a> {
    ends: [&'a [usize]; 2],
    /// From the first to the second.
    offset: DVec3,
    factor: f64,
    radial: fn(f64) -> f64,
}

impl Term<'_> {
    fn value(&self) -> f64 {
        self.factor * (self.radial)(self.offset.length())
    }

    fn add_slopes(&self, upstream: f64, gradient: &mut [DVec3]) {
        let along = upstream * self.factor * slope(self.offset.length(), self.radial) * self.offset.normalize_or_zero();
        for (atoms, sign) in self.ends.into_iter().zip([-1.0, 1.0]) {
            atoms.iter().for_each(|&atom| gradient[atom] += sign / atoms.len() as f64 * along);
        }
    }
}

/// The slopes of some quantity by what [`Environment::measure`] gives for one residue.
#[derive(Clone, Copy, Default)]
pub(crate) struct SettingSlopes {
    /// For each group, by the shift of its pKa and by that shift's standard deviation.
    pub perturbations: [[f64; 2]; 3],
    pub tautomer: f64,
    pub bonded: f64,
    pub looseness: f64,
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
        let (placed, mut settings) = (Placed::new(self, positions), vec![Setting::default(); self.alphas.len()]);
        for (index, own) in self.charged.iter().enumerate() {
            let Some(group) = own.group else { continue };
            let ([shift, sigma, tautomer], setting) = (own.combine(placed.sums(index)), &mut settings[own.residue]);
            setting.perturbations[group as usize] = Perturbation { shift, sigma };
            setting.tautomer = own.is_imidazole().then_some(tautomer).or(setting.tautomer);
        }
        for (residue, setting) in settings.iter_mut().enumerate() {
            setting.bonded = placed.amide_bond(residue).map_or(0.0, |term| term.value());
        }
        let contacts = placed.contacts();
        (settings, (0..contacts.len()).map(|residue| loose(self.mean_contacts(residue, &contacts))).collect())
    }

    /// The backward pass of [`Self::measure`].
    pub fn add_slopes(&self, positions: &[DVec3], upstream: &[SettingSlopes], gradient: &mut [DVec3]) {
        let placed = Placed::new(self, positions);
        for (index, own) in self.charged.iter().enumerate() {
            let Some([by_shift, by_sigma]) = own.group.map(|group| upstream[own.residue].perturbations[group as usize])
            else {
                continue;
            };
            let (weights, sums) = ([by_shift, by_sigma, upstream[own.residue].tautomer], placed.sums(index));
            let value = |place: usize, sum: f64| {
                let changed = own.combine(std::array::from_fn(|k| if k == place { sum } else { sums[k] }));
                changed.iter().zip(weights).map(|(value, weight)| value * weight).sum()
            };
            let slopes: Sums = std::array::from_fn(|place| slope(sums[place], |sum| value(place, sum)));
            placed.around_group(index, |sum, term| term.add_slopes(slopes[sum], gradient));
        }
        for (residue, upstream) in upstream.iter().enumerate().filter(|own| own.1.bonded != 0.0) {
            placed.amide_bond(residue).iter().for_each(|term| term.add_slopes(upstream.bonded, gradient));
        }
        if upstream.iter().any(|own| own.looseness != 0.0) {
            let (contacts, mut by_contacts) = (placed.contacts(), vec![0.0; upstream.len()]);
            for (residue, upstream) in upstream.iter().enumerate() {
                let by_mean = upstream.looseness * slope(self.mean_contacts(residue, &contacts), loose);
                self.stretch(residue).for_each(|k| by_contacts[k] += by_mean / self.stretch(residue).count() as f64);
            }
            for (residue, slope) in by_contacts.into_iter().enumerate().filter(|own| own.1 != 0.0) {
                placed.around_alpha(residue, |term| term.add_slopes(slope, gradient));
            }
        }
    }

    /// The residues whose contacts say how loose one is.
    fn stretch(&self, residue: usize) -> impl Iterator<Item = usize> {
        let counts = move |&k: &usize| self.alphas[k].1 == self.alphas[residue].1 && self.alphas[k].0.is_some();
        (residue.saturating_sub(2)..self.alphas.len().min(residue + 3)).filter(counts)
    }

    fn mean_contacts(&self, residue: usize, contacts: &[f64]) -> f64 {
        self.stretch(residue).map(|k| contacts[k]).sum::<f64>() / self.stretch(residue).count().max(1) as f64
    }
}

impl Charged {
    fn is_imidazole(&self) -> bool {
        self.is_base && self.atoms.len() == 2
    }

    fn middle(&self, positions: &[DVec3]) -> DVec3 {
        self.atoms.iter().map(|&atom| positions[atom]).sum::<DVec3>() / self.atoms.len() as f64
    }

    /// The shift of its pKa, that shift's standard deviation, and the evidence for a tautomer.
    fn combine(&self, [neighbours, potential, donors, delta, epsilon]: Sums) -> [f64; 3] {
        let buried = 1.0 - fade(neighbours, BURIED[0], BURIED[1]);
        let local = if self.is_base { -DESOLVATION * buried } else { DESOLVATION * buried - HYDROGEN_BOND * donors };
        let sigma = Perturbation::default().sigma + 0.2 * (neighbours / BURIED[0]).min(1.0) + 0.8 * buried;
        [local - COULOMB * potential, sigma, TAUTOMER_BOND * (epsilon.clamp(-1.0, 1.0) - delta.clamp(-1.0, 1.0))]
    }
}

/// An environment in one conformation. It lists the terms of each sum, for both the sums and their slopes.
struct Placed<'a> {
    environment: &'a Environment,
    positions: &'a [DVec3],
    alphas: Grid,
    polar: Grid,
    charges: Grid,
}

impl<'a> Placed<'a> {
    fn new(environment: &'a Environment, positions: &'a [DVec3]) -> Self {
        let alphas = environment.alphas.iter().enumerate().filter_map(|(k, alpha)| Some((k, positions[alpha.0?])));
        let polar = Grid::new(environment.polar.iter().map(|own| positions[own.atom]).enumerate(), 2.0 * BOND[1]);
        let charges = Grid::new(environment.charged.iter().map(|own| own.middle(positions)).enumerate(), SCREENED);
        Self { environment, positions, alphas: Grid::new(alphas, NEIGHBOURS[1]), polar, charges }
    }

    /// Visits the terms of a charged group's [`Sums`], each with the place of its sum.
    fn around_group(&self, index: usize, mut visit: impl FnMut(usize, Term<'a>)) {
        let Environment { alphas, charged, polar, .. } = self.environment;
        let (own, middle) = (&charged[index], charged[index].middle(self.positions));
        self.alphas.for_each_near(middle, NEIGHBOURS[1], |other, offset| {
            visit(
                NEIGHBOURS_SUM,
                Term { ends: [&own.atoms, alphas[other].0.as_slice()], offset, factor: 1.0, radial: nearness },
            );
        });
        self.charges.for_each_near(middle, SCREENED, |other, offset| {
            let radial = |distance: f64| fade(distance, 0.5 * SCREENED, SCREENED) / distance.max(3.5);
            if other != index {
                visit(
                    POTENTIAL,
                    Term { ends: [&own.atoms, &charged[other].atoms], offset, factor: charged[other].charge, radial },
                );
            }
        });
        for (place, atom) in own.atoms.iter().enumerate().filter(|_| !own.is_base || own.is_imidazole()) {
            self.polar.for_each_near(self.positions[*atom], BOND[1], |other, offset| {
                // A histidine's bonds to the backbone of the nearest residues say nothing of its tautomer.
                let other = &polar[other];
                let (sum, factor, skipped) = if own.is_base {
                    (GIVEN + place, other.donates, 2)
                } else {
                    (DONORS, f64::from(other.donates >= 0.0), 0)
                };
                if other.residue.abs_diff(own.residue) > if other.in_backbone { skipped } else { 0 } {
                    visit(
                        sum,
                        Term {
                            ends: [from_ref(atom), from_ref(&other.atom)],
                            offset,
                            factor,
                            radial: |own| fade(own, BOND[0], BOND[1]),
                        },
                    );
                }
            });
        }
    }

    fn sums(&self, index: usize) -> Sums {
        let mut sums = Sums::default();
        self.around_group(index, |sum, term| sums[sum] += term.value());
        sums
    }

    /// The strongest bond of a residue's amide proton, if the temperature matters.
    fn amide_bond(&self, residue: usize) -> Option<Term<'a>> {
        let (amide, mut best) = (self.environment.amides.get(residue)?.as_ref()?, None::<Term>);
        self.polar.for_each_near(self.positions[*amide], 2.8, |other, offset| {
            let other = &self.environment.polar[other];
            let accepts = other.donates <= 0.0 && !(other.in_backbone && other.residue.abs_diff(residue) < 2);
            if accepts && best.is_none_or(|best| offset.length_squared() < best.offset.length_squared()) {
                best = Some(Term {
                    ends: [from_ref(amide), from_ref(&other.atom)],
                    offset,
                    factor: 1.0,
                    radial: |own| fade(own, 2.1, 2.8),
                });
            }
        });
        best
    }

    /// Visits a residue's contacts with those that are not near it in the chain.
    fn around_alpha(&self, residue: usize, mut visit: impl FnMut(Term<'a>)) {
        let alphas = &self.environment.alphas;
        let (Some(alpha), chain) = &alphas[residue] else { return };
        self.alphas.for_each_near(self.positions[*alpha], NEIGHBOURS[1], |other, offset| {
            if other.abs_diff(residue) > LOCAL || alphas[other].1 != *chain {
                visit(Term {
                    ends: [from_ref(alpha), alphas[other].0.as_slice()],
                    offset,
                    factor: 1.0,
                    radial: nearness,
                });
            }
        });
    }

    fn contacts(&self) -> Vec<f64> {
        let mut contacts = vec![0.0; self.environment.alphas.len()];
        contacts
            .iter_mut()
            .enumerate()
            .for_each(|(residue, sum)| self.around_alpha(residue, |term| *sum += term.value()));
        contacts
    }
}

fn nearness(distance: f64) -> f64 {
    fade(distance, NEIGHBOURS[0], NEIGHBOURS[1])
}

fn loose(contacts: f64) -> f64 {
    fade(contacts, LOOSE[0], LOOSE[1])
}
