use std::sync::LazyLock;

use nmr_molecule::{Cell, DVec3, Ph};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::sample::Sample;

static PEPTIDE: LazyLock<Sample> =
    LazyLock::new(|| Sample::ubiquitin().keep(|atom| (36..=42).contains(&atom.residue.number)).with_hydrogens());

fn names(text: &'static str) -> impl Strategy<Value = &'static str> {
    select(text.split(' ').collect::<Vec<_>>())
}

/// One change: its kind, the record that it starts at, an atom's name, a residue's name, and a displacement.
fn change() -> impl Strategy<Value = (u8, Index, &'static str, &'static str, [f64; 3])> {
    let atoms = names("N CA C O OXT CB CG SG CD NT CAY CY H é 1 ");
    let residues = names("ACE NME NH2 GLY PRO CYX TRP ARG HID MSE XYZ HOH é ");
    (0..8_u8, any::<Index>(), atoms, residues, prop::array::uniform3(-1.5..1.5))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_peptide_is_refused_or_completed(changes in prop::collection::vec(change(), 1..7), boxed: bool, ph in 0.0..14.0) {
        let mut sample = PEPTIDE.clone();
        (sample.cell, sample.preparation.sample.ph) = (Cell::from_parameters([25.0; 3], [80.0; 3]).filter(|_| boxed), Ph::Assumed(ph));
        for (kind, index, atom, residue, offset) in changes {
            let index = index.index(sample.atoms.len().min(60));
            let (record, position) = &mut sample.atoms[index];
            let number = record.residue.number;
            match kind {
                0 => record.name = atom.into(),
                1 => *position += DVec3::from(offset),
                2 => record.conformer = atom.chars().next(),
                3 => record.residue.number += 1,
                4 => record.follows_ter = true,
                5 => sample = sample.rename(number, residue),
                _ => drop(sample.atoms.remove(index)),
            }
        }
        if let Ok(prepared) = sample.try_prepare() {
            let positions = &prepared.conformation.positions;
            for (atom, position) in prepared.protein.topology().atoms().iter().zip(positions) {
                let to_parent = atom.parent.map_or(1.0, |parent| position.distance(positions[parent]));
                prop_assert!((0.3..3.5).contains(&to_parent), "{atom:?} is {to_parent} Å from its parent");
            }
        }
    }
}
