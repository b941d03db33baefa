//! Sequences as people type them, and FASTA files.

use nmr_molecule::ResidueKind;

use crate::source::unpack;
use crate::{Cause, Error, Source, limits};

/// The residues of some chains. `None` is one that is not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sequences(pub Vec<Vec<Option<ResidueKind>>>);

impl Sequences {
    /// Reads one-letter codes in any case, or three-letter codes that are set apart. Spaces, numbers and the marks of
    /// alignments count for nothing. A line that starts with `>` begins a chain. Messages call the text `name`.
    /// # Errors
    /// Names a letter that is no amino acid's and not X, and fails if there is no residue or there are too many.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let lines: Vec<_> = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with(';')).collect();
        let records = lines.split(|line| line.starts_with('>')).map(|lines| chain(&lines.join(" ")));
        let parsed = records.collect::<Result<Vec<_>, _>>().and_then(|mut chains| {
            chains.retain(|chain| !chain.is_empty());
            limits::at_most(chains.iter().map(Vec::len).sum(), limits::RESIDUES, "residues")?;
            let has_residue = chains.iter().flatten().any(Option::is_some);
            if has_residue { Ok(Self(chains)) } else { Err(Cause::damaged("the sequence has no amino acid")) }
        });
        parsed.map_err(|cause| Error::new(name, None, cause))
    }

    /// Reads a file that starts as FASTA does or has only letters, plain or compressed. Any other gives `None`, and so
    /// does a pipe, which could not be read again.
    /// # Errors
    /// Fails if the file cannot be read, or as [`Self::parse`] does.
    pub fn read(source: &Source) -> Result<Option<Self>, Error> {
        if !matches!(source, Source::Path(path) if path.is_file()) {
            return Ok(None);
        }
        let name = &source.to_string();
        let read = || {
            let (mut text, (_, mut lines)) = (String::new(), unpack(Box::new(source.open()?))?);
            while lines.advance()? {
                let line = String::from_utf8_lossy(lines.text());
                let is_fasta = text.trim_start().starts_with(['>', ';']) || line.trim_start().starts_with(['>', ';']);
                if !is_fasta && line.contains(|c: char| !c.is_alphabetic() && !c.is_whitespace() && c != '*') {
                    return Ok(None);
                }
                text.extend([&line, "\n"]);
                limits::at_most(text.len(), 20 * limits::RESIDUES, "bytes in a file of sequences")?;
            }
            Ok::<_, Cause>(Some(text))
        };
        read().map_err(|cause| Error::new(name, None, cause))?.map(|text| Self::parse(name, &text)).transpose()
    }
}

fn chain(text: &str) -> Result<Vec<Option<ResidueKind>>, Cause> {
    let is_mark = |c: char| c.is_whitespace() || c.is_ascii_digit() || "-–.,*".contains(c);
    let words: Vec<_> = text.split(is_mark).filter(|word| !word.is_empty()).collect();
    let by_code = |word: &&str| ResidueKind::from_code(&word.to_uppercase()).filter(|kind| !kind.is_cap());
    if words.len() > 1 && words.iter().all(|word| by_code(word).is_some()) {
        return Ok(words.iter().map(by_code).collect());
    }
    let residue = |(number, letter): (usize, char)| match ResidueKind::from_name(&letter.to_string()) {
        None if !matches!(letter, 'X' | 'x') => Err(Cause::damaged(format!(
            "residue {number} is {letter:?}, which is no amino acid; write X if it is unknown"
        ))),
        kind => Ok(kind),
    };
    (1..).zip(words.concat().chars()).map(residue).collect()
}
