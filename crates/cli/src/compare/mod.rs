//! `nmr compare`.

mod ensemble;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use nmr_compare::{
    Comparison, Contest, Models, References, Report, Restraint, ShiftList, Winner, annotated_pdb, coil_of_list,
    corrected_list, to_json, training_warning,
};
use nmr_export::Format;
use nmr_predict::{Device, Input, Model, Options, Prediction, Source};

use crate::advice::advised;
use crate::coil::{TYPED, sequences};
use crate::destinations::{Destinations, replace};
use crate::job::REPORT_ENDINGS;
use crate::layout::endings;
use crate::measured::{Lenders, Measured};
use crate::models::chosen_model;
use crate::sources::{Sources, is_rereadable, trial};
use crate::terminal::{Progress, tell};
use ensemble::Ensemble;

pub const EXAMPLES: &str = "Examples:
  nmr compare 1ubi.pdb --shifts bmr6457.str --report ubiquitin.html --corrected referenced.nef
  nmr compare models/*.cif --shifts assigned.nef --annotate best.pdb
  nmr compare --ensemble amber=a.gro,a.xtc --ensemble charmm=c.psf,c.dcd --shifts shifts.csv --json
  nmr compare model.pdb --shifts assigned.nef --model fast --json --forces forces.csv
  nmr compare --shifts disordered.str";
const FILES_HELP: &str =
    "Structures, as for `nmr shift`; with none, or a FASTA file, the list is held against a disordered chain";

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.required(false).help(FILES_HELP)))]
pub struct Arguments {
    #[command(flatten)]
    sources: Sources,
    /// A simulation to rank, with its own topology and perhaps weights=FILE; once for each
    #[arg(long, value_name = "NAME=TOPOLOGY,TRAJECTORY,...", conflicts_with_all = ["trajectory", "weights", "sequence"])]
    ensemble: Vec<Ensemble>,
    /// With no structure, the disordered chain's one-letter codes [default: the list's]
    #[arg(long, value_name = "SEQ", conflicts_with = "files")]
    sequence: Option<String>,
    #[command(flatten)]
    measured: Measured,
    #[command(flatten)]
    lenders: Lenders,
    /// Write JSON instead of the summary
    #[arg(long)]
    json: bool,
    /// Also write a page with the HSQC, the errors and every shift
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Also write the structure, with each residue's error in σ as its B-factor
    #[arg(long, value_name = "OUT.pdb")]
    annotate: Option<PathBuf>,
    /// Also write the force that the shifts put on each heavy atom of one structure; the default model is then fast
    #[arg(long, value_name = "OUT.csv", conflicts_with_all = ["ensemble", "reference", "sequence"])]
    forces: Option<PathBuf>,
    /// Also write the list re-referenced, in the format that the name's ending asks for
    #[arg(long, value_name = "OUT")]
    corrected: Option<PathBuf>,
    /// The format of --corrected, as for `nmr shift`
    #[arg(long, value_name = "NAME", requires = "corrected")]
    format: Option<Format>,
}

impl Arguments {
    /// Each structure or ensemble with its name.
    fn inputs(&self) -> Result<Vec<(String, Input)>> {
        let (files, common) = (self.sources.inputs()?, self.sources.common()?);
        ensure!(
            files.len() <= 1 || common.trajectories.is_empty(),
            "--trajectory takes one structure, as its topology; --ensemble names several"
        );
        let mut inputs: Vec<_> = files.into_iter().map(|input| (input.structure.to_string(), input)).collect();
        inputs.iter_mut().for_each(|own| own.1.replicas &= self.ensemble.is_empty());
        for own in &self.ensemble {
            ensure!(inputs.iter().all(|input| input.0 != own.name), "two ensembles are named {}", own.name);
            inputs.push((own.name.clone(), own.input(&common)?));
        }
        let can_annotate = self.annotate.is_none() || inputs.iter().all(|own| is_rereadable(&own.1));
        ensure!(can_annotate, "--annotate needs the structure as a file, not on standard input or a pipe");
        let is_one = matches!(&inputs[..], [(_, own)] if is_rereadable(own));
        ensure!(
            self.forces.is_none() || is_one,
            "--forces needs one structure, as a file and not on standard input or a pipe"
        );
        Ok(inputs)
    }

    fn claim_outputs(&self, first: &Source) -> Result<()> {
        let (paths, tables) = (self.sources.paths(), endings());
        let others =
            self.ensemble.iter().flat_map(Ensemble::paths).chain(self.lenders.paths()).chain([&self.measured.shifts]);
        let mut destinations = Destinations::new(paths.iter().chain(others));
        let outputs = [
            (&self.report, REPORT_ENDINGS),
            (&self.annotate, &[".pdb", ".ent"]),
            (&self.corrected, &tables),
            (&self.forces, &[".csv"]),
        ];
        outputs
            .iter()
            .try_for_each(|(path, endings)| path.iter().try_for_each(|path| destinations.claim(path, endings, first)))
    }
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    let (Arguments { sources, annotate, lenders, .. }, inputs) = (arguments, arguments.inputs()?);
    let first = inputs.first().map_or(Source::Path(TYPED.into()), |own| own.1.structure.clone());
    arguments.claim_outputs(&first)?;
    let (list, options) = arguments.measured.read(sources)?;
    let mut contest = Contest::new(&list);
    let sequences = if inputs.len() > 1 { None } else { sequences(arguments.sequence.as_deref(), &first)? };
    if inputs.is_empty() || sequences.is_some() {
        let needs_structure = annotate.is_some()
            || arguments.forces.is_some()
            || sources.needs_structure()
            || !lenders.reference.is_empty();
        ensure!(!needs_structure, "an option that was given needs a structure");
        let prediction = match sequences {
            Some(sequences) => Prediction::coil(&first.to_string(), &sequences, &options)?,
            None => coil_of_list(&list, &options)?,
        };
        prediction.warnings().iter().for_each(|warning| tell(format_args!("{first}: {warning}")));
        contest.enter("a disordered chain", prediction, &Models::default())?;
        return contest.finish()?.iter().try_for_each(|winner| write(arguments, &list, winner));
    }
    let model = match (&arguments.forces, &sources.model) {
        (Some(_), None) => Model::fast()?.on(device)?,
        (_, name) => chosen_model(name.as_deref(), device)?,
    };
    training_warning(&list, &model).into_iter().for_each(tell);
    let restraint =
        arguments.forces.as_ref().map(|_| Restraint::new(&model, &inputs[0].1, &list, &options)).transpose()?;
    let references = lenders.read(&model, &options)?;
    let mut judge = Judge { sources, options, model, references, list: &list, progress: Progress::new("frames") };
    let mut entered = Vec::new();
    for (name, input) in &inputs {
        match judge.enter(&mut contest, name, input) {
            Ok(()) => entered.push(input),
            Err(error) if inputs.len() == 1 => return Err(error),
            Err(error) => judge.progress.tell(format_args!("error: {error:#}")),
        }
    }
    judge.progress.clear();
    let failures = format!("{} of {} files could not be compared", inputs.len() - entered.len(), inputs.len());
    let winner = contest.finish()?.context(failures.clone())?;
    if let Some((path, restraint)) = arguments.forces.as_ref().zip(restraint) {
        let frames = winner.prediction.frames;
        ensure!(
            frames == 1,
            "{first}: --forces needs one frame, but {frames} are used; choose one, as with --frames 0:1"
        );
        let (_, forces) = restraint.evaluate(std::slice::from_ref(restraint.structure().1))?;
        replace(path, |file| restraint.write_forces(&forces[0], file))?;
    }
    if let Some(path) = annotate {
        let proteins = entered[winner.entry].open()?.prepared(&judge.options)?;
        let text = annotated_pdb(&proteins, &winner.prediction, &winner.comparison)?;
        replace(path, |file| file.write_all(text.as_bytes()))?;
    }
    write(arguments, &list, &winner)?;
    ensure!(entered.len() == inputs.len(), failures);
    Ok(())
}

/// Writes any report and corrected list, and then the summary.
fn write(arguments: &Arguments, list: &ShiftList, winner: &Winner) -> Result<()> {
    let Winner { name: structure, prediction, comparison, ranking, .. } = winner;
    if let Some(path) = &arguments.report {
        let page = Report { structure, prediction, measured: Some((&list.name, comparison)), ranking };
        replace(path, |file| file.write_all(page.to_html().as_bytes()))?;
    }
    if let Some(path) = &arguments.corrected {
        let (format, (table, lines)) =
            (arguments.format.unwrap_or(Format::of_path(path)), corrected_list(list, prediction, comparison)?);
        replace(path, |file| format.write(&table, false, file))?;
        lines.into_iter().chain(format.omission()).for_each(|line| tell(format_args!("{}: {line}", path.display())));
    }
    let text = match arguments.json {
        true => serde_json::to_string_pretty(&to_json(structure, prediction, comparison, ranking))?,
        false => summary::summary(structure, &list.name, prediction, comparison, ranking),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// What every structure of one call shares.
struct Judge<'a> {
    sources: &'a Sources,
    options: Options,
    model: Model,
    references: References,
    list: &'a ShiftList,
    progress: Progress,
}

impl Judge<'_> {
    /// Also gives the models of a structure's file.
    fn predict(&mut self, name: &str, input: &Input) -> Result<(Prediction, Models)> {
        let (options, mut models, mut frames) = (self.references.widened(&self.options), Models::default(), 0);
        let prediction = self.model.predict_frames(input, &options, |frame| {
            frames += 1;
            if frames > 1 {
                self.progress.advance(frames, frame.total);
            }
            if input.trajectories.is_empty() {
                models.push(frame);
            }
            Ok(())
        });
        let mut prediction = prediction.map_err(advised(input, &options))?;
        self.references.lend(&mut prediction, &self.options).context(name.to_owned())?;
        Ok((prediction, models))
    }

    fn enter(&mut self, contest: &mut Contest, name: &str, input: &Input) -> Result<()> {
        if let Some(trial) = trial(input) {
            Comparison::new(&self.predict(name, &trial)?.0, self.list).context(name.to_owned())?;
        }
        let (prediction, models) = self.predict(name, input)?;
        self.sources
            .remarks(&prediction)
            .iter()
            .for_each(|warning| self.progress.tell(format_args!("{name}: {warning}")));
        contest.enter(name, prediction, &models).context(name.to_owned())
    }
}
