//! The STAR syntax under NMR-STAR and NEF.

use std::io::{self, Write};

use nmr_molecule::ResidueId;
use nmr_predict::{Prediction, Row};

pub(crate) fn error_bar(prediction: &Prediction, row: &Row) -> String {
    if prediction.is_measured { ".".into() } else { format!("{:.3}", row.sigma) }
}

/// For a measured shift of a geminal pair, whose stereo assignment is not vouched for, its site and which of the two it is.
pub(crate) fn open_member(prediction: &Prediction, row: &Row) -> Option<(&'static str, usize)> {
    let kind = prediction.sequence.get(row.residue).filter(|_| prediction.is_measured)?.kind;
    let site = kind.site_of(&row.site.atom)?;
    Some((site, kind.geminal_pairs().iter().find_map(|pair| pair.iter().position(|&own| own == site))?))
}

/// A file's own text as one value.
pub(crate) fn quoted(text: &str) -> String {
    match text {
        "" => ".".into(),
        _ if text.chars().all(|c| c.is_ascii_alphanumeric()) => text.into(),
        // A quote ends a value only before a blank, so the text keeps none.
        _ => format!("'{}'", text.replace(|c: char| c.is_whitespace() || c.is_control(), "_")),
    }
}

pub(crate) fn number(id: &ResidueId) -> String {
    match id.insertion {
        Some(code) => quoted(&format!("{}{code}", id.number)),
        None => id.number.to_string(),
    }
}

pub(crate) fn isotope(atom: &str) -> &'static str {
    match &atom[..1] {
        "H" => "H 1",
        "C" => "C 13",
        _ => "N 15",
    }
}

/// Opens a save frame, with its items.
pub(crate) fn open(output: &mut impl Write, name: &str, category: &str, items: &[(&str, &str)]) -> io::Result<()> {
    writeln!(output, "\nsave_{name}")?;
    items.iter().try_for_each(|(tag, value)| writeln!(output, "   _{category}.{tag} {value}"))
}

/// `tags` are separated by blanks, as the values of each row are. A loop with no rows is left out.
pub(crate) fn write_loop(
    output: &mut impl Write,
    category: &str,
    tags: &str,
    rows: impl Iterator<Item = String>,
) -> io::Result<()> {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    writeln!(output, "\n   loop_")?;
    tags.split_whitespace().try_for_each(|tag| writeln!(output, "      _{category}.{tag}"))?;
    writeln!(output)?;
    rows.try_for_each(|row| writeln!(output, "      {row}"))?;
    writeln!(output, "   stop_")
}

pub(crate) fn close(output: &mut impl Write) -> io::Result<()> {
    writeln!(output, "save_")
}
