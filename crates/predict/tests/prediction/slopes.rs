//! The slopes of the fast model's shifts by the file's atoms, against central differences.

use nmr_predict::{DVec3, Differentiable, Error, Frame, Listing, Model, Options, Sample, Stream};

use crate::hetero::{surface, with_group, with_phosphoserine, with_porphyrin};
use crate::sample::{Atoms, MODEL, edited, ubiquitin};

/// In Å. The network's single precision would blur a shorter one, and a difference of the fourth order makes up for it.
const STEP: f64 = 0.02;

/// Checks a weighted sum of the shifts that `counts` chooses by residue and name, for the atoms that are `moved`.
#[track_caller]
fn check(stream: Stream, sample: Sample, counts: impl Fn(i32, &str) -> bool, moved: &[(i32, &str)]) {
    check_by(STEP, stream, sample, counts, moved);
}

#[track_caller]
fn check_by(step: f64, stream: Stream, sample: Sample, counts: impl Fn(i32, &str) -> bool, moved: &[(i32, &str)]) {
    let (shifts, prediction) =
        Differentiable::new(&Model::fast().unwrap(), stream, &Options { sample, ..Options::default() }).unwrap();
    let ((listing, frame), sites) = (shifts.structure(), shifts.sites().iter().zip(0..));
    let weights = Vec::from_iter(
        sites.map(|(site, k)| f64::from(counts(site.residue.number, &site.atom)) * (0.3 + f64::from(k).sin())),
    );
    let evaluated = shifts.evaluate(frame).unwrap();
    assert!(prediction.rows.iter().zip(&evaluated.shifts).all(|(row, shift)| (row.shift.0 - shift).abs() < 1e-9));
    let gradient = evaluated.gradient(&weights).unwrap();
    let size = gradient.iter().map(|own| own.length()).sum::<f64>();
    let torque = gradient.iter().zip(&frame.positions).map(|(slope, &at)| (at - frame.positions[0]).cross(*slope));
    assert!(gradient.iter().sum::<DVec3>().length() < 1e-9 * size && torque.sum::<DVec3>().length() < 1e-4 * size);
    for &(number, name) in moved {
        let atom = listing.atoms.iter().rposition(|own| own.residue.number == number && own.name == name).unwrap();
        let value = |step: DVec3| {
            let mut frame = frame.clone();
            frame.positions[atom] += step;
            shifts
                .evaluate(&frame)
                .unwrap()
                .shifts
                .iter()
                .zip(&weights)
                .map(|(shift, weight)| shift * weight)
                .sum::<f64>()
        };
        let difference = |step: DVec3| value(step) - value(-step);
        let expected = DVec3::from(
            DVec3::AXES.map(|axis| (8.0 * difference(step * axis) - difference(2.0 * step * axis)) / (12.0 * step)),
        );
        assert!(
            gradient[atom].distance(expected) < 0.01 * expected.length(),
            "{number} {name}: {}, not {expected}",
            gradient[atom]
        );
    }
}

fn check_protons(atoms: Atoms, moved: &[(i32, &str)]) {
    check(Stream::of_atoms(atoms), Sample::default(), |_, name| name.starts_with('H'), moved);
}

#[test]
fn slopes_pass_through_the_network_and_every_kind_of_hydrogen() {
    let moved = [
        (1, "N"),
        (5, "CG1"),
        (7, "OG1"),
        (19, "CD"),
        (26, "O"),
        (30, "CA"),
        (41, "NE2"),
        (45, "CZ"),
        (59, "OH"),
        (76, "C"),
    ];
    check(Stream::of_atoms(ubiquitin(76)), Sample::default(), |_, _| true, &moved);
}

#[test]
fn slopes_pass_through_rebuilt_atoms_and_methyls_that_are_named_the_other_way() {
    let mut atoms = edited(ubiquitin(76), |atom, _| match (atom.residue.number, atom.name.as_str()) {
        (26, "CG1") => atom.name = "CG2".into(),
        (26, "CG2") => atom.name = "CG1".into(),
        _ => {}
    });
    atoms.retain(|own| own.0.residue.number != 45 || own.0.name.len() == 1 || ["CA", "CB"].contains(&&*own.0.name));
    check_protons(atoms, &[(26, "CG1"), (26, "CB"), (45, "N"), (45, "CB")]);
}

#[test]
fn slopes_pass_through_titration_tautomers_and_temperature() {
    let stream = || Stream::of_atoms(ubiquitin(76));
    let acids = |number, name: &str| matches!((number, name), (21 | 52, "CG") | (24 | 51, "CD") | (76, "C"));
    check(stream(), Sample::given(Some(3.8), None, None), acids, &[(21, "OD1"), (52, "OD2")]);
    // A smooth cutoff ends 0.014 Å from this atom, and a difference must not reach across it.
    check_by(0.006, stream(), Sample::given(Some(3.8), None, None), acids, &[(27, "NZ")]);
    // The network has no say in these two, so their slopes are the corrections' alone.
    let ring = |number, name: &str| matches!((number, name), (68, "ND1" | "NE2"));
    check(stream(), Sample::given(Some(6.2), None, None), ring, &[(68, "NE2"), (6, "NZ")]);
    check(
        stream(),
        Sample::given(None, Some(345.0), None),
        |_, name| name == "H",
        &[(7, "O"), (19, "O"), (37, "O"), (57, "N")],
    );
}

#[test]
fn slopes_pass_through_the_fading_of_a_predicted_tail() {
    let (atoms, positions) =
        edited(ubiquitin(76), |atom, _| atom.b_factor = Some(if atom.residue.number > 69 { 45.0 } else { 92.0 }))
            .into_iter()
            .unzip();
    let (listing, frame) = (
        Listing { atoms, origin: nmr_molecule::Origin::Prediction, ..Listing::default() },
        Frame { positions, cell: None },
    );
    let stream = Stream::new("the model", listing, frame.clone(), [(0, frame)].into_iter());
    check(stream, Sample::default(), |number, name| number > 69 && name.starts_with('C'), &[(40, "CA"), (72, "CA")]);
}

#[test]
fn slopes_reach_porphyrins_metals_and_phosphates() {
    let (tip, outwards) = surface();
    check_protons(with_porphyrin(), &[(1, "N0"), (1, "C3"), (1, "C11"), (8, "CD1")]);
    check_protons(with_group("ZN", [("ZN", tip + 4.5 * outwards)]), &[(1, "ZN"), (8, "CD2")]);
    check_protons(with_phosphoserine(), &[(57, "P"), (57, "O2P"), (57, "OG")]);
}

#[test]
fn a_model_with_no_derivative_is_refused() {
    let refused = Differentiable::new(&MODEL, Stream::of_atoms(ubiquitin(5)), &Options::default());
    assert!(matches!(refused, Err(Error::NoDerivative(_))));
}
