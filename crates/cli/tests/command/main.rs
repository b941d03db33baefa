//! The command as users run it.

mod desk;
mod shielding;
mod shift;
