//! Tells whether a model was trained on a list.

use std::path::Path;

use nmr_formats::ShiftList;
use nmr_predict::Model;

/// The number in a name such as `bmr6457_3`, `BMRB-6457` or `6457`.
fn bmrb_id(name: &str) -> Option<&str> {
    let rest = ["bmrb", "bmr"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .map(|rest| rest.trim_start_matches(['_', '-']));
    let digits = rest.map_or(name, |rest| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default());
    (!digits.is_empty() && digits.bytes().all(|own| own.is_ascii_digit())).then_some(digits)
}

/// A warning, if the list's data block or its file has the BMRB id or the name of one of the model's training entries.
pub fn training_warning(list: &ShiftList, model: &Model) -> Option<String> {
    let file = Path::new(&list.name).file_name()?.to_string_lossy().to_lowercase();
    let (stem, block) = (file.split('.').next()?, list.block.to_lowercase());
    // A file that is only numbered may be anyone's.
    let id = bmrb_id(&block).or(bmrb_id(stem).filter(|&id| id != stem));
    let is_same = |entry: &&String| {
        entry.eq_ignore_ascii_case(stem) || (id.is_some() && entry.starts_with("bmr") && bmrb_id(entry) == id)
    };
    let entry = model.manifest().provenance.entries.iter().find(is_same)?;
    Some(format!(
        "{}: the model was trained on this list, as the entry {entry}, so it fits better than a new one would",
        list.name
    ))
}
