//! `nmr reweight`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nmr_compare::{LeftOutError, Reweighter, Reweighting, ShiftList};
use nmr_export::{FrameArray, SavedTable};
use nmr_predict::{Device, Error, Input, Model, Options, Source};

use crate::advice::advised;
use crate::destinations::{Destinations, replace};
use crate::measured::Measured;
use crate::models::chosen_model;
use crate::sources::{STANDARD_STREAM, Sources, trial};
use crate::terminal::{Progress, printable, tell};

pub const EXAMPLES: &str = "Examples:
  nmr reweight system.gro --trajectory run.xtc --shifts shifts.csv -o weights.csv
  nmr reweight table.csv --per-frame frames.npy --shifts shifts.csv --weights prior.csv -o weights.csv
  nmr shift system.gro --trajectory run.xtc --weights weights.csv";
/// The options that say what to predict, which a saved prediction has settled.
const SETTLED: [&str; 10] = [
    "trajectory",
    "model",
    "inputs",
    "frames",
    "assembly",
    "isolate",
    "without_ligands",
    "paramagnetic",
    "replicas",
    "Conditions",
];

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.help("A topology or an ensemble, as for `nmr shift`; with --per-frame, its table")))]
#[command(mut_arg("weights", |weights| weights.help("The prior: a weight for each frame that is used [default: all alike]")))]
pub struct Arguments {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    measured: Measured,
    /// Take the frames' shifts from what `nmr shift --per-frame` wrote, and predict nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = SETTLED)]
    per_frame: Option<PathBuf>,
    /// The confidence in the prior: a higher value moves the weights less [default: by cross-validation]
    #[arg(long, allow_negative_numbers = true)]
    theta: Option<f64>,
    /// Write the columns frame and weight here [default: standard output, and the summary to standard error]
    #[arg(short, long, value_name = "OUT.csv")]
    output: Option<PathBuf>,
    /// Also write the two tables that BME reads, as PREFIX_exp.dat and PREFIX_calc.dat
    #[arg(long, value_name = "PREFIX")]
    bme: Option<String>,
    /// Write the summary as JSON
    #[arg(long, requires = "output")]
    json: bool,
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    let Arguments { sources, measured, per_frame, theta, output, bme, json } = arguments;
    let [input] = &sources.inputs()?[..] else {
        bail!("give one topology or table, and a trajectory after --trajectory")
    };
    let output = output.as_deref().filter(|&path| path != Path::new(STANDARD_STREAM));
    let tables = bme.as_ref().map(|prefix| ["exp", "calc"].map(|own| PathBuf::from(format!("{prefix}_{own}.dat"))));
    let mut destinations = Destinations::new(sources.paths().iter().chain([&measured.shifts]).chain(per_frame));
    let mut outputs = output.into_iter().chain(tables.iter().flatten().map(PathBuf::as_path));
    outputs.try_for_each(|path| destinations.claim(path, &[".csv"], &input.structure))?;
    Reweighter::check_theta(*theta)?;

    let (list, options) = measured.read(sources)?;
    let reweighter = match per_frame {
        Some(frames) => saved(input, frames, &list, &options)?,
        None => predicted(sources, input, &chosen_model(sources.model.as_deref(), device)?, &list, &options)?,
    };
    let result = reweighter.finish(input.weights.as_ref(), *theta)?;
    if let Some([measured, calculated]) = &tables {
        replace(measured, |file| result.write_measured(file))?;
        replace(calculated, |file| result.write_calculated(file))?;
    }
    let text = if *json { serde_json::to_string_pretty(&result)? } else { printable(summary(&result)) };
    match output {
        Some(path) => {
            replace(path, |file| result.write_weights(file)).and_then(|()| Ok(writeln!(io::stdout(), "{text}")?))
        }
        None => Ok(result.write_weights(io::stdout().lock()).map(|()| tell(text))?),
    }
}

fn saved(input: &Input, frames: &Path, list: &ShiftList, options: &Options) -> Result<Reweighter> {
    let Source::Path(path) = &input.structure else { bail!("--per-frame needs its table as a file") };
    let table = SavedTable::read(path, options.sample)?;
    let (mut selected, mut kept) = (table.prediction.clone(), Vec::new());
    selected.rows.retain(|row| {
        kept.push(options.selects(&table.prediction.sequence[row.residue], &row.site.atom));
        kept[kept.len() - 1]
    });
    let (mut reweighter, mut values) = (Reweighter::new(&selected, list)?, Vec::new());
    table.frames(frames, |number, shifts| {
        values.clear();
        values.extend(shifts.iter().zip(&kept).filter(|own| *own.1).map(|own| own.0));
        reweighter.push(number, &values);
    })?;
    Ok(reweighter)
}

fn predicted(
    sources: &Sources,
    input: &Input,
    model: &Model,
    list: &ShiftList,
    options: &Options,
) -> Result<Reweighter> {
    if let Some(trial) = trial(input) {
        Reweighter::new(&model.predict(&trial, options).map_err(advised(&trial, options))?, list)?;
    }
    let folder = std::env::temp_dir();
    let store = tempfile::tempfile_in(&folder).with_context(|| folder.display().to_string())?;
    let (mut array, mut numbers, mut progress) = (FrameArray::new(store, 1), Vec::new(), Progress::new("frames"));
    let prediction = model.predict_frames(input, options, |frame| {
        numbers.push(frame.index);
        progress.advance(numbers.len(), frame.total);
        array.push(frame.sites, frame.values.iter().copied()).map_err(|cause| Error::Io { path: folder.clone(), cause })
    });
    let prediction = prediction.map_err(advised(input, options))?;
    progress.clear();
    ensure!(numbers.len() > 1, "{} has one frame: give a trajectory after --trajectory", input.structure);
    sources.remarks(&prediction).iter().for_each(|warning| tell(format_args!("{}: {warning}", input.structure)));
    let (mut reweighter, mut numbers) = (Reweighter::new(&prediction, list)?, numbers.into_iter());
    array.replay(&prediction.sites(), |shifts| {
        reweighter.push(numbers.next().unwrap_or_default(), shifts);
        Ok(())
    })?;
    Ok(reweighter)
}

fn summary(Reweighting { theta, effective_share, left_out, roles, remarks, weights, .. }: &Reweighting) -> String {
    let row = |name: &str, LeftOutError { count, before, after }: &LeftOutError| {
        format!("{name:10} {count:5} {before:8.3} {after:8.3}")
    };
    let mut lines = remarks.clone();
    lines.push(match theta {
        Some(theta) => format!("\ntheta {}", format!("{theta:.2e}").parse().unwrap_or(*theta)),
        None => {
            "\nno theta predicts the shifts that are left out clearly better than the prior, so the weights stay".into()
        }
    });
    lines.push(format!("effective share of the {} frames: {:.1}%\n", weights.len(), 100.0 * effective_share));
    lines.extend([
        "RMS error in ppm of residues that were left out of the fit".into(),
        "role       count   before    after".into(),
    ]);
    lines.extend(roles.iter().map(|(role, own)| row(role.name(), own)).chain([row("all, in σ", left_out)]));
    lines.join("\n")
}
