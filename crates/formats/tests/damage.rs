//! Properties that hold for any cut or changed copy of a valid file.

mod common;

use common::*;
use nmr_formats::limits;
use nmr_molecule::Frame;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Whether nothing can show the cut: a GRO file may end, with no line ending, after three numbers of its first box.
fn looks_whole(name: &str, kept: &[u8]) -> bool {
    let first_box = kept.split(|&byte| byte == b'\n').nth(14);
    name == "tiny.gro" && first_box.is_some_and(|line| line.len() == 30 && kept.ends_with(line))
}

/// An mmCIF file that is cut between two rows of its first model is a valid file with fewer atoms.
fn is_shorter_first_model(name: &str, frames: &[Frame], whole: &Frame) -> bool {
    name == "tiny.cif" && frames.len() == 1 && whole.positions.starts_with(&frames[0].positions)
}

#[test]
fn a_cut_file_never_gives_a_wrong_frame() {
    for name in STRUCTURES.iter().chain(&BINARY) {
        let bytes = sample(name);
        let (whole, _) = frames(&bytes).unwrap();
        for length in (0..bytes.len()).filter(|&length| !looks_whole(name, &bytes[..length])) {
            let Ok((read, cut)) = frames(&bytes[..length]) else { continue };
            let right = whole.starts_with(&read) || is_shorter_first_model(name, &read, &whole[0]);
            assert!(right && !read.is_empty(), "{name} cut to {length} bytes");
            assert!(cut.is_none_or(|cut| cut.whole_frames == read.len()), "{name} cut to {length} bytes");
        }
    }
}

#[test]
fn a_cut_binary_file_passes_in_silence_only_between_frames() {
    for name in BINARY {
        let bytes = sample(name);
        let silent = (0..bytes.len()).filter(|&length| matches!(frames(&bytes[..length]), Ok((_, None)))).count();
        // NetCDF states its count of frames, and double.trr has frames of velocities in between.
        let expected = match name {
            "tiny.nc" | "scaled.nc" => 0,
            "double.trr" => 4,
            _ => 2,
        };
        assert_eq!(silent, expected, "{name}");
    }
}

#[test]
fn a_cut_topology_never_gives_wrong_atoms_or_bonds() {
    for name in TOPOLOGIES {
        let bytes = sample(name);
        let whole = listing(&bytes);
        for read in (0..bytes.len()).filter_map(|length| structure(&bytes[..length]).ok()) {
            assert_eq!(read.listing.atoms, whole.atoms, "{name}");
            assert!(read.listing.bonds.is_none() || read.listing.bonds == whole.bonds, "{name}");
        }
    }
}

/// Some bytes to take out at a place, and others to put there.
fn edit() -> impl Strategy<Value = (Index, usize, Vec<u8>)> {
    let byte = || prop_oneof![any::<u8>(), select(b"\0\xff\n 0123456789.-*'_;".as_slice())];
    let overwrite = (any::<Index>(), Just(1), prop::collection::vec(byte(), 1));
    prop_oneof![3 => overwrite, 1 => (any::<Index>(), 0..100_usize, prop::collection::vec(byte(), 0..9))]
}

fn is_sound(frame: &Frame, atoms: usize) -> bool {
    let within = |value: f64| value.abs() <= limits::COORDINATE;
    frame.positions.len() == atoms && frame.positions.iter().all(|position| position.to_array().into_iter().all(within))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_changed_file_is_refused_or_gives_sound_values(
        name in select([&STRUCTURES[..], &TOPOLOGIES, &BINARY].concat()),
        edits in prop::collection::vec(edit(), 1..4),
    ) {
        let mut bytes = sample(name);
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        if let Ok(read) = structure(&bytes) {
            let atoms = read.listing.atoms.len();
            prop_assert!(read.frame.is_none_or(|frame| is_sound(&frame, atoms)));
            prop_assert!(read.listing.bonds.iter().flatten().flatten().all(|&index| (index as usize) < atoms));
        }
        if let Ok(mut read) = trajectory(&bytes) {
            while let Ok(Some(frame)) = read.next_frame() {
                prop_assert!(is_sound(&frame, read.atoms()));
            }
            prop_assert!(matches!(read.next_frame(), Ok(None)));
        }
    }
}

#[test]
fn a_million_atoms_pass() {
    let text = "ATOM      1  O   HOH A   1       1.000   2.000   3.000\n".repeat(1_000_000);
    assert_eq!(listing(text).atoms.len(), 1_000_000);
}

#[test]
fn the_allowance_of_text_starts_afresh_with_each_model() {
    let model = format!("ATOM      1  O   HOH A   1       1.000   2.000   3.000\n#{}\nEND\n", "x".repeat(1_000_000));
    let count = limits::MODEL_BYTES / 1_000_000 + 2;
    let models = structure(gzip(model).repeat(count)).unwrap().later_models;
    assert_eq!(models.map(Result::unwrap).count(), count - 1);
}

#[test]
fn an_endless_line_is_refused() {
    assert_says(refusal(gzip(format!("REMARK{}", " ".repeat(limits::LINE_BYTES)))), "line 1: past the limit");
}
