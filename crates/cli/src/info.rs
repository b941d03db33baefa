//! `nmr info`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use nmr_shift::Encoders;

use crate::terminal::printable;

#[derive(clap::Args)]
pub struct Arguments {
    /// The checkpoint [default: the model inside this program]
    checkpoint: Option<PathBuf>,
    /// List only the entries that it was trained on, one a line
    #[arg(long)]
    entries: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let model = crate::load_model(arguments.checkpoint.as_deref())?;
    let (config, provenance) = (model.config(), model.provenance());
    let mut out = io::stdout().lock();
    if arguments.entries {
        return Ok(provenance.entries.iter().try_for_each(|entry| writeln!(out, "{}", printable(entry)))?);
    }
    let encoder = format!(
        "{} channels of each rank, radial width {}, {} neighbours within {} Å",
        config.channels, config.radial_width, config.graph.neighbours, config.graph.cutoff
    );
    let errors: Vec<_> =
        provenance.validation_mae.iter().map(|(role, mae)| format!("{} {mae:.3}", role.name())).collect();
    let lines = [
        ("shift model", arguments.checkpoint.as_ref().map_or("default".into(), |path| printable(path.display()))),
        ("parameters", model.parameters().to_string()),
        (
            "encoders",
            match config.encoders {
                Encoders::Off => "off".into(),
                Encoders::Shared => format!("one shared; {encoder}"),
                Encoders::Independent => format!("one each for H, C and N; {encoder}"),
            },
        ),
        ("readouts", format!("width {}, bypass width {}", config.readout_width, config.bypass_width)),
        ("atom types", model.atom_types().count().to_string()),
        (
            "trained on",
            format!(
                "{} shifts of {} entries, for {} steps",
                provenance.shifts,
                provenance.entries.len(),
                provenance.steps
            ),
        ),
        ("validation MAE", if errors.is_empty() { "not measured".into() } else { errors.join(", ") + " ppm" }),
    ];
    Ok(lines.iter().try_for_each(|(name, value)| writeln!(out, "{name:16}{value}"))?)
}
