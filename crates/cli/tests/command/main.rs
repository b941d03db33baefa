//! The command as users run it.

mod compare;
mod desk;
mod shielding;
mod shift;
mod stored;
