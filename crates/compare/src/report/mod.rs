//! One self-contained HTML page of a prediction, and of any comparison.

use nmr_molecule::Monomer;
use nmr_predict::{Prediction, Row};
use nmr_shift::Role;
use serde_json::{Value, json};

use crate::json::rounded;
use crate::{Comparison, OUTLIER, Rank, Residual, to_json};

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
        // With no `<`, nothing in the data can end its element.
        let data = rounded(self.data()).to_string().replace('<', "\\u003c");
        let scripts = [include_str!("plot.js"), include_str!("table.js"), include_str!("page.js")].concat();
        format!(include_str!("page.html"), style = include_str!("page.css"), data = data, scripts = scripts)
    }

    fn data(&self) -> Value {
        let Self { structure, prediction, measured, ranking } = *self;
        let mut residuals: Vec<Option<&Residual>> = vec![None; prediction.rows.len()];
        for residual in measured.iter().flat_map(|own| &own.1.by_peak) {
            residual.outputs.iter().for_each(|&row| residuals[row] = Some(residual));
        }
        let is_peak = |row: &&Row| prediction.peak_name(row).is_some();
        let peaks: Vec<_> = prediction.rows.iter().zip(residuals).filter(|own| is_peak(&own.0)).collect();
        let peak = |&(row, residual): &(&Row, Option<&Residual>)| {
            // A measured value that stands for several peaks is shown beside each, with the error of their mean.
            let compared = measured
                .zip(residual)
                .map(|((_, comparison), own)| (own, comparison.corrected(own), comparison.z(own)));
            json!({
                "residue": row.residue, "atom": prediction.peak_name(row), "role": Role::of_atom(&row.site.atom),
                "predicted": row.shift.0, "sigma": row.sigma, "flags": row.flags.to_string(),
                "coil": prediction.random_coil(row.residue, &row.site.atom),
                "measured": compared.map(|own| own.0.measured), "error": compared.map(|own| own.1), "z": compared.map(|own| own.2),
            })
        };
        let place = |row: &Row| {
            let first = peaks.partition_point(|peak| peak.0.residue < row.residue);
            first + peaks[first..].iter().take_while(|peak| peak.0.site != row.site).count()
        };
        let residue = |Monomer { id, kind, .. }: &Monomer| {
            let code = id.insertion.map(String::from).unwrap_or_default();
            json!({"chain": id.chain.as_str(), "label": format!("{}{}{code}", kind.letter(), id.number)})
        };
        let mut comparison = measured.map(|(_, comparison)| to_json(structure, prediction, comparison, ranking));
        comparison.as_mut().and_then(Value::as_object_mut).map(|object| object.remove("shifts"));
        json!({
            "program": concat!("nmr ", env!("CARGO_PKG_VERSION")),
            "structure": structure,
            "list": measured.map(|measured| measured.0),
            "frames": prediction.frames,
            "warnings": prediction.warnings(),
            "roles": Role::ALL,
            "outlier": OUTLIER,
            "residues": prediction.sequence.iter().map(residue).collect::<Vec<_>>(),
            "peaks": peaks.iter().map(peak).collect::<Vec<_>>(),
            "bonds": prediction.bonded_pairs().map(|pair| pair.map(place)).collect::<Vec<_>>(),
            "comparison": comparison,
        })
    }
}
