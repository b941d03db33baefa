//! A comparison as text for the terminal.

use nmr_compare::{Comparison, OUTLIER, Offset, Rank, Residual, RoleSummary, StereoAssignment};
use nmr_molecule::{Flags, brief_list};
use nmr_predict::Prediction;

use crate::terminal::printable;

const MOST_OUTLIERS: usize = 20;

pub fn summary(
    structure: &str,
    list: &str,
    prediction: &Prediction,
    comparison: &Comparison,
    ranking: &[Rank],
) -> String {
    let mut heading = vec![format!("{structure} against {list}")];
    heading.extend(comparison.matching.remarks());
    let findings = comparison.findings.iter().map(|finding| format!("! {finding}")).collect();
    let (outliers, stereo) = (outliers(prediction, comparison), stereo(prediction, comparison));
    let parts = [ranks(ranking), heading, roles(comparison), findings, outliers, stereo];
    let parts = parts.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    printable(parts.collect::<Vec<_>>().join("\n\n"))
}

fn ranks(ranking: &[Rank]) -> Vec<String> {
    let Some(Rank { count, .. }) = ranking.first() else { return Vec::new() };
    let line = |(place, Rank { name, score, uncertainty, .. }): (usize, &Rank)| {
        format!("{place:4} {score:7.3} {uncertainty:7.3}  {name}")
    };
    let heading = [
        format!("ranked by the mean error in σ of {count} shifts; ± is against the best, over residues and frames"),
        "rank   score       ±  structure".into(),
    ];
    heading.into_iter().chain((1..).zip(ranking).map(line)).collect()
}

fn roles(comparison: &Comparison) -> Vec<String> {
    let mut lines = vec![
        "                    as listed  measured - predicted   less the offset   secondary".into(),
        "role     count    MAE    RMSE      offset    ± 95%      MAE    RMSE           r".into(),
    ];
    for (role, &RoleSummary { count, mae, rmse, correlation, offset, corrected_mae, corrected_rmse, .. }) in
        &comparison.roles
    {
        let (Offset { offset, interval }, r) = (offset, correlation.map(|r| format!("{r:11.2}")).unwrap_or_default());
        let (listed, corrected) =
            (format!("{mae:6.3} {rmse:7.3}"), format!("{corrected_mae:8.3} {corrected_rmse:7.3}"));
        let line = format!("{:8} {count:5} {listed} {offset:+11.2} {interval:8.2} {corrected} {r}", role.name());
        lines.push(line.trim_end().into());
    }
    let nuclei = comparison.nuclei.iter().map(|(name, own)| format!("{name} {:+.2} ± {:.2}", own.offset, own.interval));
    lines
        .extend((!comparison.nuclei.is_empty()).then(|| format!("referencing offsets in ppm: {}", brief_list(nuclei))));
    lines
}

fn residue(prediction: &Prediction, index: usize) -> String {
    format!("{} {}", prediction.sequence[index].id, prediction.sequence[index].kind.code())
}

fn outliers(prediction: &Prediction, comparison: &Comparison) -> Vec<String> {
    let outliers = comparison.outliers();
    let line = |&(own @ Residual { site, measured, predicted, sigma, .. }, z): &(&Residual, f64)| {
        let mut flags = Flags::default();
        own.outputs.iter().for_each(|&row| flags |= prediction.rows[row].flags);
        let atom = format!("{} {site}", residue(prediction, own.residue));
        format!("{atom:16} {measured:8.3} {predicted:9.3} {sigma:6.2} {z:+6.1}  {flags}").trim_end().to_owned()
    };
    let mut lines = vec![format!("shifts that lie {OUTLIER} σ or more away, less the offset: {}", outliers.len())];
    lines.extend((!outliers.is_empty()).then(|| "atom             measured predicted      σ   in σ  flags".into()));
    lines.extend(outliers.iter().take(MOST_OUTLIERS).map(line));
    lines.extend((outliers.len() > MOST_OUTLIERS).then(|| "--json and --report have the rest".into()));
    lines
}

fn stereo(prediction: &Prediction, comparison: &Comparison) -> Vec<String> {
    let text = |StereoAssignment { residue: index, sites: [one, other], probability, .. }: &StereoAssignment| {
        format!(
            "{} {} {:.2} {} {:.2} ({:.0}%)",
            residue(prediction, *index),
            one.0,
            one.1,
            other.0,
            other.1,
            100.0 * probability
        )
    };
    let line = |(swapped, words): (bool, &str)| {
        let pairs: Vec<_> = comparison.stereo.iter().filter(|pair| pair.swapped == swapped).map(text).collect();
        (!pairs.is_empty()).then(|| format!("stereo assignments that are likely, and {words}: {}", brief_list(pairs)))
    };
    [(true, "not as listed"), (false, "as listed")].into_iter().filter_map(line).collect()
}
