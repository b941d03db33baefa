//! What a shift model takes from a shielding model: its encoder, and nothing else.

use nmr_predict::TensorModel;
use nmr_shielding::ShieldingModel;
use nmr_shift::ShiftModel;

use crate::task::Weights;

/// The parent's three convolutions and embedding tables, under their names in the shared encoder and in each branch.
///
/// The shift model's vocabularies start with the parent's categories, so these tables are the first rows of its own.
pub(super) fn encoder_weights(parent: &TensorModel) -> Weights {
    let copies = parent.weights().iter().filter_map(|(name, array)| {
        let shared = ShiftModel::shared_name(name.strip_prefix(ShieldingModel::ENCODER)?.strip_prefix('.')?);
        Some(ShiftModel::branch_names(&shared)?.into_iter().chain([shared]).map(|name| (name, array.clone())))
    });
    copies.flatten().collect()
}

/// Tells one parent from another, when a run is resumed.
pub(super) fn add_to_checksum(parent: &TensorModel, hasher: &mut crc32fast::Hasher) {
    parent.weights().values().flat_map(|array| &array.values).for_each(|value| hasher.update(&value.to_le_bytes()));
}
