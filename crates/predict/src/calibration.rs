//! Brings computed anisotropies to the scale of experiment.
//!
//! The three numbers of each backbone atom are least-squares fits to the tensors that were measured in crystalline GB1.
//! `benches/calibration.py` makes them, and their errors with each residue left out of its own fit.

use nmr_molecule::{DVec3, Topology};

/// How the level of theory that was calibrated starts, in a file of labels.
pub const CALIBRATED_THEORY: &str = "GIAO PBE/pcSseg-1";
/// The error of a principal value that has no calibration, as a share of the norm of the tensor's traceless part.
const UNCALIBRATED_ERROR: f64 = 0.12;

/// For an amide's bonds N–C, C=O and N–CA: the standard length in Å, and the slope of the computed δ11 in ppm/Å.
const AMIDE_BONDS: [(f64, f64); 3] = [(1.331, 211.0), (1.232, 96.0), (1.459, 23.0)];

/// In ppm: what the departures of an amide's bonds from their standard lengths add to its nitrogen's computed δ11. They
/// are mostly errors of refinement or of a force field, and measured tensors do not show them.
fn from_bond_lengths(topology: &Topology, positions: &[DVec3], nitrogen: usize) -> f64 {
    let bonded = |atom, name| topology.heavy_neighbours(atom).find(|&own| topology.atoms()[own].name == name);
    let carbon = bonded(nitrogen, "C");
    let bonds = [
        carbon.map(|carbon| (nitrogen, carbon)),
        carbon.and_then(|carbon| Some((carbon, bonded(carbon, "O")?))),
        bonded(nitrogen, "CA").map(|alpha| (nitrogen, alpha)),
    ];
    let added = |(bond, (length, slope)): (Option<(usize, usize)>, (f64, f64))| {
        bond.map(|(first, second)| slope * (positions[first].distance(positions[second]) - length))
    };
    bonds.into_iter().zip(AMIDE_BONDS).filter_map(added).sum()
}

/// The kinds of atoms that have a calibration of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// The nitrogen of a peptide's N–H, with what its bonds' lengths add to δ11.
    Amide(f64),
    Alpha,
    /// The carbon of a peptide's C=O.
    Carbonyl,
    Other,
}

impl Kind {
    pub(crate) fn of(topology: &Topology, positions: &[DVec3], atom: usize) -> Self {
        let own = &topology.atoms()[atom];
        let has = |name| topology.find(own.residue, name).is_some();
        match own.name.as_str() {
            "N" if has("H") => Self::Amide(from_bond_lengths(topology, positions, atom)),
            "CA" => Self::Alpha,
            "C" if !has("OXT") => Self::Carbonyl,
            _ => Self::Other,
        }
    }

    /// For the angle β: the atom at the other end of the bond, and the index of the principal axis that lies near it.
    pub(crate) fn bond(self) -> Option<(&'static str, usize)> {
        match self {
            Self::Amide(_) => Some(("H", 0)),
            Self::Carbonyl => Some(("O", 1)),
            Self::Alpha | Self::Other => None,
        }
    }

    /// Takes δ11, δ22 and δ33 less their mean, in ppm. Gives the same as experiment would have them, and their errors.
    pub(crate) fn calibrated(self, computed @ [first, middle, last]: [f64; 3]) -> [[f64; 3]; 2] {
        let around = |middle: f64, span: f64| [(span - middle) / 2.0, middle, (-span - middle) / 2.0];
        match self {
            Self::Amide(added) => {
                let (first, split) = (55.88 + 0.572 * (first - added), 0.253 * (middle - last));
                [[first, (split - first) / 2.0, (-split - first) / 2.0], [4.3, 5.6, 5.0]]
            }
            Self::Alpha => [around(-0.36, 15.91 + 0.469 * (first - last)), [2.0, 0.8, 2.0]],
            Self::Carbonyl => [around(6.2 + 0.328 * middle, 151.4), [4.3, 7.4, 7.0]],
            Self::Other => {
                let size = computed.iter().map(|own| own * own).sum::<f64>().sqrt();
                [computed, [UNCALIBRATED_ERROR * size; 3]]
            }
        }
    }
}
