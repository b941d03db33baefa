//! Compares several structures or ensembles with one list, and keeps the best.

use std::collections::HashMap;

use nmr_formats::ShiftList;
use nmr_predict::{FrameValues, Prediction, Site};

use crate::{Comparison, Error, Rank, Ranking};

/// The shifts of each model of a file, so that they can be ranked beside their mean.
#[derive(Clone, Debug, Default)]
pub struct Models {
    /// The lists of atoms. Most ensembles have one.
    layouts: Vec<Vec<Site>>,
    /// Each model's number, list and shifts.
    shifts: Vec<(usize, usize, Vec<f64>)>,
}

impl Models {
    /// Keeps one model.
    pub fn push(&mut self, FrameValues { index, sites, values, .. }: FrameValues) {
        if self.layouts.last().is_none_or(|last| last != sites) {
            self.layouts.push(sites.into());
        }
        self.shifts.push((index, self.layouts.len() - 1, values.into()));
    }
}

/// The best of a contest's entries.
#[derive(Clone, Debug)]
pub struct Winner {
    /// Its place among those that were entered, from 0.
    pub entry: usize,
    /// What it was entered as.
    pub name: String,
    /// Its shifts.
    pub prediction: Prediction,
    /// How they agree with the list.
    pub comparison: Comparison,
    /// All entries and their models, the best first. It is empty if there was one structure.
    pub ranking: Vec<Rank>,
}

/// The entries so far.
#[derive(Debug)]
pub struct Contest<'a> {
    list: &'a ShiftList,
    ranking: Ranking,
    /// Each with its place in the ranking.
    entries: Vec<(usize, Winner)>,
}

impl<'a> Contest<'a> {
    /// Starts a contest with no entries.
    pub fn new(list: &'a ShiftList) -> Self {
        Self { list, ranking: Ranking::default(), entries: Vec::new() }
    }

    /// Ranks a prediction, and each of its `models` if it has several.
    /// # Errors
    /// Fails as [`Comparison::new`] does. The contest then goes on without it.
    pub fn enter(&mut self, name: &str, prediction: Prediction, models: &Models) -> Result<(), Error> {
        let (comparison, index) = (Comparison::new(&prediction, self.list)?, self.ranking.entries());
        let has_models = models.shifts.len() > 1;
        self.ranking.add_ensemble(
            if has_models { format!("{name}, mean") } else { name.into() },
            &prediction,
            &comparison,
        );
        let places: Vec<HashMap<_, _>> = models.layouts.iter().map(|sites| sites.iter().zip(0..).collect()).collect();
        for (number, layout, shifts) in models.shifts.iter().filter(|_| has_models) {
            let mut model = prediction.clone();
            model.rows.retain_mut(|row| {
                let own =
                    places[*layout].get(&row.site).map(|&place: &usize| shifts[place]).filter(|shift| !shift.is_nan());
                row.sigma = row.frame_sigmas[0];
                own.map(|shift| row.shift.0 = shift + row.borrowed.shift).is_some()
            });
            // A model that was set aside by its weight has no shifts.
            if let Ok(own) = Comparison::new(&model, self.list) {
                self.ranking.add(format!("{name}, model {}", number + 1), &own);
            }
        }
        let entry = self.entries.len();
        self.entries.push((index, Winner { entry, name: name.into(), prediction, comparison, ranking: Vec::new() }));
        Ok(())
    }

    /// The entry with the best score, unless there is none.
    /// # Errors
    /// Fails as [`Ranking::finish`] does.
    pub fn finish(mut self) -> Result<Option<Winner>, Error> {
        let ranking = if self.ranking.entries() > 1 { self.ranking.finish()? } else { Vec::new() };
        let best = ranking.iter().find_map(|rank| self.entries.iter().position(|entry| entry.0 == rank.index));
        Ok((!self.entries.is_empty())
            .then(|| Winner { ranking, ..self.entries.swap_remove(best.unwrap_or_default()).1 }))
    }
}
