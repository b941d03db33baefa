//! Refuses a result that a format cannot hold.

use std::collections::BTreeSet;
use std::io;

use nmr_molecule::brief_list;
use nmr_predict::Prediction;

pub(crate) fn refuse(format: &str, what: impl std::fmt::Display, remedy: &str) -> io::Error {
    let message = format!("{format} cannot hold {what}: {remedy}, or write csv, json, nef or nmr-star");
    io::Error::new(io::ErrorKind::InvalidInput, message)
}

/// Checks a prediction for a format that knows a residue by its number alone, or with its chain if it has `chains`.
pub(crate) fn check_labels(format: &str, prediction: &Prediction, chains: bool) -> io::Result<()> {
    let names: BTreeSet<_> = prediction.rows.iter().map(|row| &row.site.residue.chain).collect();
    if names.len() > 1 && !chains {
        return Err(refuse(format, format!("several chains ({})", brief_list(names)), "choose one chain"));
    }
    let inserted = prediction.rows.iter().map(|row| &row.site.residue).find(|residue| residue.insertion.is_some());
    inserted.map_or(Ok(()), |residue| {
        Err(refuse(format, format!("an insertion code ({residue})"), "renumber the residues"))
    })
}
