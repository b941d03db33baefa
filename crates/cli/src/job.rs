//! What `nmr shift` and `nmr shielding` share: the way from files to tables.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nmr_export::PerFrameFile;
use nmr_predict::{Error, Head, Input, Options, Prediction, RowOf, Source, Trained};

use crate::advice::advised;
use crate::destinations::{Destinations, batch_name, replace};
use crate::sources::{STANDARD_STREAM, Sources};
use crate::terminal::{self, Progress};

pub const REPORT_ENDINGS: &[&str] = &[".html", ".htm"];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub sources: Sources,
    /// Write the table here, in the format that the name's ending asks for [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Write DIR/<name>.csv for each file
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "trajectory", "per_frame"])]
    out_dir: Option<PathBuf>,
    /// Also write each frame's values
    #[arg(long, value_name = "OUT.csv|OUT.npy")]
    per_frame: Option<PathBuf>,
}

/// A model and its output format, as a command runs them.
pub struct Predictor<'a, H: Head> {
    pub model: Trained<H>,
    /// The endings of the formats that the command can write, and that of a table in a batch, with their dots.
    pub endings: (Vec<&'static str>, &'static str),
    pub write: &'a Writer<H>,
    /// The options to predict with, what is done to each prediction before it is written, and the files that that reads.
    pub options: Options,
    pub finish: &'a Finish<H>,
    pub also_reads: Vec<PathBuf>,
    /// Where a report goes if one is wanted, and what makes its page.
    pub report: Option<(&'a Path, Page<H>)>,
}

type Writer<H> = dyn Fn(&Prediction<RowOf<H>>, &mut dyn Write) -> io::Result<()>;
type Finish<H> = dyn Fn(&mut Prediction<RowOf<H>>) -> Result<()>;
type Page<H> = fn(&str, &Prediction<RowOf<H>>) -> String;

/// What every file of one call shares.
struct Job<'a, H: Head> {
    arguments: &'a Arguments,
    predictor: Predictor<'a, H>,
    destinations: Destinations,
}

pub fn run<H: Head>(arguments: &Arguments, predictor: Predictor<H>) -> Result<()> {
    let inputs = arguments.sources.inputs()?;
    let has_destination = inputs.len() == 1 || arguments.out_dir.is_some();
    ensure!(has_destination, "several structures need --out-dir DIR, and a trajectory needs --trajectory before it");
    let destinations = Destinations::new(arguments.sources.paths().iter().chain(&predictor.also_reads));
    let mut job = Job { arguments, predictor, destinations };
    let Some(folder) = &arguments.out_dir else {
        let output = arguments.output.as_deref().filter(|&path| path != Path::new(STANDARD_STREAM));
        return job.predict(&inputs[0], output, &mut Progress::new("frames"));
    };
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let (mut progress, mut failures) = (Progress::new("files"), 0);
    for (done, input) in inputs.iter().enumerate() {
        progress.advance(done, Some(inputs.len()));
        let file = if let Source::Path(file) = &input.structure { file } else { Path::new(STANDARD_STREAM) };
        let output = folder.join(batch_name(file, job.predictor.endings.1));
        if let Err(error) = job.predict(input, Some(&output), &mut progress) {
            progress.tell(format_args!("error: {error:#}"));
            failures += 1;
        }
    }
    ensure!(failures == 0, "{failures} of {} files gave no table", inputs.len());
    Ok(())
}

impl<H: Head> Job<'_, H> {
    fn predict(&mut self, input: &Input, output: Option<&Path>, progress: &mut Progress) -> Result<()> {
        let Self { arguments, predictor, destinations } = self;
        let outputs = [
            (output, &predictor.endings.0[..]),
            (arguments.per_frame.as_deref(), &[".csv", ".npy"]),
            (predictor.report.map(|report| report.0), REPORT_ENDINGS),
        ];
        for (path, endings) in outputs {
            path.map(|path| destinations.claim(path, endings, &input.structure)).transpose()?;
        }
        let mut per_frame =
            arguments.per_frame.as_deref().map(|path| PerFrameFile::create(path, H::FRAME_COLUMNS)).transpose()?;
        if per_frame.is_some() {
            terminal::catch_interrupts()?;
        }
        let mut frames = 0;
        let prediction = predictor.model.predict_frames(input, &predictor.options, |frame| {
            per_frame.iter_mut().try_for_each(|file| file.write(frame))?;
            frames += 1;
            if frames > 1 && arguments.out_dir.is_none() {
                progress.advance(frames, frame.total);
            }
            if terminal::interrupted() { Err(Error::Interrupted) } else { Ok(()) }
        });
        let mut prediction = prediction.map_err(advised(input, &predictor.options))?;
        (predictor.finish)(&mut prediction).with_context(|| input.structure.to_string())?;
        for warning in arguments.sources.remarks(&prediction) {
            progress.tell(format_args!("{}: {warning}", input.structure));
        }
        if let Some(path) = output {
            replace(path, |file| (predictor.write)(&prediction, file))?;
        }
        per_frame.map(|file| file.finish(&prediction.sites())).transpose()?;
        if let Some((path, page)) = predictor.report {
            replace(path, |file| file.write_all(page(&input.structure.to_string(), &prediction).as_bytes()))?;
        }
        // Last, since its reader may leave early.
        if output.is_none() {
            progress.clear();
            (predictor.write)(&prediction, &mut io::stdout().lock())?;
        }
        Ok(())
    }
}
