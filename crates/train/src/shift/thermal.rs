//! Copies of a structure with the motion of a simulation at room temperature, at no simulation's cost.
//!
//! The sizes are those of runs with ff14SB. Each run draws its own departures from a crystal's geometry, so that
//! a model depends on no one force field.

use std::ops::Range;

use nmr_molecule::{Conformation, DVec3, Topology};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// In Å: how far each residue moves as a whole along an axis, and each atom by itself.
const MOTION: [f64; 2] = [0.12, 0.1];
/// In Å: the spread of a bond's length, and of the distance across an angle.
const SPREADS: [f64; 2] = [0.028, 0.052];
/// The share of the runs whose bonds are constrained.
const CONSTRAINED: f64 = 0.3;
/// The factor on the size of the whole protein, whose hydrogen bonds are longer than in a crystal.
const SWELLING: Range<f64> = 1.0..1.04;
/// The factor on the length of a bond that is not constrained.
const STRETCH: Range<f64> = 1.0..1.013;
/// In Å: what is added to the distance across the backbone's angles at N and at CA.
const OPENING: Range<f64> = 0.0..0.04;
/// The rounds in which each of those distances is drawn to its length.
const ROUNDS: usize = 8;

/// Two atoms that are bonded, or that are bonded to the same atom.
struct Pair {
    atoms: [usize; 2],
    is_bond: bool,
    opens: bool,
}

/// Bonds come last, so that they end nearest to their lengths.
fn pairs(topology: &Topology) -> Vec<Pair> {
    let (name, mut pairs) = (|atom: usize| topology.atoms()[atom].name.as_str(), Vec::new());
    for atom in topology.heavy_atoms() {
        for (place, first) in topology.heavy_neighbours(atom).enumerate() {
            for second in topology.heavy_neighbours(atom).take(place) {
                let opens =
                    name(atom) != "C" && [first, second].iter().all(|&own| matches!(name(own), "N" | "CA" | "C"));
                pairs.push(Pair { atoms: [first, second], is_bond: false, opens });
            }
            pairs.extend((first < atom).then_some(Pair { atoms: [first, atom], is_bond: true, opens: false }));
        }
    }
    pairs.sort_by_key(|pair| pair.is_bond);
    pairs
}

/// Gives `count` frames of one run.
pub(crate) fn frames(
    topology: &Topology,
    start: &Conformation,
    count: usize,
    random: &mut ChaCha8Rng,
) -> Vec<Conformation> {
    let (pairs, motion, is_flexible) =
        (pairs(topology), random.random_range(0.7..1.4), !random.random_bool(CONSTRAINED));
    let [size, stretch, opening] = [SWELLING, STRETCH, OPENING].map(|range| random.random_range(range));
    let (stretch, spreads) = if is_flexible { (stretch, SPREADS) } else { (1.0, [0.0, SPREADS[1]]) };
    let frame = |_| {
        let (mut normal, mut frame) = (|| random.sample::<f64, _>(StandardNormal), start.clone());
        let length = |&Pair { atoms: [a, b], is_bond, opens }: &Pair| {
            let mean = stretch * start.positions[a].distance(start.positions[b]) + f64::from(opens) * opening;
            mean + spreads[usize::from(!is_bond)] * normal()
        };
        let lengths: Vec<_> = pairs.iter().map(length).collect();
        let mut step = |spread: f64| spread * motion * DVec3::new(normal(), normal(), normal());
        frame.hetero_positions.iter_mut().for_each(|position| *position *= size);
        for residue in topology.residues() {
            let shared = step(MOTION[0]);
            frame.positions[residue.atoms.clone()]
                .iter_mut()
                .for_each(|own| *own = *own * size + shared + step(MOTION[1]));
        }
        for (&Pair { atoms: [a, b], .. }, length) in (0..ROUNDS).flat_map(|_| pairs.iter().zip(&lengths)) {
            let bond = frame.positions[b] - frame.positions[a];
            let excess = 0.5 * (1.0 - length / bond.length().max(0.1)) * bond;
            frame.positions[a] += excess;
            frame.positions[b] -= excess;
        }
        topology.place_hydrogens(&mut frame.positions);
        frame
    };
    (0..count).map(frame).collect()
}

#[cfg(test)]
mod tests {
    use nmr_predict::{Input, Options, Source};
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn bonds_and_hydrogen_bonds_vary_as_in_a_simulation() {
        let input = Input::structure(Source::Path("../../testdata/1ubi.pdb".into()));
        let (protein, start) = input.open().unwrap().prepared(&Options::default()).unwrap().remove(0);
        let (topology, mut random) = (protein.topology(), ChaCha8Rng::seed_from_u64(0));
        let all = Vec::from_iter((0..60).flat_map(|_| frames(topology, &start, 2, &mut random)));
        let change = |ends: [(usize, &str); 2]| {
            let [a, b] = ends.map(|(residue, name)| topology.find(residue, name).unwrap());
            let changes = || {
                all.iter().map(|own| {
                    own.positions[a].distance(own.positions[b]) - start.positions[a].distance(start.positions[b])
                })
            };
            let mean = changes().sum::<f64>() / all.len() as f64;
            (mean, (changes().map(|own| (own - mean).powi(2)).sum::<f64>() / all.len() as f64).sqrt())
        };
        let (bond, hydrogen_bond) = (change([(29, "CA"), (29, "C")]), change([(29, "N"), (25, "O")]));
        assert!(bond.0.abs() < 0.02 && (0.018..0.035).contains(&bond.1), "{bond:?}");
        assert!(
            (0.02..0.15).contains(&hydrogen_bond.0) && (0.12..0.25).contains(&hydrogen_bond.1),
            "{hydrogen_bond:?}"
        );
    }
}
