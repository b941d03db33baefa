//! `nmr features`.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use nmr_extras::Mopac;
use nmr_predict::{Conformer, FrameRange, Input, InputFiles, Options};
use nmr_train::Corpus;
use rayon::prelude::*;

use crate::conditions::Conditions;
use crate::destinations::{Destinations, replace};
use crate::sources::{expand, source};
use crate::terminal::{self, Progress, tell};

pub const EXAMPLES: &str = "Examples:
  nmr features 1ubi.pdb -o features.safetensors
  nmr features 1ubi.pdb --mopac -o mopac.safetensors
  nmr features --data manifest.csv --mopac --out-dir mopac";

#[derive(clap::Args)]
pub struct Arguments {
    /// A structure, as for `nmr shift`
    #[arg(value_name = "FILE", required_unless_present = "data", conflicts_with = "data", requires = "output")]
    file: Option<PathBuf>,
    /// The safetensors file to write
    #[arg(short, long, value_name = "OUT", conflicts_with = "data")]
    output: Option<PathBuf>,
    /// Run MOPAC, and write its inputs instead of the features
    #[arg(long)]
    mopac: bool,
    /// The program to run
    #[arg(long, value_name = "PATH", default_value = "mopac", requires = "mopac")]
    mopac_path: PathBuf,
    #[command(flatten)]
    conditions: Conditions,
    /// Build this assembly of the PDB or mmCIF header
    #[arg(long, value_name = "N", conflicts_with_all = ["data", "trajectory"])]
    assembly: Option<String>,
    /// The chains that --isolate keeps
    #[arg(long, value_name = "ID,...", value_delimiter = ',', requires = "isolate")]
    chain: Vec<String>,
    /// Drop every chain but those of --chain
    #[arg(long, requires = "chain", conflicts_with = "data")]
    isolate: bool,
    /// Take the frame from these files
    #[arg(long, num_args = 1.., value_name = "FILE", conflicts_with = "data")]
    trajectory: Vec<PathBuf>,
    /// The frame or model to use, such as 4:5 [default: the first]
    #[arg(long, value_name = "START:STOP", conflicts_with = "data")]
    frames: Option<FrameRange>,
    /// Prepare each entry of a manifest as training does
    #[arg(long, value_name = "MANIFEST", requires = "out_dir", conflicts_with = Conditions::GROUP)]
    data: Option<PathBuf>,
    /// Write DIR/ENTRY.safetensors for each entry; MOPAC's files that still fit are kept
    #[arg(long, value_name = "DIR", requires = "data")]
    out_dir: Option<PathBuf>,
    /// The manifest is one of tensors
    #[arg(long, requires = "data")]
    shielding: bool,
    /// The folder that the paths of structures start from [default: the manifest's]
    #[arg(long, value_name = "DIR", requires = "shielding")]
    structures: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    // Ctrl-C then ends MOPAC alone, and its files are removed.
    terminal::catch_interrupts()?;
    if let Some((file, output)) = arguments.file.as_ref().zip(arguments.output.as_ref()) {
        of_structure(arguments, file, output)?;
    }
    arguments.data.iter().zip(&arguments.out_dir).try_for_each(|(data, folder)| of_manifest(arguments, data, folder))
}

fn of_structure(arguments: &Arguments, file: &PathBuf, output: &Path) -> Result<()> {
    let Arguments { conditions, assembly, chain, isolate, trajectory, frames, .. } = arguments;
    let (whole, trajectory) = (Input::structure(source(file)), expand(trajectory));
    let input = Input {
        trajectories: trajectory.clone(),
        assembly: assembly.clone(),
        frames: frames.unwrap_or_default(),
        ..whole
    };
    Destinations::new(trajectory.iter().chain([file])).claim(output, &[".safetensors"], &input.structure)?;
    let options =
        Options { sample: conditions.sample(), chains: chain.clone(), isolate: *isolate, ..Options::default() };
    let (conformer, notes, more) = input.open()?.conformer(&options)?;
    let first = input.frames.start;
    let more = more.then(|| format!("used only frame {first}; choose the same with --frames {first}:{}", first + 1));
    for line in notes.iter().map(ToString::to_string).chain(more) {
        tell(format_args!("{}: {line}", input.structure));
    }
    write(arguments, &conformer, output)
}

fn of_manifest(arguments: &Arguments, data: &Path, folder: &Path) -> Result<()> {
    let structures = arguments.structures.as_deref();
    let corpus = if arguments.shielding { Corpus::read_shielding(data, structures) } else { Corpus::read(data) }?;
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let (entries, progress) = (corpus.conformers(folder), Mutex::new((Progress::new("entries"), 0)));
    let total = entries.len();
    let fails = |entry: Result<(PathBuf, Conformer), _>| {
        let result = entry.map_err(anyhow::Error::from).and_then(|(path, conformer)| {
            let kept =
                arguments.mopac && InputFiles::read(&[&path]).is_ok_and(|old| old.fit(Mopac::producer(), &conformer));
            if kept { Ok(()) } else { write(arguments, &conformer, &path) }
        });
        if let Ok((progress, done)) = progress.lock().as_deref_mut() {
            *done += 1;
            progress.advance(*done, Some(total));
            result.as_ref().err().inspect(|error| progress.tell(format_args!("error: {error:#}")));
        }
        usize::from(result.is_err())
    };
    let failures: usize = entries.map(fails).take_any_while(|_| !terminal::interrupted()).sum();
    ensure!(!terminal::interrupted(), "stopped, and the same command resumes");
    ensure!(failures == 0, "{failures} of {total} entries gave no file");
    Ok(())
}

fn write(arguments: &Arguments, conformer: &Conformer, path: &Path) -> Result<()> {
    let bytes = match arguments.mopac {
        true => Mopac { program: arguments.mopac_path.clone() }.inputs(conformer)?,
        false => conformer.features()?,
    };
    replace(path, |file| file.write_all(&bytes))
}
