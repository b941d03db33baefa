//! The arguments that say what to predict, and with which model.

use std::path::{Path, PathBuf};

use anyhow::Result;
use nmr_predict::{
    AnyRow, AtomSelection, Flag, FrameRange, Input, InputFiles, Note, Options, Prediction, ResidueSelection, Sample,
    Source, Weights,
};

use crate::conditions::Conditions;

pub const STANDARD_STREAM: &str = "-";

#[derive(clap::Args)]
pub struct Sources {
    /// PDB, mmCIF or GRO, plain or compressed, or - for standard input; with --trajectory also PSF or prmtop
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A checkpoint, or one inside this program: default, or for shifts also fast or md
    #[arg(long, value_name = "NAME|CHECKPOINT")]
    pub model: Option<PathBuf>,
    /// What MOPAC, AIMNet2 or a language model computed, for a checkpoint that reads it; once for each file
    #[arg(long, value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Predict only these atoms: backbone, methyl, ilv, aromatic, or names such as H,N or CA,HB* [default: all]
    #[arg(long, value_name = "NAME,...")]
    atoms: Option<AtomSelection>,
    /// Predict only these residues, by number and type, such as 10-20,35,B:40-50,GLY [default: all]
    #[arg(long, value_name = "RANGE,...", allow_hyphen_values = true)]
    residues: Option<ResidueSelection>,
    /// Use only these chains' results; their partners still count
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    chain: Vec<String>,
    /// Drop every chain but those of --chain; without --chain, predict each chain alone
    #[arg(long)]
    isolate: bool,
    /// Build this assembly of the PDB or mmCIF header
    #[arg(long, value_name = "N", conflicts_with = "trajectory")]
    assembly: Option<String>,
    /// Predict the bare protein, as if the file had no ligands, metals or nucleic acids
    #[arg(long)]
    without_ligands: bool,
    /// Take iron, copper and other doubtful metals as paramagnetic
    #[arg(long, conflicts_with = "without_ligands")]
    paramagnetic: bool,
    #[command(flatten)]
    pub conditions: Conditions,
    /// XTC, TRR, DCD, Amber NetCDF, or multi-model PDB, mmCIF or GRO files, read one after another
    #[arg(long, num_args = 1.., value_name = "FILE")]
    trajectory: Vec<PathBuf>,
    /// Take each trajectory as a run of its own; --frames then counts from the start of each
    #[arg(long)]
    replicas: bool,
    /// The frames or models to use, as a Python slice: from 0, and without STOP [default: all]
    #[arg(long, value_name = "START:STOP:STEP", allow_hyphen_values = true)]
    frames: Option<FrameRange>,
    /// A weight for each frame that is used: one a line, or a table
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
}

impl Sources {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<PathBuf> {
        let others = self.model.iter().chain(&self.weights).chain(&self.inputs).cloned();
        expand(&self.files).into_iter().chain(expand(&self.trajectory)).chain(others).collect()
    }

    /// One for each structure.
    pub fn inputs(&self) -> Result<Vec<Input>> {
        let common = self.common()?;
        Ok(expand(&self.files).iter().map(|file| Input { structure: source(file), ..common.clone() }).collect())
    }

    /// What all inputs share.
    pub fn common(&self) -> Result<Input> {
        let weights = self.weights.as_deref().map(Weights::read).transpose()?;
        let (extras, trajectories) = (InputFiles::read(&self.inputs)?, expand(&self.trajectory));
        Ok(Input {
            assembly: self.assembly.clone(),
            trajectories,
            replicas: self.replicas,
            frames: self.frames.unwrap_or_default(),
            start: None,
            weights,
            extras,
            structure: Source::Stdin,
        })
    }

    /// Whether an option was given that means nothing for a disordered chain.
    pub fn needs_structure(&self) -> bool {
        let has_files = !self.trajectory.is_empty() || !self.inputs.is_empty() || self.weights.is_some();
        has_files
            || self.model.is_some()
            || self.frames.is_some()
            || self.assembly.is_some()
            || self.paramagnetic
            || self.replicas
    }

    pub fn options(&self) -> Options {
        let sample = Sample { paramagnetic: self.paramagnetic, ..self.conditions.sample() };
        let (chains, isolate) = (self.chain.iter().map(|id| id.trim().into()).collect(), self.isolate);
        let (atoms, without_ligands) = (self.atoms.clone().unwrap_or_default(), self.without_ligands);
        Options {
            sample,
            chains,
            isolate,
            without_ligands,
            atoms,
            residues: self.residues.clone().unwrap_or_default(),
            chosen: None,
        }
    }

    /// A prediction's warnings, and the options that answer them.
    pub fn remarks(&self, prediction: &Prediction<impl AnyRow>) -> Vec<String> {
        let hint = |note: &Note| match note {
            Note::ChainsTouch(_) if !self.isolate => Some("--isolate predicts chains without their partners"),
            Note::Counted(_) => Some("--without-ligands leaves those groups out, if the sample lacks them"),
            Note::Diamagnetic(_) => Some("if it is not, as Fe(III) and Cu(II) are not, give --paramagnetic"),
            _ => None,
        };
        let is_buried = prediction.rows.iter().any(|row| row.site_and_flags().1.contains(Flag::Interface));
        let hints =
            prediction.notes.iter().filter_map(hint).chain(is_buried.then_some("--assembly 1 builds that assembly"));
        let (mut hints, frames) = (Vec::from_iter(hints.map(String::from)), prediction.frames);
        hints.dedup();
        hints.extend((frames > 1).then(|| {
            format!(
                "averaged {frames} frames, which are worth about {:.0} independent ones",
                prediction.effective_frames()
            )
        }));
        [prediction.warnings(), hints].concat()
    }
}

/// The paths, with each pattern such as `*.pdb` replaced by its files, since the shells of Windows leave that undone.
pub fn expand(paths: &[PathBuf]) -> Vec<PathBuf> {
    let matches = |path: &PathBuf| {
        let pattern = path.to_str().filter(|text| text.contains(['*', '?']) && !path.exists())?;
        // Brackets are no wildcards on Windows, and are common in its folders' names.
        let options = glob::MatchOptions { case_sensitive: !cfg!(windows), ..glob::MatchOptions::new() };
        let found: Vec<_> =
            glob::glob_with(&pattern.replace('[', "[[]"), options).ok()?.collect::<Result<_, _>>().ok()?;
        (!found.is_empty()).then_some(found)
    };
    paths.iter().flat_map(|path| matches(path).unwrap_or_else(|| vec![path.clone()])).collect()
}

/// Whether a structure can be read a second time. Standard input and a pipe cannot.
pub fn is_rereadable(input: &Input) -> bool {
    matches!(&input.structure, Source::Path(path) if path.is_file() || !path.exists())
}

pub fn source(file: &Path) -> Source {
    if file == Path::new(STANDARD_STREAM) { Source::Stdin } else { Source::Path(file.into()) }
}

/// The first frame of a trajectory, on which a mistake shows before hours of work and not after.
pub fn trial(input: &Input) -> Option<Input> {
    let frames = FrameRange { stop: Some(input.frames.start.saturating_add(1)), ..input.frames };
    let repeatable = !input.trajectories.is_empty() && is_rereadable(input);
    repeatable.then(|| Input { frames, replicas: false, weights: None, ..input.clone() })
}
