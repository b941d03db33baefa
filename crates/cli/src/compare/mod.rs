//! `nmr compare`.

mod summary;

use std::collections::HashMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use nmr_compare::{Comparison, Rank, Ranking, Report, ShiftList, annotated_pdb, to_json};
use nmr_predict::{Device, FrameShifts, Input, Model, Prediction, Source};

use crate::destinations::{Destinations, replace};
use crate::models::chosen_model;
use crate::sources::{Sources, trial};
use crate::terminal::Progress;

pub const EXAMPLES: &str = "Examples:
  nmr compare 1ubi.pdb --shifts bmr6457.str --report ubiquitin.html
  nmr compare models/*.cif --shifts assigned.nef --annotate best.pdb
  nmr compare system.gro --trajectory run.xtc --shifts shifts.csv --json";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    sources: Sources,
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
    model: Model,
    list: ShiftList,
    ranking: Ranking,
    progress: Progress,
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    let Arguments { sources, report, annotate, .. } = arguments;
    let inputs = sources.inputs()?;
    ensure!(inputs.len() == 1 || sources.trajectory.is_empty(), "--trajectory takes one structure, as its topology");
    let rereadable = inputs.iter().all(|input| input.structure != Source::Stdin);
    ensure!(rereadable || annotate.is_none(), "--annotate needs the structure as a file, not on standard input");
    let mut destinations = Destinations::new(sources.paths().chain([&arguments.shifts]));
    report.iter().chain(annotate).try_for_each(|path| destinations.claim(path, &inputs[0].structure))?;

    let (list, model) = (read_list(arguments)?, chosen_model(sources, device)?);
    let mut contest = Contest { sources, model, list, ranking: Ranking::default(), progress: Progress::new("frames") };
    let entries = inputs.iter().map(|input| contest.enter(input)).collect::<Result<Vec<_>>>()?;
    contest.progress.clear();
    let ranking = if contest.ranking.entries() > 1 { contest.ranking.finish()? } else { Vec::new() };
    let entry_of = |rank: &Rank| entries.iter().position(|entry| entry.index == rank.index);
    let best = ranking.iter().find_map(entry_of).unwrap_or_default();
    let (Entry { prediction, comparison, .. }, structure) = (&entries[best], inputs[best].structure.to_string());

    if let Some(path) = report {
        let page = Report {
            structure: &structure,
            prediction,
            measured: Some((&contest.list.name, comparison)),
            ranking: &ranking,
        };
        replace(path, |file| file.write_all(page.to_html().as_bytes()))?;
    }
    if let Some(path) = annotate {
        let text = annotated_pdb(&inputs[best].prepared(&sources.options())?, prediction, comparison)?;
        replace(path, |file| file.write_all(text.as_bytes()))?;
    }
    let text = match arguments.json {
        true => serde_json::to_string_pretty(&to_json(&structure, prediction, comparison, &ranking))?,
        false => summary::summary(&structure, &contest.list.name, prediction, comparison, &ranking),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

fn read_list(arguments: &Arguments) -> Result<ShiftList> {
    let mut list = ShiftList::read(&arguments.shifts)?;
    if let Some(number) = arguments.list {
        let lists = list.shifts.last().map_or(0, |shift| shift.list + 1);
        list.shifts.retain(|shift| shift.list + 1 == number.get());
        ensure!(!list.shifts.is_empty(), "{} has no shifts in a list {number}; its last list is {lists}", list.name);
    }
    Ok(list)
}

/// One file, as the mean of its frames.
struct Entry {
    /// Its place in the ranking.
    index: usize,
    prediction: Prediction,
    comparison: Comparison,
}

impl Contest<'_> {
    /// Ranks a file, and each of its models if it has several.
    fn enter(&mut self, input: &Input) -> Result<Entry> {
        let (name, options) = (input.structure.to_string(), self.sources.options());
        if let Some(trial) = trial(input) {
            Comparison::new(&self.model.predict(&trial, &options)?, &self.list).with_context(|| name.clone())?;
        }
        let (mut models, mut frames) = (Vec::new(), 0);
        let prediction = self.model.predict_frames(
            input.open()?,
            &options,
            |FrameShifts { index, total, sites, shifts, .. }| {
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
            },
        )?;
        for warning in prediction.warnings().into_iter().chain(self.sources.remarks(&prediction.notes, frames)) {
            self.progress.tell(format_args!("{name}: {warning}"));
        }
        let (comparison, index) =
            (Comparison::new(&prediction, &self.list).with_context(|| name.clone())?, self.ranking.entries());
        self.ranking.add(if models.len() > 1 { format!("{name}, mean") } else { name.clone() }, &comparison);
        let mut places = HashMap::new();
        for (number, sites, shifts) in models.into_iter().filter(|_| frames > 1) {
            if let Some(sites) = sites {
                places = sites.into_iter().zip(0..).collect();
            }
            let mut model = prediction.clone();
            model
                .rows
                .retain_mut(|row| places.get(&row.site).map(|&place: &usize| row.shift = shifts[place]).is_some());
            self.ranking.add(format!("{name}, model {}", number + 1), &Comparison::new(&model, &self.list)?);
        }
        Ok(Entry { index, prediction, comparison })
    }
}
