//! Feeds bytes to the readers, and checks what they promise of anything that they accept.
//!
//! `NMR_FUZZ_FORMAT`, such as `xtc`, keeps a run on one reader.

#![no_main]

use std::io::Cursor;
use std::sync::LazyLock;

use libfuzzer_sys::{Corpus, fuzz_target};
use nmr_formats::shieldings::{ShieldedAtoms, read_shieldings_from};
use nmr_formats::{Format, ShiftList, Trajectory, Weights, read_structure_from};
use nmr_molecule::{Frame, ResidueKind};

static WANTED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("NMR_FUZZ_FORMAT").ok());

fuzz_target!(|data: &[u8]| -> Corpus {
    if WANTED.as_deref() == Some("table") {
        check_table(data);
        return Corpus::Keep;
    }
    if WANTED.as_deref() == Some("shieldings") {
        check_shieldings(data);
        return Corpus::Keep;
    }
    let marks =
        [("star", "loop_"), ("talos", "VARS"), ("sparky", " Nuc "), ("sparky", "Assignment "), ("spreadsheet", "")];
    let mut marks = marks.into_iter().filter(|mark| WANTED.as_deref() == Some(mark.0)).peekable();
    if marks.peek().is_some() {
        // Text with no format's mark goes to the reader of spreadsheets, which is far slower to start.
        let text = String::from_utf8_lossy(data);
        let starts = |line: &str, mark: &str| line.split_whitespace().next() == Some(mark);
        let has =
            |mark: &str| text.lines().any(|line| starts(line, mark) || mark.ends_with(' ') && line.contains(mark));
        if !marks.any(|mark| mark.1.is_empty() || has(mark.1)) {
            return Corpus::Reject;
        }
        check_shift_list(data);
        return Corpus::Keep;
    }
    // Bytes of no known format go on too: they may be gzipped.
    let format = Format::of(data).ok();
    if WANTED.as_ref().zip(format).is_some_and(|(wanted, format)| !format!("{format:?}").eq_ignore_ascii_case(wanted)) {
        return Corpus::Reject;
    }
    match format {
        Some(Format::Xtc | Format::Trr | Format::Dcd | Format::Netcdf) => check_trajectory(data),
        _ => check_structure(data),
    }
    Corpus::Keep
});

/// Weights go through the reader of every other table.
fn check_table(data: &[u8]) {
    let Ok(weights) = Weights::parse("input".as_ref(), &String::from_utf8_lossy(data)) else { return };
    assert!(weights.values().contains(&1.0) && weights.values().iter().all(|value| (0.0..=1.0).contains(value)));
}

fn check_shift_list(data: &[u8]) {
    let Ok(list) = ShiftList::from_reader("input", Cursor::new(data.to_vec())) else { return };
    assert!(!list.shifts.is_empty() && list.shifts.iter().all(|shift| shift.value.abs() <= 1000.0));
    for shift in &list.shifts {
        ResidueKind::from_name(&shift.residue_name).unwrap_or(ResidueKind::Leu).resolve(&shift.atom);
    }
}

fn check_shieldings(data: &[u8]) {
    let atoms = read_shieldings_from("input", Cursor::new(data.to_vec())).map(|shieldings| shieldings.atoms);
    if let Ok(ShieldedAtoms::Placed(calculation)) = atoms {
        assert!(calculation.atoms.iter().all(|atom| atom.position.is_finite()));
        assert!(calculation.atoms.iter().flat_map(|atom| atom.tensor).flat_map(|tensor| tensor.0).all(f64::is_finite));
    }
}

fn check_frame(frame: &Frame, atoms: usize) {
    assert_eq!(frame.positions.len(), atoms);
    assert!(frame.positions.iter().all(|position| position.is_finite()));
}

fn check_structure(data: &[u8]) {
    let Ok(structure) = read_structure_from("input", Cursor::new(data.to_vec())) else { return };
    let atoms = structure.listing.atoms.len();
    assert!(atoms > 0);
    assert!(structure.listing.bonds.iter().flatten().flatten().all(|&index| (index as usize) < atoms));
    structure.frame.inspect(|frame| check_frame(frame, atoms));
    for model in structure.later_models.flatten() {
        check_frame(&model.frame, model.listing.map_or(atoms, |listing| listing.atoms.len()));
    }
}

/// Skipping must keep in step with reading.
fn check_trajectory(data: &[u8]) {
    let open = || Trajectory::from_reader("input", Cursor::new(data.to_vec()));
    let (Ok(mut read), Ok(mut skipped)) = (open(), open()) else { return };
    while let Ok(frame) = read.next_frame() {
        assert_eq!(skipped.skip_frame().ok(), Some(frame.is_some()));
        let Some(frame) = frame else { return assert_eq!(read.truncation(), skipped.truncation()) };
        check_frame(&frame, read.atoms());
    }
}
