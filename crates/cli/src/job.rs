//! What `nmr shift` and `nmr shielding` share: the way from files to tables.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nmr_predict::{Error, Input, Note, Options, PerFrameFile, Site, Source};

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
pub trait Predictor {
    type Prediction;

    /// The endings of the formats that it can write.
    fn endings() -> Vec<&'static str>;

    /// That of a table in a batch, with its dot.
    fn ending(&self) -> &str {
        ".csv"
    }

    /// Where [`Self::report`] goes, if it is wanted.
    fn report_path(&self) -> Option<&Path> {
        None
    }

    fn report(&self, _: &Input, _: &Self::Prediction) -> String {
        String::new()
    }

    fn per_frame_file(path: &Path) -> Result<PerFrameFile, Error>;
    /// Appends each frame to `per_frame`, and then calls `advance` with the number of all frames, if that is known.
    fn run(
        &self,
        input: &Input,
        options: &Options,
        per_frame: Option<&mut PerFrameFile>,
        advance: impl FnMut(Option<usize>) -> Result<(), Error>,
    ) -> Result<Self::Prediction, Error>;
    fn sites(prediction: &Self::Prediction) -> Vec<&Site>;
    fn remarks(prediction: &Self::Prediction) -> (Vec<String>, &[Note]);
    fn write(&self, prediction: &Self::Prediction, output: impl Write) -> io::Result<()>;
}

/// What every file of one call shares.
struct Job<'a, P> {
    arguments: &'a Arguments,
    predictor: P,
    destinations: Destinations,
}

pub fn run(arguments: &Arguments, predictor: impl Predictor) -> Result<()> {
    let inputs = arguments.sources.inputs()?;
    ensure!(
        inputs.len() == 1 || arguments.out_dir.is_some(),
        "several structures need --out-dir DIR, and a trajectory needs --trajectory before it"
    );
    let mut job = Job { arguments, predictor, destinations: Destinations::new(arguments.sources.paths()) };
    let Some(folder) = &arguments.out_dir else {
        let output = arguments.output.as_deref().filter(|&path| path != Path::new(STANDARD_STREAM));
        return job.predict(&inputs[0], output, &mut Progress::new("frames"));
    };
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let (mut progress, mut failures) = (Progress::new("files"), 0);
    for (done, input) in inputs.iter().enumerate() {
        progress.advance(done, Some(inputs.len()));
        let file = if let Source::Path(file) = &input.structure { file } else { Path::new(STANDARD_STREAM) };
        let output = folder.join(batch_name(file, job.predictor.ending()));
        if let Err(error) = job.predict(input, Some(&output), &mut progress) {
            progress.tell(format_args!("error: {error:#}"));
            failures += 1;
        }
    }
    ensure!(failures == 0, "{failures} of {} files gave no table", inputs.len());
    Ok(())
}

impl<P: Predictor> Job<'_, P> {
    fn predict(&mut self, input: &Input, output: Option<&Path>, progress: &mut Progress) -> Result<()> {
        let Self { arguments, predictor, destinations } = self;
        let outputs = [
            (output, &P::endings()[..]),
            (arguments.per_frame.as_deref(), &[".csv", ".npy"]),
            (predictor.report_path(), REPORT_ENDINGS),
        ];
        for (path, endings) in outputs {
            path.map(|path| destinations.claim(path, endings, &input.structure)).transpose()?;
        }
        let mut per_frame = arguments.per_frame.as_deref().map(P::per_frame_file).transpose()?;
        if per_frame.is_some() {
            terminal::catch_interrupts()?;
        }
        let mut frames = 0;
        let prediction = predictor.run(input, &arguments.sources.options(), per_frame.as_mut(), |total| {
            frames += 1;
            if frames > 1 && arguments.out_dir.is_none() {
                progress.advance(frames, total);
            }
            if terminal::interrupted() { Err(Error::Interrupted) } else { Ok(()) }
        })?;
        let (warnings, notes) = P::remarks(&prediction);
        for warning in warnings.into_iter().chain(arguments.sources.remarks(notes, frames)) {
            progress.tell(format_args!("{}: {warning}", input.structure));
        }
        if let Some(path) = output {
            replace(path, |file| predictor.write(&prediction, file))?;
        }
        per_frame.map(|file| file.finish(&P::sites(&prediction))).transpose()?;
        if let Some(path) = predictor.report_path() {
            replace(path, |file| file.write_all(predictor.report(input, &prediction).as_bytes()))?;
        }
        // Last, since its reader may leave early.
        if output.is_none() {
            progress.clear();
            predictor.write(&prediction, io::stdout().lock())?;
        }
        Ok(())
    }
}
