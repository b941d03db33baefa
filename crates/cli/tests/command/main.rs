//! The command as users run it.

mod blocks;
mod compare;
mod desk;
mod ensembles;
mod lists;
mod outputs;
mod shielding;
mod shift;
mod stored;
mod structures;
