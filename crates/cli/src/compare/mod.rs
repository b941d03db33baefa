//! `nmr compare`.

mod summary;

use std::collections::HashMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use nmr_compare::{Comparison, Rank, Ranking, Report, ShiftList, annotated_pdb, coil_of_list, to_json};
use nmr_predict::{Device, FrameValues, Input, Model, Options, Ph, Prediction, Source};

use crate::advice::advised;
use crate::coil::{TYPED, sequences};
use crate::destinations::{Destinations, replace};
use crate::job::REPORT_ENDINGS;
use crate::models::chosen_model;
use crate::sources::{Sources, is_rereadable, trial};
use crate::terminal::{Progress, tell};

pub const EXAMPLES: &str = "Examples:
  nmr compare 1ubi.pdb --shifts bmr6457.str --report ubiquitin.html
  nmr compare models/*.cif --shifts assigned.nef --annotate best.pdb
  nmr compare system.gro --trajectory run.xtc --shifts shifts.csv --json
  nmr compare --shifts disordered.str";
const FILES_HELP: &str =
    "Structures, as for `nmr shift`; with none, or a FASTA file, the list is held against a disordered chain";

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.required(false).help(FILES_HELP)))]
pub struct Arguments {
    #[command(flatten)]
    sources: Sources,
    /// With no structure, the disordered chain's one-letter codes [default: the list's]
    #[arg(long, value_name = "SEQ", conflicts_with = "files")]
    sequence: Option<String>,
    /// The measured shifts: NMR-STAR, NEF, TALOS, Sparky or CSV
    #[arg(long, value_name = "LIST")]
    shifts: PathBuf,
    /// Use only this one of the file's lists, counted from 1 [default: for each chain, the first that has it]
    #[arg(long, value_name = "N")]
    list: Option<NonZeroUsize>,
    /// Write JSON instead of the summary
    #[arg(long)]
    json: bool,
    /// Also write a page with the HSQC, the errors and every shift
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Also write the structure, with each residue's error in σ as its B-factor
    #[arg(long, value_name = "OUT.pdb")]
    annotate: Option<PathBuf>,
}

/// What every structure of one call shares.
struct Contest<'a> {
    sources: &'a Sources,
    options: Options,
    model: Model,
    list: ShiftList,
    ranking: Ranking,
    progress: Progress,
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    let Arguments { sources, annotate, .. } = arguments;
    let inputs = sources.inputs()?;
    let has_one_topology = inputs.len() <= 1 || inputs[0].trajectories.is_empty();
    ensure!(has_one_topology, "--trajectory takes one structure, as its topology");
    let can_annotate = annotate.is_none() || inputs.iter().all(is_rereadable);
    ensure!(can_annotate, "--annotate needs the structure as a file, not on standard input or a pipe");
    let mut destinations = Destinations::new(sources.paths().iter().chain([&arguments.shifts]));
    let first = inputs.first().map_or(Source::Path(TYPED.into()), |input| input.structure.clone());
    for (path, endings) in [(&arguments.report, REPORT_ENDINGS), (annotate, &[".pdb", ".ent"])] {
        path.iter().try_for_each(|path| destinations.claim(path, endings, &first))?;
    }

    let list = read_list(arguments)?;
    let options = options(sources, &list);
    let sequences = if inputs.len() > 1 { None } else { sequences(arguments.sequence.as_deref(), &first)? };
    if inputs.is_empty() || sequences.is_some() {
        ensure!(annotate.is_none() && !sources.needs_structure(), "an option that was given needs a structure");
        let prediction = match sequences {
            Some(sequences) => Prediction::coil(&first.to_string(), &sequences, &options)?,
            None => coil_of_list(&list, &options)?,
        };
        prediction.warnings().iter().for_each(|warning| tell(format_args!("{first}: {warning}")));
        return write(
            arguments,
            "a disordered chain",
            &prediction,
            (&list.name, &Comparison::new(&prediction, &list)?),
            &[],
        );
    }
    let (model, progress) = (chosen_model(sources.model.as_deref(), device)?, Progress::new("frames"));
    let mut contest = Contest { sources, options, model, list, ranking: Ranking::default(), progress };
    let mut entries = Vec::new();
    for input in &inputs {
        match contest.enter(input) {
            Ok(entry) => entries.push(entry),
            Err(error) if inputs.len() == 1 => return Err(error),
            Err(error) => contest.progress.tell(format_args!("error: {error:#}")),
        }
    }
    contest.progress.clear();
    let ranking = if contest.ranking.entries() > 1 { contest.ranking.finish()? } else { Vec::new() };
    let entry_of = |rank: &Rank| entries.iter().find(|entry| entry.index == rank.index);
    let failures = format!("{} of {} files could not be compared", inputs.len() - entries.len(), inputs.len());
    let best = ranking.iter().find_map(entry_of).or(entries.first()).context(failures.clone())?;
    let Entry { input, prediction, comparison, .. } = best;
    if let Some(path) = annotate {
        let text = annotated_pdb(&input.open()?.prepared(&contest.options)?, prediction, comparison)?;
        replace(path, |file| file.write_all(text.as_bytes()))?;
    }
    write(arguments, &input.structure.to_string(), prediction, (&contest.list.name, comparison), &ranking)?;
    ensure!(entries.len() == inputs.len(), failures);
    Ok(())
}

/// Writes any report, and then the summary.
fn write(
    arguments: &Arguments,
    structure: &str,
    prediction: &Prediction,
    (list, comparison): (&str, &Comparison),
    ranking: &[Rank],
) -> Result<()> {
    if let Some(path) = &arguments.report {
        let page = Report { structure, prediction, measured: Some((list, comparison)), ranking };
        replace(path, |file| file.write_all(page.to_html().as_bytes()))?;
    }
    let text = match arguments.json {
        true => serde_json::to_string_pretty(&to_json(structure, prediction, comparison, ranking))?,
        false => summary::summary(structure, list, prediction, comparison, ranking),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// With the conditions that the list states and the options do not. Another program's inputs were computed without its pH.
fn options(sources: &Sources, list: &ShiftList) -> Options {
    let (mut options, name) = (sources.options(), &list.name);
    let first = list.shifts.iter().map(|shift| shift.list).min().unwrap_or_default();
    let stated = list.conditions.get(first).copied().unwrap_or_default();
    if let Some(ph) = stated.ph.filter(|_| sources.conditions.ph.is_none() && sources.inputs.is_empty()) {
        tell(format_args!("{name}: its pH of {ph} decides the charges that the structure leaves open"));
        options.sample.ph = Ph::Assumed(ph);
    }
    if let Some(temperature) = stated.temperature.filter(|_| sources.conditions.temperature.is_none()) {
        tell(format_args!("{name}: predicting at its temperature of {temperature} K"));
        options.sample.temperature = temperature;
    }
    options
}

fn read_list(arguments: &Arguments) -> Result<ShiftList> {
    let mut list = ShiftList::read(&arguments.shifts)?;
    if let Some(number) = arguments.list {
        let lists = list.shifts.iter().map(|shift| shift.list + 1).max().unwrap_or_default();
        list.shifts.retain(|shift| shift.list + 1 == number.get());
        ensure!(!list.shifts.is_empty(), "{} has no shifts in a list {number}; its last list is {lists}", list.name);
    }
    if list.axes_reordered {
        let name = &list.name;
        tell(format_args!("{name}: its axes are not in the order of its atoms' names, and were told by their values"));
    }
    Ok(list)
}

/// One file, as the mean of its frames.
struct Entry<'a> {
    input: &'a Input,
    /// Its place in the ranking.
    index: usize,
    prediction: Prediction,
    comparison: Comparison,
}

impl Contest<'_> {
    /// Ranks a file, and each of its models if it has several.
    fn enter<'a>(&mut self, input: &'a Input) -> Result<Entry<'a>> {
        let (name, options) = (input.structure.to_string(), &self.options);
        if let Some(trial) = trial(input) {
            Comparison::new(&self.model.predict(&trial, options).map_err(advised(&trial, options))?, &self.list)
                .with_context(|| name.clone())?;
        }
        let (mut models, mut frames) = (Vec::new(), 0);
        let prediction = self
            .model
            .predict_frames(input, options, |FrameValues { index, total, sites, values: shifts }| {
                frames += 1;
                if frames > 1 {
                    self.progress.advance(frames, total);
                }
                if input.trajectories.is_empty() {
                    // Most ensembles have one set of atoms, which is then kept once.
                    let same = models.iter().rev().find_map(|(_, sites, _): &(_, Option<Vec<_>>, _)| sites.as_deref())
                        == Some(sites);
                    models.push((index, (!same).then(|| sites.to_vec()), shifts.to_vec()));
                }
                Ok(())
            })
            .map_err(advised(input, options))?;
        for warning in self.sources.remarks(&prediction) {
            self.progress.tell(format_args!("{name}: {warning}"));
        }
        let comparison = Comparison::new(&prediction, &self.list).with_context(|| name.clone())?;
        let index = self.ranking.entries();
        self.ranking.add(if models.len() > 1 { format!("{name}, mean") } else { name.clone() }, &comparison);
        let mut places = HashMap::new();
        for (number, sites, shifts) in models.into_iter().filter(|_| frames > 1) {
            if let Some(sites) = sites {
                places = sites.into_iter().zip(0..).collect();
            }
            let mut model = prediction.clone();
            model.rows.retain_mut(|row| {
                let own = places.get(&row.site).map(|&place: &usize| shifts[place]).filter(|shift| !shift.is_nan());
                row.sigma = row.frame_sigmas[0];
                own.map(|shift| row.shift.0 = shift).is_some()
            });
            // A model that was set aside by its weight has no shifts.
            if let Ok(own) = Comparison::new(&model, &self.list) {
                self.ranking.add(format!("{name}, model {}", number + 1), &own);
            }
        }
        Ok(Entry { input, index, prediction, comparison })
    }
}
