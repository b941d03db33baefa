//! `nmr shift`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use nmr_compare::Report;
use nmr_predict::{Device, Error, Format, Input, Model, Note, Options, PerFrameFile, Prediction, Site};

use crate::job::{self, Predictor};
use crate::models::chosen_model;
use crate::sources::trial;
use crate::terminal::tell;

pub const EXAMPLES: &str = "Examples:
  nmr shift 1ubi.pdb -o shifts.csv
  nmr shift model.cif -o shifts.nef --report shifts.html
  nmr shift models/*.cif --out-dir shifts --format sparta
  nmr shift system.gro --trajectory run.xtc --frames ::10 --per-frame frames.npy
  nmr shift system.gro --trajectory long.xtc --model fast --atoms backbone";

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    job: job::Arguments,
    /// csv, tsv, json, nmr-star, nef, sparta, talos, shiftx2, or the HSQC peaks as sparky-n or sparky-c
    #[arg(long, value_name = "NAME")]
    format: Option<Format>,
    /// Add each shift less its random-coil value
    #[arg(long)]
    secondary: bool,
    /// Also write a page with the HSQC, the secondary shifts and the table
    #[arg(long, value_name = "OUT.html", conflicts_with = "out_dir")]
    report: Option<PathBuf>,
}

struct Shifts<'a> {
    arguments: &'a Arguments,
    model: Model,
    format: Format,
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    let format = arguments.format.or(arguments.job.output.as_deref().map(Format::of_path)).unwrap_or_default();
    let name = format.name();
    ensure!(
        !arguments.secondary || format.holds_secondary(),
        "{name} has no column for --secondary: write csv, json or sparta"
    );
    if let Some(atoms) = format.keeps() {
        tell(format_args!("{name} holds only {atoms}"));
    }
    let (sources, model) = (&arguments.job.sources, chosen_model(arguments.job.sources.model.as_deref(), device)?);
    if !matches!(format, Format::Csv | Format::Tsv)
        && let Some(trial) = sources.inputs()?.first().and_then(trial)
    {
        format.write(&model.predict(&trial, &sources.options())?, false, io::sink())?;
    }
    job::run(&arguments.job, Shifts { arguments, model, format })
}

impl Predictor for Shifts<'_> {
    type Prediction = Prediction;

    fn endings() -> Vec<&'static str> {
        let mut endings: Vec<_> = Format::endings().collect();
        endings.sort_unstable();
        endings.dedup();
        endings
    }

    fn ending(&self) -> &str {
        self.format.ending()
    }

    fn report_path(&self) -> Option<&Path> {
        self.arguments.report.as_deref()
    }

    fn report(&self, input: &Input, prediction: &Prediction) -> String {
        Report { structure: &input.structure.to_string(), prediction, measured: None, ranking: &[] }.to_html()
    }

    fn per_frame_file(path: &Path) -> Result<PerFrameFile, Error> {
        PerFrameFile::create(path)
    }

    fn run(
        &self,
        input: &Input,
        options: &Options,
        mut per_frame: Option<&mut PerFrameFile>,
        mut advance: impl FnMut(Option<usize>) -> Result<(), Error>,
    ) -> Result<Prediction, Error> {
        self.model.predict_frames(input.open()?, options, |frame| {
            per_frame.iter_mut().try_for_each(|file| file.write(frame))?;
            advance(frame.total)
        })
    }

    fn sites(prediction: &Prediction) -> Vec<&Site> {
        prediction.rows.iter().map(|row| &row.site).collect()
    }

    fn remarks(prediction: &Prediction) -> (Vec<String>, &[Note]) {
        (prediction.warnings(), &prediction.notes)
    }

    fn write(&self, prediction: &Prediction, output: impl Write) -> io::Result<()> {
        self.format.write(prediction, self.arguments.secondary, output)
    }
}
