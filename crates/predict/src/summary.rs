//! Sums up a prediction's flags by residue.

use nmr_molecule::{Flag, Flags, ResidueId, brief_list};

/// Describes the residues whose rows carry a flag, if any do.
pub(crate) fn flagged<'a>(rows: impl Iterator<Item = (&'a ResidueId, Flags)>, flag: Flag) -> Option<String> {
    let residues = stretches(rows.filter(|row| row.1.contains(flag)).map(|row| row.0))?;
    Some(format!("flag {} ({}): {residues}", flag.name(), flag.meaning()))
}

/// Names some residues, with successive ones as `A:10–14`, unless there are none.
pub fn stretches<'a>(residues: impl IntoIterator<Item = &'a ResidueId>) -> Option<String> {
    let mut stretches: Vec<[&ResidueId; 2]> = Vec::new();
    for id in residues {
        match stretches.last_mut() {
            Some([_, last]) if last.chain == id.chain && matches!(id.number.checked_sub(last.number), Some(0 | 1)) => {
                *last = id
            }
            _ => stretches.push([id, id]),
        }
    }
    let text = |&[first, last]: &[&ResidueId; 2]| {
        let unchained = ResidueId { chain: "".into(), ..last.clone() };
        if first == last { first.to_string() } else { format!("{first}–{unchained}") }
    };
    (!stretches.is_empty()).then(|| brief_list(stretches.iter().map(text)))
}
