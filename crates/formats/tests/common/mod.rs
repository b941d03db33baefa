//! Reading bytes to the end, and the made-up system of `testdata/formats`.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use nmr_formats::{Error, Structure, Trajectory, Truncation, read_structure_from};
use nmr_molecule::{Cell, DVec3, Frame, Listing};

pub const STRUCTURES: [&str; 4] = ["tiny.pdb", "tiny.pdb.gz", "tiny.cif", "tiny.gro"];
pub const TOPOLOGIES: [&str; 2] = ["tiny.psf", "tiny.prmtop"];
pub const BINARY: [&str; 9] =
    ["tiny.xtc", "large.xtc", "wide.xtc", "tiny.trr", "double.trr", "tiny.dcd", "fixed.dcd", "tiny.nc", "scaled.nc"];

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../testdata/formats/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn sample_text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

/// As in `testdata/formats/generate.py`.
pub fn positions(frame: usize) -> Vec<DVec3> {
    let moved = |k: u32| if k > 0 { frame as f64 } else { 0.0 };
    let position = |k: u32| {
        DVec3::new(0.9 * f64::from(k) - 4.0, 20.0 + 0.5 * f64::from(k % 3) - moved(k), f64::from(5 + 7 * (k / 4)))
    };
    (0..12).map(position).collect()
}

/// As `box` in `testdata/formats/generate.py`.
pub fn cell(frame: usize) -> Option<Cell> {
    Cell::from_parameters([30.0 + frame as f64, 40.0, 50.0], [80.0, 85.0, 70.0])
}

#[track_caller]
pub fn assert_close(found: &[DVec3], expected: &[DVec3]) {
    let close = |(a, b): (&DVec3, &DVec3)| a.abs_diff_eq(*b, 1e-3 + 2e-7 * b.length());
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(close), "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_cell(found: Option<Cell>, expected: Option<Cell>) {
    assert_close(&found.expect("a box").vectors(), &expected.unwrap().vectors());
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn structure(bytes: impl AsRef<[u8]>) -> Result<Structure, Error> {
    read_structure_from("file", Cursor::new(bytes.as_ref().to_vec()))
}

#[track_caller]
pub fn listing(bytes: impl AsRef<[u8]>) -> Listing {
    structure(bytes).unwrap().listing
}

/// The message with which a structure, or one of its later models, is refused.
#[track_caller]
pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let read = structure(bytes).and_then(|mut structure| structure.later_models.try_for_each(|model| model.map(drop)));
    read.unwrap_err().to_string()
}

pub fn trajectory(bytes: impl AsRef<[u8]>) -> Result<Trajectory, Error> {
    Trajectory::from_reader("file", Cursor::new(bytes.as_ref().to_vec()))
}

pub fn frames(bytes: impl AsRef<[u8]>) -> Result<(Vec<Frame>, Option<Truncation>), Error> {
    let mut trajectory = trajectory(bytes)?;
    let frames = std::iter::from_fn(|| trajectory.next_frame().transpose()).collect::<Result<_, _>>()?;
    Ok((frames, trajectory.truncation().cloned()))
}

#[track_caller]
pub fn trajectory_refusal(bytes: impl AsRef<[u8]>) -> String {
    frames(bytes).unwrap_err().to_string()
}

#[track_caller]
pub fn assert_says(message: String, part: &str) {
    assert!(message.contains(part), "{message:?} does not say {part:?}");
}
