//! Checks of the project itself: `cargo xtask layers`.

mod layers;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("layers") => layers::check(),
        _ => bail!("usage: cargo xtask layers"),
    }
}
