use std::sync::LazyLock;

use glam::{DQuat, DVec3};
use nmr_predict::{Options, Row};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sample::{Atoms, MODEL, difference, edited, file, input, predict, ubiquitin};

static REFERENCE: LazyLock<Vec<Row>> = LazyLock::new(|| predict(ubiquitin(76)));

/// Ubiquitin, rotated and translated, with its atoms in any order.
fn disturbed() -> impl Strategy<Value = Atoms> {
    let (turn, offset) = (prop::array::uniform3(-3.0..3.0), prop::array::uniform3(-900.0..900.0));
    (Just(ubiquitin(76)).prop_shuffle(), turn, offset).prop_map(|(atoms, turn, offset)| {
        edited(atoms, |_, position| *position = DQuat::from_scaled_axis(turn.into()) * *position + DVec3::from(offset))
    })
}

fn by_number(mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_by_key(|row| row.site.residue.number);
    rows
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn rotation_translation_and_order_move_no_shift(atoms in disturbed()) {
        let moved = difference(&by_number(predict(atoms)), &REFERENCE);
        prop_assert!(moved <= 0.002, "{moved} ppm");
    }

    #[test]
    fn nor_does_rounding_to_pdb_precision_by_much(atoms in disturbed()) {
        let rows = MODEL.predict(&input(&file(&[atoms], 3)), &Options::default()).unwrap().rows;
        let moved = difference(&by_number(rows), &REFERENCE);
        prop_assert!(moved <= 0.05, "{moved} ppm");
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| predict(ubiquitin(76))), *REFERENCE);
    }
}

#[test]
fn the_names_of_symmetric_atoms_move_no_shift() {
    let exchanged = edited(ubiquitin(76), |atom, _| {
        let kind = nmr_molecule::ResidueKind::from_code(&atom.residue_name).unwrap();
        for pair in kind
            .symmetric_pairs()
            .iter()
            .chain(&[["O", "OXT"]])
            .filter(|pair| pair[0] != "O" || atom.residue.number == 76)
        {
            if let Some(side) = pair.iter().position(|&name| name == atom.name) {
                atom.name = pair[1 - side].into();
            }
        }
    });
    assert!(difference(&predict(exchanged), &REFERENCE) <= 0.002);
}
