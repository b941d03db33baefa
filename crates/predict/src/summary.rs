//! Sums up a prediction's flags by residue.

use nmr_formats::Cut;
use nmr_molecule::{Flag, Flags, Note, ResidueId, brief_list};

/// A line for each cut file, each note, and each flag that any row carries.
pub(crate) fn warnings<'a>(
    cuts: &[Cut],
    notes: &[Note],
    rows: impl Iterator<Item = (&'a ResidueId, Flags)> + Clone,
) -> Vec<String> {
    let flags = Flag::ALL.into_iter().filter_map(|flag| flagged(rows.clone(), flag));
    cuts.iter().map(ToString::to_string).chain(notes.iter().map(ToString::to_string)).chain(flags).collect()
}

fn flagged<'a>(rows: impl Iterator<Item = (&'a ResidueId, Flags)>, flag: Flag) -> Option<String> {
    let mut stretches: Vec<[&ResidueId; 2]> = Vec::new();
    for id in rows.filter(|row| row.1.contains(flag)).map(|row| row.0) {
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
    (!stretches.is_empty())
        .then(|| format!("flag {} ({}): {}", flag.name(), meaning(flag), brief_list(stretches.iter().map(text))))
}

fn meaning(flag: Flag) -> &'static str {
    match flag {
        Flag::Gap => "near missing residues",
        Flag::Rebuilt => "in a rebuilt residue or near its ring",
        Flag::Modified => "in or near a modified residue",
        Flag::Ligand => "near an ignored ligand",
        Flag::Metal => "near an ignored metal",
        Flag::NucleicAcid => "near an ignored nucleic acid",
        Flag::UntrainedState => "a state that the model was not trained on",
        Flag::Clash => "near overlapping atoms",
        Flag::Distorted => "a strained bond or an inverted centre",
        Flag::LowPlddt => "pLDDT under 70",
    }
}
