//! How much a flag widens an error bar.

use nmr_molecule::{Flag, Flags};

/// The factor for an atom with these flags. Each adds its own variance.
pub(crate) fn widening(flags: Flags) -> f64 {
    (1.0 + flags.iter().map(|flag| factor(flag).powi(2) - 1.0).sum::<f64>()).sqrt()
}

/// What damaged validation structures need beyond the network's own widening, which `benches/damage.py` measures for
/// gaps, rebuilt atoms, clashes, strain and ligands. The other factors are judgements.
fn factor(flag: Flag) -> f64 {
    match flag {
        Flag::Gap => 1.3,
        Flag::Rebuilt | Flag::Clash | Flag::Distorted => 1.1,
        Flag::Ligand | Flag::Metal => 1.1,
        Flag::NucleicAcid | Flag::Modified | Flag::LowPlddt => 1.2,
        Flag::UntrainedState => 1.5,
        // The first has a variance of its own, and the assembly of the second may not be the sample's.
        Flag::Paramagnetic | Flag::Interface | Flag::Unconverged => 1.0,
    }
}
