//! One self-contained HTML page of a prediction, and of any comparison.

mod page;
mod tensors;

use std::collections::HashMap;

use nmr_predict::{Prediction, Row};
use nmr_shift::Role;
use serde_json::{Value, json};

use self::page::{page, residue};
pub use self::tensors::tensor_page;
use crate::{Comparison, OUTLIER, Rank, Residual, to_json};

const SCRIPTS: [&str; 2] = [include_str!("figures.js"), include_str!("page.js")];
/// The most entries of a ranking that are drawn side by side.
const MOST_DRAWN: usize = 6;

/// What a page shows.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The structure's file.
    pub structure: &'a str,
    /// Its shifts.
    pub prediction: &'a Prediction,
    /// The list's file, and how it agrees with the prediction.
    pub measured: Option<(&'a str, &'a Comparison)>,
    /// The ranking, which is empty unless there are several structures or models.
    pub ranking: &'a [Rank],
}

impl Report<'_> {
    /// The page. It loads nothing, and shows the files' own names only as text.
    pub fn to_html(&self) -> String {
        page(self.data(), &SCRIPTS)
    }

    fn data(&self) -> Value {
        let Self { structure, prediction, measured, ranking } = *self;
        let mut residuals: Vec<Option<&Residual>> = vec![None; prediction.rows.len()];
        // Glycine's two protons have the error of their mean, as the summary has.
        let alphas = measured.iter().flat_map(|own| &own.1.residuals).filter(|own| own.role == Role::AlphaHydrogen);
        let alphas: HashMap<_, _> = alphas.map(|own| (own.origin, own)).collect();
        for residual in measured.iter().flat_map(|own| &own.1.by_peak) {
            residual.outputs.iter().for_each(|&row| residuals[row] = Some(residual));
        }
        let is_peak = |row: &&Row| prediction.peak_name(row).is_some();
        let peaks: Vec<_> = prediction.rows.iter().zip(residuals).filter(|own| is_peak(&own.0)).collect();
        let peak = |&(row, residual): &(&Row, Option<&Residual>)| {
            // A measured value that stands for several peaks is shown beside each, with the error of their mean.
            let compared = measured.zip(residual).map(|((_, comparison), own)| {
                let scored = alphas.get(&own.origin).filter(|_| own.role == Role::AlphaHydrogen).unwrap_or(&own);
                let placed = own.predicted + comparison.corrected(own).unwrap_or(own.error());
                json!([own.measured, placed, comparison.corrected(scored), comparison.z(scored), own.set_aside])
            });
            let (role, coil) = (Role::of_atom(&row.site.atom), prediction.random_coil(row.residue, &row.site.atom));
            let (name, flags, error) =
                (prediction.peak_name(row), row.flags.to_string(), row.support.sampling.standard_error);
            json!([row.residue, name, role, row.shift.0, row.sigma, flags, coil, error, row.borrowed.share, compared])
        };
        let place = |row: &Row| {
            let first = peaks.partition_point(|peak| peak.0.residue < row.residue);
            first + peaks[first..].iter().take_while(|peak| peak.0.site != row.site).count()
        };
        let places: HashMap<_, _> =
            measured.iter().flat_map(|own| &own.1.residuals).map(|own| (own.origin, own.residue)).collect();
        let along =
            |rank: &Rank| Vec::from_iter(rank.by_residue.iter().filter_map(|own| Some((places.get(&own.0)?, own.1))));
        let mut comparison = measured.map(|(_, comparison)| to_json(structure, prediction, comparison, ranking));
        comparison.as_mut().and_then(Value::as_object_mut).map(|object| object.remove("shifts"));
        json!({
            "structure": structure,
            "list": measured.map(|measured| measured.0),
            "frames": prediction.frames,
            "warnings": prediction.warnings(),
            "outlier": OUTLIER,
            "residues": prediction.sequence.iter().map(|own| residue(&own.id, own.kind, own.neighbours()[0].is_some())).collect::<Vec<_>>(),
            "peaks": peaks.iter().map(peak).collect::<Vec<_>>(),
            "bonds": prediction.bonded_pairs().map(|pair| pair.map(place)).collect::<Vec<_>>(),
            "comparison": comparison,
            "lists": measured.and_then(|own| own.1.matching.choice_of_lists()),
            "borrows": !prediction.references.is_empty(),
            "along": ranking.iter().take(MOST_DRAWN).map(along).collect::<Vec<_>>(),
        })
    }
}
