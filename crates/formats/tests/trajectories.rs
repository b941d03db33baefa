//! One system in every format, and the variants of the binary ones.

mod common;

use common::*;
use nmr_molecule::{Cell, DVec3};

/// A sample with the first bytes that equal `from` replaced.
fn edited(name: &str, from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut bytes = sample(name);
    let start = bytes.windows(from.len()).position(|window| window == from).unwrap();
    bytes.splice(start..start + from.len(), to.iter().copied());
    bytes
}

#[test]
fn every_structure_and_topology_names_the_same_atoms() {
    for name in STRUCTURES.iter().chain(&TOPOLOGIES) {
        let atoms = listing(sample(name)).atoms;
        let names: Vec<_> = atoms.iter().map(|atom| atom.name.as_str()).collect();
        assert_eq!(names.join(" "), "N CA C O N CA C O CB O H1 H2", "{name}");
        let residues = [3, 4, 8, 9].map(|k| (atoms[k].residue.number, atoms[k].residue_name.as_str()));
        assert_eq!(residues, [(1, "GLY"), (2, "ALA"), (2, "ALA"), (3, "HOH")], "{name}");
    }
}

#[test]
fn every_trajectory_gives_the_same_frames() {
    for &name in STRUCTURES.iter().chain(&BINARY) {
        let (frames, cut) = frames(sample(name)).unwrap();
        assert_eq!((frames.len(), cut), (3, None), "{name}");
        let water_shift = match name {
            "large.xtc" => 5e4,
            "wide.xtc" => 2e5,
            _ => 0.0,
        };
        for (index, frame) in frames.iter().enumerate() {
            let mut expected = positions(index);
            expected[9..].iter_mut().for_each(|position| *position += water_shift);
            assert_close(&frame.positions, &expected);
            assert_cell(frame.cell, cell(if name.contains(".pdb") || name == "tiny.cif" { 0 } else { index }));
        }
    }
}

#[test]
fn skipping_keeps_in_step_with_reading() {
    for name in STRUCTURES.iter().chain(&BINARY) {
        let mut trajectory = trajectory(sample(name)).unwrap();
        assert_eq!(trajectory.atoms(), 12);
        assert!(trajectory.skip_frame().unwrap() && trajectory.skip_frame().unwrap());
        assert_eq!(trajectory.next_frame().unwrap(), frames(sample(name)).unwrap().0.pop(), "{name}");
        assert!(!trajectory.skip_frame().unwrap());
    }
}

#[test]
fn dcd_cells_are_read_in_all_three_conventions() {
    let record = |values: [f64; 6]| values.map(f64::to_be_bytes).concat();
    let read = |values| {
        let bytes = edited("fixed.dcd", &record([30.0, 70.0, 40.0, 85.0, 80.0, 50.0]), &record(values));
        frames(bytes).unwrap().0[0].cell
    };
    let cosine = |degrees: f64| degrees.to_radians().cos();
    assert_cell(read([30.0, cosine(70.0), 40.0, cosine(85.0), cosine(80.0), 50.0]), cell(0));
    let rows = [[30.0, -5.0, -6.0], [-5.0, 40.0, 7.0], [-6.0, 7.0, 50.0]].map(DVec3::from);
    assert_cell(read([30.0, -5.0, 40.0, -6.0, 7.0, 50.0]), Cell::from_vectors(rows));
    assert_eq!(read([0.0; 6]), None);
}

#[test]
fn xtc_with_a_long_byte_count_is_read() {
    let mut bytes = edited("tiny.xtc", &1995_u32.to_be_bytes(), &2023_u32.to_be_bytes());
    bytes.splice(88..88, [0; 4]);
    assert_eq!(frames(bytes).unwrap(), frames(sample("tiny.xtc")).unwrap());
}

#[test]
fn netcdf_frames_are_counted_by_the_files_length() {
    let read = |stated: u32| {
        let (frames, cut) = frames(edited("tiny.nc", &3_u32.to_be_bytes(), &stated.to_be_bytes())).unwrap();
        (frames.len(), cut.is_some())
    };
    assert_eq!([u32::MAX, 0, 2, 4].map(read), [(3, false), (3, false), (2, true), (3, true)]);
}

#[test]
fn damage_in_the_middle_is_an_error_and_no_cut() {
    let xtc = sample("tiny.xtc");
    let second = (4..xtc.len()).find(|&k| xtc[k..].starts_with(&xtc[..8])).unwrap();
    let changed = |offset: usize, value: u8| {
        let mut bytes = xtc.clone();
        bytes[second + offset] = value;
        trajectory_refusal(bytes)
    };
    assert_eq!(changed(3, 0), "file, frame 1: no XTC frame starts here");
    assert_eq!(changed(7, 13), "file, frame 1: 13 atoms, where the first frame has 12");
    assert_eq!(changed(89, 1), "file, frame 1: the frame states an impossible precision or size");
    assert_eq!(changed(91, 4), "file, frame 1: the packed coordinates are damaged");
    for name in ["tiny.trr", "tiny.dcd"] {
        let mut bytes = sample(name);
        bytes.drain(500..504);
        assert_says(trajectory_refusal(bytes), "file, frame ");
    }
}

#[test]
fn a_wrong_netcdf_offset_is_damage_and_no_cut() {
    let first_length = sample("scaled.nc").windows(8).position(|window| window == 30_f64.to_be_bytes()).unwrap() as u32;
    let bytes = edited("scaled.nc", &first_length.to_be_bytes(), &(first_length + 400).to_be_bytes());
    assert_eq!(trajectory_refusal(bytes), "file: the NetCDF header is damaged");
}

#[test]
fn nan_is_refused_in_coordinates_and_boxes() {
    let cases = [
        edited("tiny.dcd", &19.5_f32.to_le_bytes(), &f32::NAN.to_le_bytes()),
        edited("tiny.nc", &19.5_f32.to_be_bytes(), &f32::NAN.to_be_bytes()),
        edited("double.trr", &1.95_f64.to_be_bytes(), &f64::NAN.to_be_bytes()),
    ];
    for bytes in cases {
        assert_says(trajectory_refusal(bytes), "atom 2 has an impossible coordinate: NaN");
    }
    let bytes = edited("fixed.dcd", &31_f64.to_be_bytes(), &f64::NAN.to_be_bytes());
    assert_eq!(trajectory_refusal(bytes), "file, frame 1: the box holds an impossible number");
}

#[test]
fn a_file_of_the_wrong_kind_is_named() {
    assert_eq!(refusal(""), "file: the file is empty");
    assert_eq!(trajectory_refusal(gzip("\n")), "file: the file is empty");
    assert_says(refusal(">ubiquitin\nMQIFVK\n"), "unknown format");
    assert_says(refusal("BZh91AY&SY"), "data is cut short");
    assert_says(refusal(b"\xfd7zXZ\0\0\x04"), "unpack it first");
    assert_says(refusal(b"\0\0\0\x10\0\0\0\x0fVERSION 2023.1\0\0"), "gmx editconf");
    assert_says(trajectory_refusal("TITLE\nrun\nEND\nPOSITIONRED\n 0.2 2.4 2.9\nEND\n"), "GROMOS");
    assert_says(refusal(sample("tiny.xtc")), "this is a trajectory (XTC)");
    assert_says(trajectory_refusal(sample("tiny.psf")), "this is a topology (PSF)");
    assert_says(trajectory_refusal(gzip(sample("tiny.dcd"))), "unpack it first");
    assert_says(trajectory_refusal(b"\x89HDF\r\n\x1a\n"), "nccopy -k 64-bit-offset");
    assert_says(trajectory_refusal(edited("tiny.dcd", b"CORD", b"VELD")), "holds velocities");
}
