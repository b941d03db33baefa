//! The conventions against e3nn's, and the laws that tie them together.

use nmr_irreps::{Coupling, Irreps, ParseIrrepsError, Rotation, TensorProduct, harmonics};
use serde::de::DeserializeOwned;
use serde_json::Value;

fn fixture() -> Value {
    serde_json::from_str(include_str!("../../../testdata/e3nn/conventions.json")).unwrap()
}

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn values(tensor: &Value) -> Vec<f64> {
    read(&tensor["values"])
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?} is not {expected:?}");
}

#[test]
fn harmonics_match_e3nn() {
    let fixture = fixture();
    let vectors = values(&fixture["vectors"]);
    let found: Vec<_> = vectors.as_chunks().0.iter().copied().flat_map(harmonics).collect();
    assert_close(&found, &values(&fixture["harmonics"]));
}

#[test]
fn couplings_match_e3nn() {
    let couplings: Vec<Value> = read(&fixture()["couplings"]);
    assert_eq!(couplings.len(), 15);
    for expected in couplings {
        let [first, second, third]: [usize; 3] = read(&expected["shape"]);
        let mut found = vec![0.0; first * second * third];
        for &([i, j, k], value) in Coupling::new(read(&expected["ranks"])).entries() {
            found[(i * second + j) * third + k] = value;
        }
        assert_close(&found, &values(&expected));
    }
    assert_eq!(Coupling::new([0, 1, 2]).entries(), []);
}

#[test]
fn wigner_matrices_match_e3nn() {
    let fixture = fixture();
    let rotation = Rotation::from_scaled_axis(read(&fixture["scaled_axis"]["values"]));
    for rank in 0..4 {
        assert_close(&rotation.wigner_d(rank).concat(), &values(&fixture["wigner_d"][rank]));
    }
}

#[test]
fn paths_match_e3nn() {
    let expected = &fixture()["product"];
    let (left, output) = (read(&expected["left"]), read(&expected["output"]));
    let product = TensorProduct::fully_connected(&left, &Irreps::harmonics(2), &output);
    assert_eq!(product.weight_count(), read::<usize>(&expected["weights"]));
    let paths: Vec<Value> = read(&expected["paths"]);
    assert_eq!(product.paths().len(), paths.len());
    for (found, expected) in product.paths().iter().zip(&paths) {
        assert_eq!(found.positions, read::<[usize; 3]>(&expected["positions"]));
        assert_close(&[found.scale], &[read(&expected["scale"])]);
    }
}

#[test]
fn harmonics_turn_by_the_wigner_matrices() {
    let (rotation, vector) = (Rotation::from_scaled_axis([0.4, -1.9, 1.1]), [1.3, 0.2, -2.7]);
    let (before, after) = (harmonics(vector), harmonics(rotation.apply(vector)));
    for rank in 0..3 {
        let turn = |row: &Vec<f64>| row.iter().zip(&before[rank * rank..]).map(|(a, b)| a * b).sum();
        let turned: Vec<f64> = rotation.wigner_d(rank).iter().map(turn).collect();
        assert_close(&turned, &after[rank * rank..(rank + 1) * (rank + 1)]);
    }
}

#[test]
fn irreps_parse_and_print() {
    let irreps: Irreps = "162x0e + 1e+3x0e".parse().unwrap();
    assert_eq!(irreps.to_string(), "162x0e+1x1e+3x0e");
    assert_eq!((irreps.dim(), irreps.channels(0), irreps.highest_rank()), (168, 165, Some(1)));
    assert_eq!(serde_json::to_value(&irreps).unwrap(), "162x0e+1x1e+3x0e");
    assert_eq!("".parse(), Ok(Irreps::default()));
}

#[test]
fn a_bad_term_is_named() {
    for term in ["", "3x", "x1e", "2x1", "-1x0e", "2x1.5e", "99999999999x0e", "1xé"] {
        assert_eq!(format!("0e+{term}").parse::<Irreps>(), Err(ParseIrrepsError::Malformed(term.into())));
    }
    assert_eq!("2x1o".parse::<Irreps>(), Err(ParseIrrepsError::OddParity("2x1o".into())));
}
