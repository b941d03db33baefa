//! Ubiquitin's predicted shifts against its measured ones, and against lists with known faults.

use std::io::Cursor;
use std::sync::LazyLock;

use nmr_compare::{Comparison, Error, Finding, Ranking, Reason, Reference, References, ShiftList, corrected_list};
use nmr_export::Format;
use nmr_formats::ListedShift;
use nmr_molecule::ResidueKind;
use nmr_molecule::{End, State};
use nmr_predict::{Input, Model, Options, Prediction, Row, Source};
use nmr_shift::Role;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

static PREDICTION: LazyLock<Prediction> = LazyLock::new(|| {
    let input = Input::structure(Source::Path("../../testdata/1ubi.pdb".into()));
    Model::shipped().unwrap().predict(&input, &Options::default()).unwrap()
});

fn measured(edit: impl FnMut(&mut ListedShift)) -> ShiftList {
    let mut list = ShiftList::read("../../testdata/ubiquitin_shifts.csv".as_ref()).unwrap();
    list.shifts.iter_mut().for_each(edit);
    list
}

fn compare(edit: impl FnMut(&mut ListedShift)) -> Comparison {
    Comparison::new(&PREDICTION, &measured(edit)).unwrap()
}

fn written(prediction: &Prediction, format: Format) -> ShiftList {
    let mut text = Vec::new();
    format.write(prediction, false, &mut text).unwrap();
    ShiftList::from_reader("written", Cursor::new(text)).unwrap()
}

fn typed(rows: &str) -> ShiftList {
    ShiftList::from_reader("typed", Cursor::new(format!("residue,atom,shift\n{}", rows.replace(' ', "\n")))).unwrap()
}

/// Chain A, and a chain B whose shifts are all higher by `offset`.
fn dimer(offset: f64) -> Prediction {
    let (mut both, count) = (PREDICTION.clone(), PREDICTION.sequence.len());
    for mut residue in PREDICTION.sequence.clone() {
        (residue.id.chain, residue.chain) = ("B".into(), 1);
        residue.ends = residue.ends.map(|end| end.residue().map_or(end, |index| End::Bonded(index + count)));
        both.sequence.push(residue);
    }
    for mut row in PREDICTION.rows.clone() {
        (row.site.residue.chain, row.residue, row.shift.0) = ("B".into(), row.residue + count, row.shift.0 + offset);
        both.rows.push(row);
    }
    both
}

#[test]
fn a_sound_list_raises_no_alarm() {
    let comparison = compare(|_| ());
    assert_eq!(comparison.findings, []);
    assert_eq!(comparison.matching.left_out, []);
    assert!(comparison.roles[&Role::AlphaCarbon].correlation.unwrap() > 0.9);
}

#[test]
fn an_offset_of_the_carbons_is_recovered_through_other_numbers() {
    let (before, after) = (
        compare(|_| ()),
        compare(|shift| {
            shift.number.0 += 7;
            shift.value += if shift.atom.starts_with('C') { 2.5 } else { 0.0 };
        }),
    );
    assert_eq!(after.matching.chains[0].offsets, [7]);
    assert!((after.nuclei["C"].offset - 2.5).abs() < 0.3);
    for (role, summary) in &after.roles {
        assert!((summary.corrected_mae - before.roles[role].corrected_mae).abs() < 1e-6);
    }
    let named: Vec<_> = after.findings.iter().map(|finding| (finding.kind(), finding.role().unwrap().name())).collect();
    assert_eq!(named, ["CA", "CB", "C"].map(|role| ("misreferenced", role)));
}

#[test]
fn a_mirrored_role_is_named_and_spoils_no_offset() {
    let comparison = compare(|shift| shift.value = if shift.atom == "C" { 356.0 - shift.value } else { shift.value });
    assert!(
        matches!(comparison.findings[..], [Finding::Mirrored { role: Role::Carbonyl, centre }] if (centre - 178.0).abs() < 0.3)
    );
    assert!(comparison.nuclei["C"].offset.abs() < 0.3);
    assert!(comparison.outliers().iter().all(|outlier| outlier.0.role != Role::Carbonyl));
}

#[test]
fn carbonyls_listed_under_the_next_residue_are_out_of_register() {
    let comparison = compare(|shift| {
        if shift.atom == "C" {
            (shift.number.0, shift.residue_name) = (shift.number.0 + 1, "".into());
        }
    });
    assert_eq!(comparison.findings, [Finding::OutOfRegister { role: Role::Carbonyl, step: -1 }]);
}

#[test]
fn a_blunder_is_the_first_outlier_and_a_mutation_is_left_out() {
    let comparison = compare(|shift| match (shift.number.0, shift.atom.as_str()) {
        (28, "CA") => shift.value += 10.0,
        (45, _) => shift.residue_name = "W".into(),
        _ => (),
    });
    let (worst, z) = comparison.outliers()[0];
    assert!((worst.residue, worst.site) == (27, "CA") && z > 8.0);
    assert_eq!(
        comparison.matching.omissions(),
        ["left out 6 shifts of residues that differ in the structure: 45 TRP is PHE"]
    );
}

#[test]
fn a_cysteine_in_the_other_state_is_named() {
    for (disulfide, shift, findings) in [(false, 41.0, 1), (true, 41.0, 0), (true, 28.0, 1), (false, 28.0, 0)] {
        let mut prediction = PREDICTION.clone();
        let state = if disulfide { State::Disulfide } else { State::Standard };
        (prediction.sequence[19].kind, prediction.sequence[19].state) = (ResidueKind::Cys, state);
        let list = measured(|own| {
            if own.number.0 == 20 {
                (own.residue_name, own.value) = ("CYS".into(), if own.atom == "CB" { shift } else { own.value });
            }
        });
        let found = Comparison::new(&prediction, &list).unwrap().findings;
        assert_eq!(found.iter().filter(|finding| finding.kind() == "redox").count(), findings);
    }
}

#[test]
fn another_proteins_list_is_refused() {
    let reversed = measured(|shift| shift.number.0 = 77 - shift.number.0);
    assert!(matches!(Comparison::new(&PREDICTION, &reversed), Err(Error::OtherProtein { .. })));
    let two_chains = typed("Q2,CA,55 I3,CA,59 W2,CA,57");
    assert!(
        Comparison::new(&PREDICTION, &two_chains)
            .unwrap_err()
            .to_string()
            .contains("line 4: residue 2 is W here, but Q on line 2")
    );
}

#[test]
fn what_is_written_reads_back_unchanged() {
    use Format::*;
    let whole = Comparison::new(&PREDICTION, &written(&PREDICTION, Csv)).unwrap().residuals.len();
    for (format, share) in [
        (Csv, 1.0),
        (NmrStar, 1.0),
        (Nef, 1.0),
        (Shiftx2, 1.0),
        (Sparta, 0.4),
        (Talos, 0.4),
        (SparkyN, 0.15),
        (SparkyC, 0.6),
    ] {
        let comparison = Comparison::new(&PREDICTION, &written(&PREDICTION, format)).unwrap();
        assert_eq!(comparison.matching.left_out, [], "{format:?}");
        assert_eq!(comparison.matching.chains[0].offsets, [0]);
        assert!(comparison.residuals.len() as f64 >= share * whole as f64, "{format:?}");
        assert!(comparison.residuals.iter().all(|residual| residual.error().abs() < 6e-4), "{format:?}");
        assert!(comparison.stereo.iter().all(|pair| !pair.swapped), "{format:?}");
    }
}

#[test]
fn a_homodimer_is_the_mean_of_its_chains_unless_the_list_has_both() {
    let offset = |list: &ShiftList| Comparison::new(&dimer(0.2), list).unwrap().nuclei["N"].offset;
    assert!((offset(&written(&PREDICTION, Format::Talos)) + 0.1).abs() < 1e-3);
    for format in [Format::Csv, Format::NmrStar, Format::Nef, Format::Shiftx2] {
        let comparison = Comparison::new(&dimer(0.2), &written(&dimer(0.2), format)).unwrap();
        assert!(comparison.matching.chains.len() == 2 && comparison.roles[&Role::Amide].mae < 1e-3, "{format:?}");
    }
    let refusal = Format::Sparta.write(&dimer(0.0), false, Vec::new()).unwrap_err().to_string();
    assert!(refusal.contains("several chains (A, B): choose one chain"), "{refusal}");
}

#[test]
fn a_later_list_of_the_same_chain_is_left_out_and_named() {
    let mut list = measured(|_| ());
    list.shifts.extend(measured(|shift| (shift.list, shift.value) = (1, shift.value + 1.0)).shifts);
    let comparison = Comparison::new(&dimer(0.0), &list).unwrap();
    assert!(comparison.matching.omissions()[0].ends_with("in a later list for the same chain: list 2"));
    assert_eq!(comparison.roles[&Role::Amide].count, compare(|_| ()).roles[&Role::Amide].count);
}

#[test]
fn pseudo_atoms_and_geminal_pairs_meet_the_right_atoms() {
    let list = typed(
        "F45,QB,2.9 F45,QD,7.3 F45,QR,7.4 G47,HA1,4.1 G47,HA2,3.5 L50,HDx%,0.5 L50,HDy%,-0.2 L50,CA,54 L50,CA,58 L50,N,0",
    );
    let comparison = Comparison::new(&PREDICTION, &list).unwrap();
    let found: Vec<_> = comparison.residuals.iter().map(|own| (own.site, own.outputs.len(), own.measured)).collect();
    assert_eq!(found, [("HB2", 2, 2.9), ("HD%", 2, 7.3), ("HA", 2, 3.8), ("HD1%", 3, 0.5), ("HD2%", 3, -0.2)]);
    let reasons: Vec<_> = comparison.matching.left_out.iter().map(|shift| shift.reason).collect();
    assert_eq!(reasons, [Reason::UnknownAtom, Reason::Zero, Reason::Conflicting, Reason::Conflicting]);
}

#[test]
fn a_clear_stereo_assignment_is_suggested_the_same_whichever_way_it_is_listed() {
    let mut list = written(&PREDICTION, Format::Csv);
    let listed = Comparison::new(&PREDICTION, &list).unwrap().stereo;
    for shift in &mut list.shifts {
        shift.atom = match shift.atom.as_str() {
            "HD21" if shift.residue_name == "ASN" => "HD22",
            "HD22" if shift.residue_name == "ASN" => "HD21",
            "HB2" => "HB3",
            "HB3" => "HB2",
            other => other,
        }
        .into();
    }
    let swapped = Comparison::new(&PREDICTION, &list).unwrap().stereo;
    assert!(
        swapped.iter().any(|pair| pair.swapped)
            && swapped.iter().map(|pair| pair.sites).eq(listed.iter().map(|pair| pair.sites))
    );
}

#[test]
fn a_worse_structure_gains_nothing_by_wide_error_bars_or_missing_residues() {
    let (mut worse, mut ranking, list) = (PREDICTION.clone(), Ranking::default(), measured(|_| ()));
    worse.rows.retain(|row| row.residue < 40);
    for (index, row) in worse.rows.iter_mut().enumerate() {
        (row.shift.0, row.sigma) = (row.shift.0 + row.sigma * (index as f64).sin(), 5.0 * row.sigma);
    }
    ranking.add("worse".into(), &Comparison::new(&worse, &list).unwrap());
    ranking.add("better".into(), &compare(|_| ()));
    let ranks = ranking.finish().unwrap();
    assert!(ranks[0].name == "better" && ranks[1].score - ranks[0].score > 2.0 * ranks[1].uncertainty);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_edit_of_a_list_gives_a_panic_or_a_number_that_is_not_finite(
        edits in prop::collection::vec((0..438usize, prop_oneof![-5..90, Just(i32::MIN), Just(i32::MAX)], "[ACGXé]?", "[HCNQMα1-3%x]{0,4}", -999.0..999.0), 0..40),
        kept in 1..438usize,
    ) {
        let mut list = measured(|_| ());
        for (index, number, chain, atom, value) in edits {
            let shift = &mut list.shifts[index];
            (shift.number.0, shift.residue_name, shift.chain, shift.atom, shift.value) = (number, "".into(), chain.into(), atom.into(), value);
        }
        list.shifts.truncate(kept);
        if let Ok(comparison) = Comparison::new(&PREDICTION, &list) {
            prop_assert!(comparison.roles.values().all(|role| (role.corrected_rmse + role.offset.interval).is_finite()));
        }
    }
}

#[test]
fn a_methyls_carbon_and_protons_are_assigned_together() {
    let shift = |atom: &str| {
        PREDICTION.rows.iter().find(|row| row.site.residue.number == 17 && row.site.atom == atom).unwrap().shift.0
    };
    // The carbons are as predicted, and the protons the other way round.
    let list = typed(&format!(
        "V17,CG1,{} V17,CG2,{} V17,HG1*,{} V17,HG2*,{}",
        shift("CG1"),
        shift("CG2"),
        shift("HG21"),
        shift("HG11")
    ));
    let comparison = Comparison::new(&PREDICTION, &list).unwrap();
    let measured = |atom: &str| {
        let is_own = |&row: &usize| PREDICTION.rows[row].site.atom == atom;
        comparison.by_peak.iter().find(|residual| residual.outputs.iter().any(is_own)).unwrap().measured
    };
    let peaks = [[measured("CG1"), measured("HG11")], [measured("CG2"), measured("HG21")]];
    assert!(peaks.contains(&[shift("CG1"), shift("HG21")]) && peaks.contains(&[shift("CG2"), shift("HG11")]));
}

/// The prediction as a list, with some of its values changed.
fn planted(change: impl Fn(&Row) -> f64) -> ShiftList {
    let mut changed = PREDICTION.clone();
    for (index, row) in changed.rows.iter_mut().enumerate() {
        row.shift.0 = change(row) + 0.5 * row.sigma * (1.7 * (index / 4) as f64).sin();
    }
    written(&changed, Format::Nef)
}

/// The comparison with a planted list, whose one finding has left no outlier and no offset.
#[track_caller]
fn only_finding(change: impl Fn(&Row) -> f64) -> Finding {
    let comparison = Comparison::new(&PREDICTION, &planted(change)).unwrap();
    assert_eq!((comparison.findings.len(), comparison.outliers().len()), (1, 0), "{:?}", comparison.findings);
    assert!(comparison.nuclei["C"].offset.abs() < 0.15 && comparison.nuclei["H"].offset.abs() < 0.03);
    comparison.findings[0].clone()
}

fn stepped(number: i32, steps: &[(&str, f64)]) -> impl Fn(&Row) -> f64 {
    move |row| {
        let step = steps.iter().find(|step| row.site.atom == step.0 && row.site.residue.number == number);
        row.shift.0 + step.map_or(0.0, |step| step.1)
    }
}

#[test]
fn aliased_peaks_are_named_with_their_width_and_unfolded_in_the_corrected_list() {
    let folded = |row: &Row| match row.shift.0 {
        shift if row.site.atom.starts_with('C') && shift < 80.0 => (shift - 28.0).rem_euclid(19.0) + 28.0,
        shift => shift,
    };
    let Finding::Aliased { width, peaks, .. } = only_finding(folded) else { panic!() };
    assert!((width - 19.0).abs() < 0.1 && peaks.len() > 120);
    assert!(
        matches!(only_finding(stepped(42, &[("NE", 33.0)])), Finding::Aliased { peaks, .. } if peaks[0].site == "NE")
    );
    let list = planted(folded);
    let (table, lines) = corrected_list(&list, &PREDICTION, &Comparison::new(&PREDICTION, &list).unwrap()).unwrap();
    let again = Comparison::new(&PREDICTION, &written(&table, Format::NmrStar)).unwrap();
    assert!(again.findings.is_empty() && again.outliers().is_empty() && lines.concat().contains("unfolded"));
}

#[test]
fn a_pseudocontact_field_and_deuteration_are_no_offsets() {
    let centre = PREDICTION.rows.iter().find(|row| row.site.residue.number == 68).unwrap().position.unwrap();
    let moved = |row: &Row| {
        let offset = row.position.unwrap() - centre;
        row.shift.0 + 800.0 * (3.0 * offset.normalize_or_zero().z.powi(2) - 1.0) / offset.length().max(5.0).powi(3)
    };
    assert!(
        matches!(only_finding(moved), Finding::Paramagnetic { residue, size } if residue.number.abs_diff(68) < 2 && size > 0.5)
    );
    let step = |row: &Row| {
        let site = PREDICTION.sequence[row.residue].kind.site_of(&row.site.atom).unwrap();
        nmr_sample::of_deuteration(&PREDICTION.sequence, row.residue, site)
    };
    assert!(
        matches!(only_finding(|row| row.shift.0 + 0.8 * step(row)), Finding::Deuterated { level } if (level - 0.8).abs() < 0.11)
    );
}

#[test]
fn a_residue_or_a_stretch_in_another_state_is_named() {
    let tautomer = |row: &Row| match (row.site.residue.number, row.site.atom.as_str()) {
        (68, "ND1") => 168.0,
        (68, "NE2") => 250.0,
        (68, "CD2") => 127.0,
        _ => row.shift.0,
    };
    assert!(matches!(only_finding(tautomer), Finding::Histidine { state: State::DeltaTautomer, .. }));
    assert_eq!(only_finding(stepped(37, &[("CB", 2.6), ("CG", -2.8)])).kind(), "cis_proline");
    let melted = |row: &Row| {
        let coil = PREDICTION
            .random_coil(row.residue, &row.site.atom)
            .filter(|_| (24..=33).contains(&row.site.residue.number));
        coil.unwrap_or(row.shift.0)
    };
    let Finding::Disordered { residues } = only_finding(melted) else { panic!() };
    assert!(residues.len() >= 8 && residues.iter().all(|id| (22..=35).contains(&id.number)));
}

#[test]
fn a_corrected_list_keeps_its_own_numbers_and_every_shift_in_every_format() {
    let mut list = measured(|shift| {
        shift.number.0 += 100;
        shift.value += if shift.atom.starts_with('C') { 2.7 } else { 0.0 };
    });
    list.shifts.push(ListedShift {
        number: (180, None),
        residue_name: "ALA".into(),
        atom: "CA".into(),
        value: 55.2,
        ..list.shifts[0].clone()
    });
    let (table, _) = corrected_list(&list, &PREDICTION, &Comparison::new(&PREDICTION, &list).unwrap()).unwrap();
    for format in [Format::Csv, Format::NmrStar, Format::Nef, Format::Talos] {
        let corrected = written(&table, format);
        assert_eq!(corrected.shifts.len(), list.shifts.len(), "{format:?}");
        assert!((corrected.shifts.last().unwrap().value - 52.5).abs() < 0.25 && corrected.shifts[0].number.0 == 101);
        let [before, after] = [&list, &corrected].map(|own| Comparison::new(&PREDICTION, own).unwrap());
        assert!(after.findings.is_empty() && after.nuclei["C"].offset.abs() < 0.05);
        assert!((after.nuclei["N"].offset - before.nuclei["N"].offset).abs() < 1e-3);
    }
}

fn borrowing(lists: Vec<ShiftList>, options: &Options) -> Result<Prediction, Error> {
    let (model, mut prediction) = (Model::fast().unwrap(), PREDICTION.clone());
    let references = lists.into_iter().map(|list| Reference::new(list, None, &model, options).unwrap());
    References(references.collect()).lend(&mut prediction, options).map(|()| prediction)
}

#[test]
fn a_reference_lends_most_where_it_agrees_and_not_its_referencing() {
    let list = measured(|shift| shift.value += if shift.atom.starts_with('C') { 2.7 } else { 0.0 });
    let (before, own) = (compare(|_| ()), borrowing(vec![list], &Options::default()).unwrap());
    for (role, after) in Comparison::new(&own, &measured(|_| ())).unwrap().roles {
        assert!(after.mae < before.roles[&role].mae / 3.0, "{role:?}");
    }
    let mutant = measured(|shift| {
        if [23, 26, 30, 43, 45, 50, 56, 59].contains(&shift.number.0) {
            shift.residue_name = "ALA".into();
        }
    });
    let [once, twice] = [1, 2].map(|count| borrowing(vec![mutant.clone(); count], &Options::default()).unwrap());
    let alpha =
        |own: &Prediction, residue| own.rows_of(residue).iter().find(|row| row.site.atom == "CA").unwrap().clone();
    let shares = [25, 26, 8].map(|residue| alpha(&once, residue).borrowed.share);
    assert!(shares[0] == 0.0 && shares[1] > 0.5 && shares[1] < shares[2] && shares[2] < alpha(&own, 8).borrowed.share);
    assert!(alpha(&twice, 26).sigma < alpha(&once, 26).sigma && alpha(&once, 26).sigma < alpha(&PREDICTION, 26).sigma);
    let few = borrowing(
        vec![mutant],
        &Options { atoms: "CA".parse().unwrap(), residues: "27".parse().unwrap(), ..Options::default() },
    );
    assert_eq!(few.unwrap().rows, [alpha(&once, 26)]);
}

#[test]
fn a_homologue_is_a_reference_and_a_stranger_is_not() {
    let list = |sequence: &str| {
        typed(&String::from_iter(sequence.chars().zip(1..).map(|(own, k)| format!("{own}{k},CA,56 "))))
    };
    let nedd8 = list("MLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG");
    assert!(borrowing(vec![nedd8], &Options::default()).unwrap().references[0].contains("58% identical"));
    let protein_g = list("MQYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE");
    assert!(matches!(borrowing(vec![protein_g], &Options::default()), Err(Error::Unrelated(_))));
}
