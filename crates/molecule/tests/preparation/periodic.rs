use glam::DMat3;
use nmr_molecule::{Cell, DVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sample::Sample;

fn dimer() -> Sample {
    Sample::ubiquitin().with_copy("B", DVec3::new(27.0, 0.0, 0.0))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_wrapped_complex_comes_back_whole(
        angles in prop::sample::select(vec![[90.0; 3], [60.0, 60.0, 90.0], [109.47; 3], [70.53, 109.47, 70.53]]),
        offset in prop::array::uniform3(-200.0..200.0),
    ) {
        let cell = Cell::from_parameters([80.0; 3], angles).unwrap();
        let [a, b, c] = cell.vectors();
        let edges = DMat3::from_cols(a, b, c);
        let wrapped = dimer().edit(|_, position| *position = edges * (edges.inverse() * (*position + DVec3::from(offset))).fract_gl());
        Sample { cell: Some(cell), ..wrapped }.prepare().assert_same(&dimer().prepare());
    }
}

#[test]
fn a_complex_that_was_rotated_out_of_its_box_is_left_as_it_is() {
    let fitted = Sample { cell: Cell::from_parameters([40.0, 90.0, 90.0], [90.0; 3]), ..dimer() };
    fitted.prepare().assert_same(&dimer().prepare());
}

#[test]
fn a_ligand_is_felt_across_a_face_of_the_box() {
    let image = Sample::ubiquitin().position(68, "NE2") + DVec3::new(2.1, 60.0, 0.0);
    let sample =
        Sample { cell: Cell::from_parameters([60.0; 3], [90.0; 3]), ..Sample::ubiquitin().add(200, "ZN", "ZN", image) };
    assert_eq!(sample.prepare().flags(68, "HE1"), "metal");
}

#[test]
fn a_packed_triclinic_crystal_is_left_as_it_is() {
    let apart = Sample::ubiquitin().with_copy("B", DVec3::new(32.0, 0.0, 0.0));
    let crystal = Sample { cell: Cell::from_parameters([58.0, 32.0, 38.0], [90.0; 3]), ..apart.clone() };
    crystal.prepare().assert_same(&apart.prepare());
}
