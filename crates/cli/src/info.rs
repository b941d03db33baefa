//! `nmr info`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use nmr_inputs::{EncoderSettings, FittedInputs};
use nmr_predict::{Head, Manifest, Model, Provenance, TensorModel, TensorProvenance, Trained};
use nmr_shift::{Encoders, FrameSettings};
use nmr_train::Parent;

use crate::models::any_model;
use crate::terminal::printable;

pub const EXAMPLES: &str = "Examples:
  nmr info fast
  nmr info run/model.safetensors --entries";

#[derive(clap::Args)]
pub struct Arguments {
    /// The checkpoint of either model, or default, fast, md or shielding [default: default]
    checkpoint: Option<PathBuf>,
    /// Describe the shielding model inside this program
    #[arg(long, conflicts_with = "checkpoint")]
    shielding: bool,
    /// List only the entries that it was trained on, one a line
    #[arg(long)]
    entries: bool,
}

/// Named lines, and the training entries.
type Description = (Vec<(&'static str, String)>, Vec<String>);

pub fn run(arguments: &Arguments) -> Result<()> {
    let path = arguments.checkpoint.clone().unwrap_or(if arguments.shielding { "shielding" } else { "default" }.into());
    let (lines, entries) = match any_model(&path)? {
        Parent::Shift(model) => shift(path.display().to_string(), &model)?,
        Parent::Shielding(model) => shielding(path.display().to_string(), &model)?,
    };
    let mut out = io::stdout().lock();
    if arguments.entries {
        return Ok(entries.iter().try_for_each(|entry| writeln!(out, "{}", printable(entry)))?);
    }
    Ok(lines.iter().try_for_each(|(name, value)| writeln!(out, "{name:16}{}", printable(value)))?)
}

fn encoder(EncoderSettings { channels, radial_width, graph, .. }: &EncoderSettings) -> String {
    let (count, cutoff) = (graph.neighbours, graph.cutoff);
    format!("{channels} channels of each rank, radial width {radial_width}, {count} neighbours within {cutoff} Å")
}

fn frame_network(settings: &FrameSettings, readout_width: usize) -> String {
    let FrameSettings { atom_width, residue_width, layers, contact_width, .. } = settings;
    let widths =
        format!("atoms {atom_width}, residues {residue_width}, contacts {contact_width}, readouts {readout_width}");
    format!("{layers} layers; widths of {widths}")
}

fn reads(inputs: &FittedInputs) -> String {
    inputs.producers.iter().fold("the structure".into(), |text, producer| format!("{text}; {producer}"))
}

fn blocks(inputs: &FittedInputs) -> String {
    Vec::from_iter(inputs.blocks.iter().map(|block| format!("{} v{}", block.name, block.version))).join(", ")
}

/// Counts the weights that a checkpoint stores.
fn parameters<H: Head>(model: &Trained<H>) -> Result<String> {
    let stored: usize = model.weights()?.values().flat_map(|array| array.stored_rows()).map(|row| row.1.len()).sum();
    Ok(stored.to_string())
}

fn by_role(errors: impl Iterator<Item = (&'static str, f64)>, unit: &str) -> String {
    let errors: Vec<_> = errors.map(|(role, error)| format!("{role} {error:.3}")).collect();
    if errors.is_empty() { "not measured".into() } else { errors.join(", ") + unit }
}

fn shift(name: String, model: &Model) -> Result<Description> {
    let Manifest { config, fitted, provenance: trained @ Provenance { entries, steps, .. } } = model.manifest();
    let encoders = match config.encoders {
        Encoders::Off => "off".into(),
        Encoders::Shared => format!("one shared; {}", encoder(&config.encoder())),
        Encoders::Independent => format!("one each for H, C and N; {}", encoder(&config.encoder())),
    };
    let lines = vec![
        ("shift model", name),
        ("parameters", parameters(model)?),
        ("reads", reads(&fitted.inputs)),
        ("input blocks", blocks(&fitted.inputs)),
        (
            "corrections",
            fitted
                .corrections
                .map_or("none".into(), |own| format!("v{own}, for pH, temperature, deuteration and disorder")),
        ),
        ("members", config.members.to_string()),
        ("encoders", encoders),
        config.frames.as_ref().map_or_else(
            || ("readouts", format!("width {}, bypass width {}", config.readout_width, config.bypass_width)),
            |frames| ("frame network", frame_network(frames, config.readout_width)),
        ),
        ("atom types", fitted.measured_pairs.len().to_string()),
        ("trained on", format!("{} shifts of {} entries, for {steps} steps", trained.shifts, entries.len())),
        ("validation MAE", by_role(trained.validation_mae.iter().map(|(role, &mae)| (role.name(), mae)), " ppm")),
    ];
    Ok((lines, entries.clone()))
}

fn shielding(name: String, model: &TensorModel) -> Result<Description> {
    let Manifest { config, fitted, provenance: trained } = model.manifest();
    let TensorProvenance { entries, steps, validation, .. } = trained;
    let lines = vec![
        ("shielding model", name),
        ("parameters", parameters(model)?),
        ("reads", reads(&fitted.inputs)),
        ("input blocks", blocks(&fitted.inputs)),
        ("encoder", encoder(config)),
        ("atom types", fitted.targets.len().to_string()),
        ("theory", trained.theories.join("; ")),
        ("trained on", format!("{} tensors of {} entries, for {steps} steps", trained.tensors, entries.len())),
        ("validation MAE", by_role(validation.iter().map(|(role, errors)| (role.name(), errors.mae)), " ppm")),
        ("traceless error", by_role(validation.iter().map(|(role, errors)| (role.name(), errors.traceless)), "")),
    ];
    Ok((lines, entries.clone()))
}
