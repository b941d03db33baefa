//! What `nmr shift` and `nmr shielding` share: their arguments, and the way from files to tables.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nmr_checkpoint::Replacement;
use nmr_predict::{AtomSelection, Device, Error, FrameRange, Input, Note, Options, PerFrameFile, Source, Weights};

use crate::destinations::{Destinations, batch_name};
use crate::terminal::{self, Progress};

const STANDARD_STREAM: &str = "-";

#[derive(clap::Args)]
pub struct Arguments {
    /// PDB, mmCIF or GRO, plain or gzipped, or - for standard input; with --trajectory also PSF or prmtop
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the table here [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write DIR/<name>.csv for each file
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "trajectory", "per_frame"])]
    out_dir: Option<PathBuf>,
    /// A checkpoint, or one inside this program: default, or for shifts also fast
    #[arg(long, value_name = "NAME|CHECKPOINT")]
    model: Option<PathBuf>,
    /// Predict only these atoms: backbone, or names such as H,N or CA,HB* [default: all]
    #[arg(long, value_name = "NAME,...")]
    atoms: Option<AtomSelection>,
    /// Print only these chains; their partners still count
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    chain: Vec<String>,
    /// Drop every chain but those of --chain; without --chain, predict each chain alone
    #[arg(long)]
    isolate: bool,
    /// Decides the protonation that neither the file's hydrogens nor its residue names give
    #[arg(long, default_value_t = Options::default().ph)]
    ph: f64,
    /// XTC, TRR, DCD, Amber NetCDF, or multi-model PDB, mmCIF or GRO files, read one after another
    #[arg(long, num_args = 1.., value_name = "FILE")]
    trajectory: Vec<PathBuf>,
    /// The frames or models to use, as a Python slice: from 0, and without STOP [default: all]
    #[arg(long, value_name = "START:STOP:STEP", allow_hyphen_values = true)]
    frames: Option<FrameRange>,
    /// One weight a line, for each frame that is used
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Also write each frame's values
    #[arg(long, value_name = "OUT.csv|OUT.npy")]
    per_frame: Option<PathBuf>,
}

/// A model, as a command runs it.
pub trait Predictor: Sized {
    type Prediction;

    /// The checkpoint at `path`, or the shipped one that it names, or else the default.
    fn load(path: Option<&Path>, device: &Device) -> Result<Self, Error>;
    fn per_frame_file(path: &Path) -> Result<PerFrameFile, Error>;
    /// Appends each frame to `per_frame`, and then calls `advance` with the number of all frames, if that is known.
    fn run(
        &self,
        input: &Input,
        options: &Options,
        per_frame: Option<&mut PerFrameFile>,
        advance: impl FnMut(Option<usize>) -> Result<(), Error>,
    ) -> Result<Self::Prediction, Error>;
    fn remarks(prediction: &Self::Prediction) -> (Vec<String>, &[Note]);
    /// `path` is where `output` goes, unless that is standard output.
    fn write(prediction: &Self::Prediction, path: Option<&Path>, output: impl Write) -> io::Result<()>;
}

/// The name that `--model` gives in lower case, unless there is a file of that name.
pub fn shipped_name(path: Option<&Path>) -> Option<String> {
    path.map_or(Some("default".into()), |path| path.to_str().filter(|_| !path.is_file()).map(str::to_lowercase))
}

/// What every file of one call shares.
struct Job<'a, P> {
    arguments: &'a Arguments,
    model: P,
    weights: Option<Weights>,
    destinations: Destinations,
}

pub fn run<P: Predictor>(arguments: &Arguments, device: &Device) -> Result<()> {
    ensure!(
        arguments.files.len() == 1 || arguments.out_dir.is_some(),
        "several structures need --out-dir DIR, and a trajectory needs --trajectory before it"
    );
    let inputs = arguments.files.iter().chain(&arguments.trajectory).chain(&arguments.model).chain(&arguments.weights);
    let mut job = Job {
        arguments,
        model: P::load(arguments.model.as_deref(), device)?,
        weights: arguments.weights.as_deref().map(Weights::read).transpose()?,
        destinations: Destinations::new(inputs),
    };
    let Some(folder) = &arguments.out_dir else {
        let output = arguments.output.as_deref().filter(|&path| path != Path::new(STANDARD_STREAM));
        return job.predict(&arguments.files[0], output, &mut Progress::new("frames"));
    };
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let (mut progress, mut failures) = (Progress::new("files"), 0);
    for (done, file) in arguments.files.iter().enumerate() {
        progress.advance(done, Some(arguments.files.len()));
        if let Err(error) = job.predict(file, Some(&folder.join(batch_name(file))), &mut progress) {
            progress.tell(format_args!("error: {error:#}"));
            failures += 1;
        }
    }
    ensure!(failures == 0, "{failures} of {} files gave no table", arguments.files.len());
    Ok(())
}

impl<P: Predictor> Job<'_, P> {
    fn predict(&mut self, file: &Path, output: Option<&Path>, progress: &mut Progress) -> Result<()> {
        let arguments = self.arguments;
        for path in output.into_iter().chain(arguments.per_frame.as_deref()) {
            self.destinations.claim(path, file)?;
        }
        let name = |path: &Path| path.display().to_string();
        // A folder that cannot be written to is better found before hours of work than after.
        output
            .filter(|path| !path.exists() || path.is_file() || path.is_dir())
            .map(|path| Replacement::new(path).with_context(|| name(path)))
            .transpose()?;
        let mut per_frame = arguments.per_frame.as_deref().map(P::per_frame_file).transpose()?;
        if per_frame.is_some() {
            terminal::catch_interrupts()?;
        }
        let input = Input {
            structure: if file == Path::new(STANDARD_STREAM) { Source::Stdin } else { Source::Path(file.into()) },
            trajectories: arguments.trajectory.clone(),
            frames: arguments.frames.unwrap_or_default(),
            weights: self.weights.clone(),
        };
        let options = Options {
            ph: arguments.ph,
            chains: arguments.chain.iter().map(|id| id.trim().into()).collect(),
            isolate: arguments.isolate,
            atoms: arguments.atoms.clone().unwrap_or_default(),
        };
        let mut frames = 0;
        let prediction = self.model.run(&input, &options, per_frame.as_mut(), |total| {
            frames += 1;
            if frames > 1 && arguments.out_dir.is_none() {
                progress.advance(frames, total);
            }
            if terminal::interrupted() { Err(Error::Interrupted) } else { Ok(()) }
        })?;
        let (warnings, notes) = P::remarks(&prediction);
        let averaged = (frames > 1).then(|| format!("averaged {frames} frames"));
        let touching = notes.iter().any(|note| matches!(note, Note::ChainsTouch(_))) && !arguments.isolate;
        let hint = touching.then(|| "--isolate predicts chains without their partners".into());
        for warning in warnings.into_iter().chain(hint).chain(averaged) {
            progress.tell(format_args!("{}: {warning}", input.structure));
        }
        per_frame.map(PerFrameFile::finish).transpose()?;
        let Some(path) = output else {
            progress.clear();
            return Ok(P::write(&prediction, None, io::stdout().lock())?);
        };
        let write = |mut file: Replacement| P::write(&prediction, output, &mut file).and_then(|()| file.commit());
        Replacement::new(path).and_then(write).with_context(|| name(path))
    }
}
