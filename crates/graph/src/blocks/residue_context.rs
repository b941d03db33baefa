//! Further measurements of each residue, for the readouts alone: its wider stretch of chain, its exposure, its
//! side chain's polar contacts, and how strained its geometry is.

use std::array::from_fn;
use std::iter::successors;

use nmr_molecule::ResidueKind::*;
use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Element, Grid, Residue, Topology};
use rayon::prelude::*;

use crate::block::{Block, Column, Measure, Rows};
use crate::connectivity::ideal_length;
use crate::dihedrals::{Angles, CHI2, OMEGA, PHI, PSI};
use crate::hydrogen_bonds::Bonding;
use crate::shared::{SharedPreparation, scalars};
use crate::surroundings::Surroundings;

pub const BLOCK: Block = Block::new("residue_context", Rows::Residues, columns, prepare);
/// The number of values of each residue.
const CONTEXT: usize = 80;
/// The residues on each side that a residue reads.
const REACH: usize = 6;
/// In Å: how far a residue looks for others, to tell a core from a surface and a globule from a peptide.
const WIDE: f64 = 14.0;
/// In Å: no heavy atom beyond this touches another, or a water.
const CONTACT: f64 = 3.7;

fn columns() -> Vec<Column> {
    let of_group = ["bond", "donor cosine", "acceptor cosine", "field", "room for water"];
    let group = |name: &str| of_group.map(|own| format!("{name} {own}")).join(", ");
    let side = |side: &str, near: &str, far: &str| {
        let names = format!(
            "{}, {far} bond, cos chi2, sin chi2, second cos phi, second sin phi, second cos psi, second sin psi, \
             second NH bond, second CO bond, second is Pro, second is Gly, second is aromatic, second charge, \
             far cos psi, far sin psi, stretch order, stretch bonds, order, crowding, strain",
            group(near)
        );
        format!("{side} {}", names.replace(", ", &format!(", {side} ")))
    };
    let own = "side-chain O to O, side-chain O to N, side-chain N to O, side-chain N to N, order, crowding, strain, overlap, \
        next cos omega, next sin omega, C-N-CA bend, CA-C-N bend, N-CA-CB bend, C-CA-CB bend, HA bond, \
        side-chain near atoms, side-chain far atoms, residues around, off centre, facing inwards";
    Column::scalars(
        &[side("previous", "CO", "NH"), side("next", "NH", "CO"), group("NH"), group("CO"), own.into()].join(", "),
    )
}

fn prepare(shared: &SharedPreparation) -> Measure {
    let (probes, torsions) = (ContextProbes::new(shared.topology), shared.torsions());
    let (partners, sensors) = (shared.partners(), shared.sensors());
    Box::new(move |frame| {
        let (bonds, around) = (frame.hydrogen_bonds(&partners), frame.surroundings(&sensors));
        scalars(probes.measure(Measured { positions: frame.positions, angles: frame.angles(&torsions), bonds, around }))
    })
}

/// The per-frame measurements that the context is derived from.
#[derive(Clone, Copy)]
struct Measured<'a> {
    positions: &'a [DVec3],
    angles: &'a [Angles],
    bonds: &'a [Bonding],
    around: &'a [Surroundings],
}

struct Probe {
    /// The residues before it and after it, nearest first.
    sides: [Vec<usize>; 2],
    /// Whether it is proline, glycine or aromatic, and its charge.
    traits: [f64; 4],
    /// N, CA and C.
    backbone: Option<[usize; 3]>,
    /// The carbonyl's oxygen, or a carboxylate's two, which are averaged.
    oxygens: Vec<usize>,
    amide: Option<usize>,
    alpha_hydrogens: Vec<usize>,
    side_chain: Vec<usize>,
    /// The side chain's oxygens, or a histidine's ND1, and then its other nitrogens.
    polar: [Vec<usize>; 2],
    /// C–N–CA, CA–C–N, N–CA–CB and C–CA–CB, with their usual cosines.
    bends: [Option<([usize; 3], f64)>; 4],
    /// With their usual lengths.
    bonds: Vec<([usize; 2], f64)>,
    heavy: Vec<usize>,
}

/// What a residue shows its neighbours, and keeps for itself.
#[derive(Clone, Copy, Default)]
struct Local {
    /// At NH and at CO: the hydrogen bond's strength and two cosines, the field along the bond, and room for water.
    peptide: [[f64; 5]; 2],
    order: f64,
    crowding: f64,
    strain: f64,
    overlap: f64,
    polar: [f64; 4],
}

struct ContextProbes {
    residues: Vec<Probe>,
    /// Each heavy atom, its residue and its element.
    heavy: Vec<(usize, usize, Element)>,
}

impl Probe {
    fn new(topology: &Topology, index: usize) -> Self {
        let (atoms, residue) = (topology.atoms(), &topology.residues()[index]);
        let side = |step: fn(&Residue) -> Option<usize>| {
            successors(step(residue), |&k| step(&topology.residues()[k])).take(REACH).collect()
        };
        let own = |name| topology.find(index, name);
        let beside = |end: Option<usize>, name| topology.find(end?, name);
        let bend = |[a, b, c]: [Option<usize>; 3], degrees: f64| Some(([a?, b?, c?], degrees.to_radians().cos()));
        let heavy: Vec<_> = residue.atoms.clone().filter(|&atom| atoms[atom].element != Element::H).collect();
        let in_backbone = |atom: usize| matches!(atoms[atom].name.as_str(), "N" | "CA" | "C" | "O" | "OXT");
        let side_chain: Vec<_> = heavy.iter().copied().filter(|&atom| !in_backbone(atom)).collect();
        let group = |atom: usize| match atoms[atom].element {
            Element::N => Some(usize::from(atoms[atom].name != "ND1")),
            element => (element == Element::O).then_some(0),
        };
        let bonds = heavy.iter().flat_map(|&atom| {
            topology.heavy_neighbours(atom).map(move |k| ([atom, k], ideal_length([&atoms[atom], &atoms[k]])))
        });
        let charge = f64::from(matches!(residue.kind, Lys | Arg)) - f64::from(matches!(residue.kind, Asp | Glu));
        let aromatic = matches!(residue.kind, Phe | Tyr | Trp);
        Self {
            sides: [side(|residue| residue.before.residue()), side(|residue| residue.after.residue())],
            traits: [f64::from(residue.kind == Pro), f64::from(residue.kind == Gly), f64::from(aromatic), charge],
            backbone: topology.find_all(index, ["N", "CA", "C"]),
            oxygens: own("O").into_iter().flat_map(|oxygen| topology.equivalents(oxygen)).collect(),
            amide: own("H"),
            alpha_hydrogens: own("CA").into_iter().flat_map(|alpha| topology.hydrogens(alpha)).collect(),
            polar: [0, 1].map(|wanted| side_chain.iter().copied().filter(|&k| group(k) == Some(wanted)).collect()),
            bends: [
                bend([beside(residue.before.residue(), "C"), own("N"), own("CA")], 121.7),
                bend([own("CA"), own("C"), beside(residue.after.residue(), "N")], 116.6),
                bend([own("N"), own("CA"), own("CB")], 110.5),
                bend([own("C"), own("CA"), own("CB")], 110.3),
            ],
            bonds: bonds.collect(),
            side_chain,
            heavy,
        }
    }
}

impl ContextProbes {
    fn new(topology: &Topology) -> Self {
        let heavy = topology.heavy_atoms().map(|k| (k, topology.atoms()[k].residue, topology.atoms()[k].element));
        let residues = (0..topology.residues().len()).map(|index| Probe::new(topology, index)).collect();
        Self { residues, heavy: heavy.collect() }
    }

    fn measure(&self, measured: Measured) -> Vec<[f32; CONTEXT]> {
        let heavy = Grid::new(self.heavy.iter().map(|atom| measured.positions[atom.0]).enumerate(), 2.0 * CONTACT);
        let alphas = self.residues.iter().filter_map(|probe| Some(measured.positions[probe.backbone?[1]]));
        let alphas = Grid::new(alphas.enumerate(), WIDE);
        let all = || (0..self.residues.len()).into_par_iter().with_min_len(64);
        let locals: Vec<_> = all().map(|index| self.local(index, measured, &heavy)).collect();
        all().map(|index| self.of_residue(index, measured, &locals, &alphas)).collect()
    }

    fn local(&self, index: usize, Measured { positions, bonds, around, .. }: Measured, heavy: &Grid) -> Local {
        let (probe, mut local) = (&self.residues[index], Local::default());
        let direction = |from: usize, to: usize| (positions[to] - positions[from]).normalize_or_zero();
        // Whether a water could stand 2.9 Å from the atom, in this direction.
        let room = |atom: usize, direction: DVec3| {
            let mut blocked = 0.0;
            heavy.for_each_near(positions[atom] + 2.9 * direction, 3.2, |other, offset| {
                blocked += if self.heavy[other].0 == atom { 0.0 } else { fade(offset.length(), 1.8, 3.2) };
            });
            (-2.0 * blocked).exp()
        };
        let group = |atom: usize, axis: DVec3, room: f64| {
            let [strength, donor, acceptor] = bonds[atom].describe();
            [strength, donor, acceptor, around[atom].field.dot(axis), room]
        };
        if let Some([n, ca, c]) = probe.backbone {
            local.peptide[0] =
                probe.amide.map(|h| group(h, direction(n, h), room(n, direction(n, h)))).unwrap_or_default();
            for &oxygen in &probe.oxygens {
                let axis = direction(c, oxygen);
                let across = direction(c, ca).reject_from_normalized(axis).normalize_or_zero();
                let lone_pairs = [-0.77, 0.77].map(|side| room(oxygen, 0.64 * axis + side * across));
                let values = group(oxygen, axis, lone_pairs[0] + lone_pairs[1]);
                local.peptide[1] = from_fn(|k| local.peptide[1][k] + values[k] / probe.oxygens.len() as f64);
            }
            local.order = (2.0 * (around[n].contacts + around[ca].contacts + around[c].contacts)).tanh();
            local.crowding = around[ca].counts[1];
        }
        let stretch = |&([a, b], usual): &([usize; 2], f64)| (positions[a].distance(positions[b]) - usual).powi(2);
        // Refined structures differ below 0.03 Å by their restraints alone.
        local.strain = (mean(probe.bonds.iter().map(stretch)) / 0.03f64.powi(2)).ln_1p();
        for &atom in &probe.heavy {
            let polar = probe.polar.iter().position(|atoms| atoms.contains(&atom));
            heavy.for_each_near(positions[atom], if polar.is_some() { CONTACT } else { 3.0 }, |other, offset| {
                let (_, residue, element) = self.heavy[other];
                if residue != index && probe.sides.iter().all(|side| side.first() != Some(&residue)) {
                    local.overlap += fade(offset.length(), 1.5, if element == Element::C { 3.0 } else { 2.5 });
                }
                if let (Some(own), Element::N | Element::O, true) = (polar, element, residue != index) {
                    local.polar[2 * own + usize::from(element == Element::N)] += fade(offset.length(), 2.8, CONTACT);
                }
            });
        }
        local
    }

    fn of_residue(&self, index: usize, measured: Measured, locals: &[Local], alphas: &Grid) -> [f32; CONTEXT] {
        let (probe, own, Measured { positions, angles, bonds, around }) =
            (&self.residues[index], locals[index], measured);
        let mut values = Vec::with_capacity(CONTEXT);
        let angle = |k: Option<usize>, angle: usize| k.and_then(|k| angles[k][angle]).unwrap_or_default();
        let local = |k: Option<usize>| k.map_or_else(Local::default, |k| locals[k]);
        for (side, residues) in probe.sides.iter().enumerate() {
            let [first, second, third, fourth] = from_fn(|step| residues.get(step).copied());
            // The other half of the peptide group on this side in full, and then the bond beyond it.
            values.extend(local(first).peptide[1 - side].into_iter().chain([local(first).peptide[side][0]]));
            values.extend([angle(first, CHI2), angle(second, PHI), angle(second, PSI)].as_flattened());
            values.extend(local(second).peptide.map(|group| group[0]));
            values.extend(second.map_or([0.0; 4], |k| self.residues[k].traits));
            values.extend([0, 1].map(|part| angle(third, PSI)[part] + angle(fourth, PSI)[part]));
            let stretch = |value: fn(&Local) -> f64| residues.iter().map(|&k| value(&locals[k])).sum::<f64>();
            values.extend([stretch(|local| local.order), stretch(|local| local.peptide[0][0] + local.peptide[1][0])]);
            values.extend([local(first).order, local(first).crowding, local(first).strain]);
        }
        values.extend(own.peptide.as_flattened().iter().chain(&own.polar));
        values.extend([own.order, own.crowding, own.strain, own.overlap.ln_1p()]);
        values.extend(angle(probe.sides[1].first().copied(), OMEGA));
        values.extend(probe.bends.map(|bend| {
            bend.map_or(0.0, |([a, b, c], usual)| {
                let [one, other] = [a, c].map(|atom| (positions[atom] - positions[b]).normalize_or_zero());
                ((one.dot(other) - usual) / 0.15).tanh()
            })
        }));
        values.push(mean(probe.alpha_hydrogens.iter().map(|&atom| bonds[atom].strength)));
        values.extend([0, 1].map(|shell| mean(probe.side_chain.iter().map(|&atom| around[atom].counts[shell]))));
        let (mut count, mut pull) = (0.0, DVec3::ZERO);
        let mut outward = DVec3::ZERO;
        if let Some([n, ca, c]) = probe.backbone {
            outward = (2.0 * positions[ca] - positions[n] - positions[c]).normalize_or_zero();
            alphas.for_each_near(positions[ca], WIDE, |_, offset| {
                let weight = fade(offset.length(), 10.0, WIDE);
                (count, pull) = (count + weight, pull + weight * offset);
            });
        }
        values.extend([count, pull.length() / (count + 1.0), pull.dot(outward) / (count + 1.0)]);
        debug_assert_eq!(values.len(), CONTEXT);
        from_fn(|k| values[k] as f32)
    }
}

/// Zero for no values.
fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1) as f64;
    values.sum::<f64>() / count
}
