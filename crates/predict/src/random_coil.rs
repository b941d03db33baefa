//! Random-coil shifts, from Wishart, Bigam, Holm, Hodges and Sykes, J. Biomol. NMR 5, 67 (1995).
//!
//! They were measured against DSS in Gly-Gly-X-Ala-Gly-Gly and Gly-Gly-X-Pro-Gly-Gly, at 25 °C and pH 5.

use nmr_molecule::Monomer;
use nmr_molecule::ResidueKind::{self, *};

const BACKBONE: [&str; 6] = ["H", "HA", "N", "CA", "CB", "C"];
const NONE: f64 = f64::NAN;

/// In the order of [`BACKBONE`], before alanine and before proline, and then the rest of the side chain. A geminal
/// pair has its mean.
type Entry = ([[f64; 6]; 2], &'static [(&'static str, f64)]);

#[rustfmt::skip]
#[allow(clippy::approx_constant)]
fn entry(kind: ResidueKind, disulfide: bool) -> Option<Entry> {
    Some(match kind {
        Ala => ([[8.24, 4.32, 123.8, 52.5, 19.1, 177.8], [8.19, 4.62, 125.0, 50.5, 18.1, 175.9]], &[("HB", 1.39)]),
        Arg => ([[8.23, 4.34, 120.5, 56.0, 30.9, 176.3], [8.20, 4.65, 121.3, 54.0, 30.2, 174.5]],
            &[("HB", 1.81), ("HG", 1.63), ("HD", 3.20), ("CG", 27.1), ("CD", 43.3), ("CZ", 159.5)]),
        Asn => ([[8.40, 4.74, 118.7, 53.1, 38.9, 175.2], [8.37, 5.00, 119.0, 51.3, 38.7, 173.6]],
            &[("HB", 2.79), ("HD21", 7.59), ("HD22", 6.91), ("CG", 177.2), ("ND2", 112.7)]),
        Asp => ([[8.34, 4.64, 120.4, 54.2, 41.1, 176.3], [8.31, 4.90, 121.4, 52.2, 40.9, 175.0]],
            &[("HB", 2.69), ("CG", 180.0)]),
        // Before proline, it moves as much as the reduced form does.
        Cys if disulfide => ([[8.43, 4.71, 118.6, 55.4, 41.1, 174.6], [8.41, 4.97, 119.7, 53.6, 40.2, 173.0]],
            &[("HB", 3.12)]),
        Cys => ([[8.32, 4.55, 118.8, 58.2, 28.0, 174.6], [8.30, 4.81, 119.9, 56.4, 27.1, 173.0]], &[("HB", 2.93)]),
        Gln => ([[8.32, 4.34, 119.8, 55.7, 29.4, 176.0], [8.29, 4.65, 120.6, 53.7, 28.8, 174.4]],
            &[("HB", 2.06), ("HG", 2.36), ("HE21", 7.52), ("HE22", 6.85), ("CG", 33.7), ("CD", 180.5), ("NE2", 112.1)]),
        Glu => ([[8.42, 4.35, 120.2, 56.6, 29.9, 176.6], [8.34, 4.64, 121.7, 54.2, 29.2, 174.9]],
            &[("HB", 2.01), ("HG", 2.31), ("CG", 35.6), ("CD", 183.4)]),
        Gly => ([[8.33, 3.96, 108.8, 45.1, NONE, 174.9], [8.21, 4.13, 109.1, 44.5, NONE, 171.4]], &[]),
        His => ([[8.42, 4.73, 118.2, 55.0, 29.0, 174.1], [8.37, 5.00, 118.2, 53.3, 29.0, 172.6]], &[("HB", 3.23)]),
        Ile => ([[8.00, 4.17, 119.9, 61.1, 38.8, 176.4], [8.06, 4.47, 121.7, 58.7, 38.7, 175.0]],
            &[("HB", 1.87), ("HG1", 1.31), ("HG2", 0.91), ("HD", 0.86), ("CG1", 27.2), ("CG2", 17.4), ("CD", 12.9)]),
        Leu => ([[8.16, 4.34, 121.8, 55.1, 42.4, 177.6], [8.14, 4.63, 122.6, 53.1, 41.7, 175.7]],
            &[("HB", 1.62), ("HG", 1.59), ("HD", 0.90), ("CG", 26.9), ("CD", 24.1)]),
        Lys => ([[8.29, 4.32, 120.4, 56.2, 33.1, 176.6], [8.18, 4.60, 121.6, 54.2, 32.6, 174.8]],
            &[("HB", 1.80), ("HG", 1.44), ("HD", 1.68), ("HE", 2.99), ("CG", 24.7), ("CD", 29.0), ("CE", 41.9)]),
        Met => ([[8.28, 4.48, 119.6, 55.4, 32.9, 176.3], [8.25, 4.82, 120.7, 53.3, 32.4, 174.6]],
            &[("HB", 2.06), ("HG", 2.57), ("HE", 2.10), ("CG", 32.0), ("CE", 16.9)]),
        Phe => ([[8.30, 4.62, 120.3, 57.7, 39.6, 175.8], [8.13, 4.90, 120.9, 55.6, 39.1, 174.4]],
            &[("HB", 3.09), ("HD", 7.28), ("HE", 7.38), ("HZ", 7.32), ("CD", 131.9), ("CE", 131.5), ("CZ", 129.9)]),
        Pro => ([[NONE, 4.42, NONE, 63.3, 32.1, 177.3], [NONE, 4.73, NONE, 61.5, 30.9, 174.5]],
            &[("HB", 2.12), ("HG", 2.02), ("HD", 3.63), ("CG", 27.2), ("CD", 49.8)]),
        Ser => ([[8.31, 4.47, 115.7, 58.3, 63.8, 174.6], [8.26, 4.78, 116.6, 56.4, 63.3, 173.1]], &[("HB", 3.88)]),
        Thr => ([[8.15, 4.35, 113.6, 61.8, 69.8, 174.7], [8.15, 4.61, 116.0, 59.8, 69.8, 173.2]],
            &[("HB", 4.24), ("HG2", 1.21), ("CG", 21.5)]),
        Trp => ([[8.25, 4.66, 121.3, 57.5, 29.6, 176.1], [8.09, 4.99, 122.2, 55.7, 28.9, 174.8]],
            &[("HB", 3.28), ("HD1", 7.27), ("HE3", 7.65), ("HZ3", 7.18), ("HH2", 7.25), ("HZ2", 7.50)]),
        Tyr => ([[8.12, 4.55, 120.3, 57.9, 38.8, 175.9], [8.10, 4.84, 120.8, 55.8, 38.3, 174.8]],
            &[("HB", 3.01), ("HD", 7.14), ("HE", 6.84), ("CD", 133.3), ("CE", 118.2)]),
        Val => ([[8.03, 4.12, 119.2, 62.2, 32.9, 176.3], [8.02, 4.44, 120.5, 59.8, 32.6, 174.9]],
            &[("HB", 2.08), ("HG", 0.94), ("CG", 20.7)]),
        Ace | Nme | Nh2 => return None,
    })
}

/// The random-coil shift of an atom or site of `sequence[residue]`, in ppm, where the table has one.
pub fn random_coil(sequence: &[Monomer], residue: usize, atom: &str) -> Option<f64> {
    let own = sequence.get(residue)?;
    let (backbone, side_chain) = entry(own.kind, own.is_oxidised())?;
    let before_proline = own.neighbours()[1].and_then(|next| sequence.get(next)).is_some_and(|next| next.kind == Pro);
    let name = if atom.starts_with("HA") { "HA" } else { atom };
    match BACKBONE.iter().position(|&own| own == name) {
        Some(column) => Some(backbone[usize::from(before_proline)][column]).filter(|value| value.is_finite()),
        None => side_chain.iter().find(|entry| atom.starts_with(entry.0)).map(|entry| entry.1),
    }
}
