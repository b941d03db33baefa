use nmr_molecule::DVec3;

use crate::sample::{Sample, is};

#[test]
fn input_with_no_right_answer_is_refused_by_its_cause() {
    let ubiquitin = Sample::ubiquitin;
    let mut other_chain = ubiquitin();
    other_chain.preparation.chains = Some(vec!["Q".into()]);
    let water = ubiquitin().keep(|atom| atom.name == "O").edit(|atom, _| atom.residue_name = "HOH".into());
    let cases = [
        (water, "no protein"),
        (ubiquitin().keep(|atom| atom.name == "CA"), "CA-only"),
        (ubiquitin().edit(|_, position| *position /= 10.0), "in nm"),
        (ubiquitin().edit(|_, position| *position /= 0.529), "units are wrong"),
        (ubiquitin().edit(|_, position| *position = DVec3::ZERO), "units are wrong"),
        (ubiquitin().edit(|atom, position| position.x /= f64::from(!is(atom, 9, "CB"))), "CB of THR A:9 (line"),
        (ubiquitin().edit(|_, position| position.z *= -1.0), "mirror image"),
        (ubiquitin().with_copy("B", DVec3::ZERO), "overlaid"),
        (ubiquitin().with_copy("A", DVec3::new(5.0, 3.0, 0.0)), "overlaid"),
        (ubiquitin().edit(|_, position| position.x = (position.x + 20.0) % 50.0), "split across a periodic box"),
        (other_chain, "no protein chain is named \"Q\""),
    ];
    for (sample, cause) in cases {
        let message = sample.try_prepare().err().map(|error| error.to_string()).unwrap_or_default();
        assert!(message.contains(cause), "expected {cause:?}, got {message:?}");
    }
}
