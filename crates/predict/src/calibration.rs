//! Brings computed anisotropies to the scale of experiment.
//!
//! The three numbers of each backbone atom are least-squares fits to the tensors that were measured in crystalline GB1.
//! `benches/calibration.py` makes them, and their errors with each residue left out of its own fit.

use nmr_molecule::Topology;

/// How the level of theory that was calibrated starts, in a file of labels.
pub const CALIBRATED_THEORY: &str = "GIAO PBE/pcSseg-1";
/// The error of a principal value that has no calibration, as a share of the norm of the tensor's traceless part.
const UNCALIBRATED_ERROR: f64 = 0.12;

/// The kinds of atoms that have a calibration of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The nitrogen of a peptide's N–H.
    Amide,
    Alpha,
    /// The carbon of a peptide's C=O.
    Carbonyl,
    Other,
}

impl Kind {
    pub(crate) fn of(topology: &Topology, atom: usize) -> Self {
        let own = &topology.atoms()[atom];
        let has = |name| topology.find(own.residue, name).is_some();
        match own.name.as_str() {
            "N" if has("H") => Self::Amide,
            "CA" => Self::Alpha,
            "C" if !has("OXT") => Self::Carbonyl,
            _ => Self::Other,
        }
    }

    /// For the angle β: the atom at the other end of the bond, and the index of the principal axis that lies near it.
    pub(crate) fn bond(self) -> Option<(&'static str, usize)> {
        match self {
            Self::Amide => Some(("H", 0)),
            Self::Carbonyl => Some(("O", 1)),
            Self::Alpha | Self::Other => None,
        }
    }

    /// Takes δ11, δ22 and δ33 less their mean, in ppm. Gives the same as experiment would have them, and their errors.
    pub(crate) fn calibrated(self, computed @ [first, middle, last]: [f64; 3]) -> [[f64; 3]; 2] {
        let around = |middle: f64, span: f64| [(span - middle) / 2.0, middle, (-span - middle) / 2.0];
        match self {
            Self::Amide => {
                let (first, split) = (81.4 + 0.33 * first, 1.0 * (middle - last));
                [[first, (split - first) / 2.0, (-split - first) / 2.0], [4.5, 9.0, 9.0]]
            }
            Self::Alpha => [around(-0.4, 20.0 + 0.37 * (first - last)), [1.9, 0.8, 2.1]],
            Self::Carbonyl => [around(5.8 + 0.39 * middle, 151.4), [4.3, 7.2, 7.2]],
            Self::Other => {
                let size = computed.iter().map(|own| own * own).sum::<f64>().sqrt();
                [computed, [UNCALIBRATED_ERROR * size; 3]]
            }
        }
    }
}
