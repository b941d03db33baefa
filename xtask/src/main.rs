//! Checks of the project itself: `cargo xtask layers` and `cargo xtask verify-params`.

mod layers;
mod presets;
mod verify_params;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("layers") => layers::check(),
        Some("verify-params") => verify_params::check(),
        _ => bail!("usage: cargo xtask layers|verify-params"),
    }
}
