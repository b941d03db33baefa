//! Weights for the frames of an ensemble.

use std::path::Path;

use crate::table::{self, Cells, Error, Table};

/// The headers of the two columns, the likeliest first.
const WEIGHTS: [&str; 5] = ["weight", "weights", "logweight", "logweights", "log_weight"];
const FRAMES: [&str; 4] = ["frame", "frames", "model", "index"];

struct Row {
    line: u64,
    /// Its number, where the file has one.
    frame: Option<f64>,
    weight: f64,
}

/// One weight for each frame that is used, in order. They need not sum to one.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    name: String,
    values: Vec<f64>,
}

impl Weights {
    /// Reads a weight from each line, alone or after its frame's number, or a table's `weight` or `logweight` column.
    ///
    /// Rows are put in the order of their frames' numbers. Lines that start with `#` or `@` are comments, except for
    /// PLUMED's `#! FIELDS` header.
    /// # Errors
    /// Fails if the file cannot be read, or as [`Self::parse`] does.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(path, &table::read_text(path)?)
    }

    /// The file that they came from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The weights, scaled so that the largest is 1.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Parses the text of a file of weights.
    /// # Errors
    /// Fails if no column of weights can be told, or as [`Self::new`] does.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let mut rows = match Self::table(path, text)? {
            Some(rows) => rows,
            None => Self::lines(path, text)?,
        };
        if rows.iter().all(|row| row.frame.is_some()) {
            rows.sort_by(|a, b| f64::total_cmp(&a.frame.unwrap_or_default(), &b.frame.unwrap_or_default()));
            if let Some([_, repeat]) = rows.array_windows().find(|[a, b]| a.frame == b.frame) {
                return Err(Error::new(path, Some(repeat.line), "its frame already has a weight"));
            }
        }
        Self::new(path, rows.into_iter().map(|row| row.weight).collect())
    }

    /// Takes the weights from numbers in memory. Messages call them `path`.
    /// # Errors
    /// Fails if a weight is negative or not finite, or if all are zero.
    pub fn new(path: &Path, mut values: Vec<f64>) -> Result<Self, Error> {
        let largest = values.iter().copied().fold(0.0, f64::max);
        if let Some(position) = values.iter().position(|&value| value < 0.0) {
            let cause =
                format!("weight {} is negative; logarithms of weights must be exponentiated first", position + 1);
            return Err(Error::new(path, None, cause));
        } else if !values.iter().all(|value| value.is_finite()) {
            return Err(Error::new(path, None, "a weight is not a finite number"));
        } else if largest == 0.0 {
            return Err(Error::new(path, None, "no weight is above zero"));
        }
        values.iter_mut().for_each(|value| *value /= largest);
        Ok(Self { name: path.display().to_string(), values })
    }

    /// The rows under a header, if there is one.
    fn table(path: &Path, text: &str) -> Result<Option<Vec<Row>>, Error> {
        let has_weights = |columns: &[String]| columns.iter().any(|name| WEIGHTS.contains(&name.as_str()));
        // PLUMED repeats its header after a restart, where it is only a comment.
        let spaced = || table::with_tabs(&text.replacen("#! FIELDS", "", 1));
        let table = match Table::parse_where(path, text, has_weights)? {
            None => Table::parse_where(path, &spaced(), has_weights)?,
            table => table,
        };
        let Some(table) = table else { return Ok(None) };
        let column =
            |names: &[&'static str]| names.iter().copied().find(|&name| table.columns().contains(&name.into()));
        let (weight, frame) = (column(&WEIGHTS).unwrap_or_default(), column(&FRAMES).unwrap_or(FRAMES[0]));
        refuse_mixed_marks(path, table.rows().map(|row| row.text(weight)))?;
        let row = |row: Cells| {
            Ok(Row { line: row.line(), frame: table::number(row.text(frame)), weight: row.number(weight)? })
        };
        let mut rows = table.rows().map(row).collect::<Result<Vec<_>, _>>()?;
        if weight.starts_with("log") {
            let largest = rows.iter().map(|row| row.weight).fold(f64::NEG_INFINITY, f64::max);
            rows.iter_mut().for_each(|row| row.weight = (row.weight - largest).exp());
        }
        Ok(Some(rows))
    }

    /// The rows of a file with no header. The first decides whether each has its frame before its weight.
    fn lines(path: &Path, text: &str) -> Result<Vec<Row>, Error> {
        let lines = (1..).zip(text.lines().map(str::trim));
        let lines: Vec<_> = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '@'])).collect();
        let has_frames = lines.first().is_some_and(|line| frame_and_weight(line.1).is_some());
        let cells = |line| if has_frames { frame_and_weight(line).unwrap_or_default() } else { ("", line) };
        refuse_mixed_marks(path, lines.iter().map(|line| cells(line.1).1))?;
        // "0,5" above "1,3" above "2,2" may as well be frame numbers with their weights.
        let leading = |line: &str| line.split_once(',')?.0.parse::<i64>().ok();
        let rises = |[a, b]: &[(u64, &str); 2]| leading(a.1).zip(leading(b.1)).is_some_and(|(a, b)| b > a);
        let is_ambiguous = !has_frames && lines.len() > 1 && lines.array_windows().all(rises);
        let row = |&(line, text)| {
            let (frame, weight) = cells(text);
            let weight = table::number(weight.trim_matches('"')).filter(|_| !is_ambiguous).ok_or_else(|| {
                let expected = if has_frames { "a frame and a weight" } else { "one number" };
                let remedy = "give several columns a header, and name one \"weight\"";
                Error::new(path, Some(line), format!("{text:?} is not {expected}; {remedy}"))
            })?;
            Ok(Row { line, frame: table::number(frame), weight })
        };
        lines.iter().map(row).collect()
    }
}

/// The two cells of a line, if the first is a whole number or a label. A comma parts them only beside a decimal point.
fn frame_and_weight(line: &str) -> Option<(&str, &str)> {
    let (frame, weight) =
        line.split_once([';', '\t', ' ']).or_else(|| line.split_once(',').filter(|_| line.contains('.')))?;
    let frame = frame.trim_end_matches(',');
    table::number(frame).is_none_or(|number| number.fract() == 0.0).then_some((frame, weight.trim()))
}

/// Beside "0.25", the comma of "1,500" is no decimal mark.
fn refuse_mixed_marks<'a>(path: &Path, texts: impl Iterator<Item = &'a str>) -> Result<(), Error> {
    let texts: Vec<_> = texts.collect();
    match texts.iter().find(|text| text.contains(',')).filter(|_| texts.iter().any(|text| text.contains('.'))) {
        Some(text) => {
            let remedy = "write plain numbers, and give several columns a header that names one \"weight\"";
            Err(Error::new(path, None, format!("{text:?} has a comma beside decimal points; {remedy}")))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn parse(text: &str) -> Result<Vec<f64>, String> {
        Weights::parse(Path::new("w"), text).map(|weights| weights.values).map_err(|error| error.to_string())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_gives_usable_weights_or_a_message(
            pieces in prop::collection::vec(prop::sample::select("weight|1|0|-|1e308|nan|,|;|.|\"|#|é|\n|\n".split('|').collect::<Vec<_>>()), 0..12),
        ) {
            match parse(&pieces.concat()) {
                Ok(values) => prop_assert!(values.contains(&1.0) && values.iter().all(|value| (0.0..=1.0).contains(value))),
                Err(message) => prop_assert!(message.starts_with('w')),
            }
        }
    }

    #[test]
    fn usual_forms_give_the_same_weights() {
        for text in [
            "frame,weight\n1,0.8\n0,0.2\n",
            "1 0.8\n0 0.2\n",
            "0,0.2\n1,0.8\n",
            "frame0\t2\nframe1\t8\n",
            "frame weight\n10 4\n9 1\n",
            "#! FIELDS time d weight\n#! SET min 0\n 0.0 7 1\n#! FIELDS time d weight\n 0.0 3 4\n",
            &format!("#! FIELDS time logweight\n0 {}\n1 0\n", 0.25f64.ln()),
            "1\n4\n",
            "\u{feff}# run 1\r\n0,2\r\n\r\n0,8",
            "frame,Weight\n0,2\n1,8\n",
            "weights\n2,5\n10\n",
        ] {
            assert_eq!(parse(text).unwrap(), [0.25, 1.0], "{text:?}");
        }
    }

    #[test]
    fn ambiguous_or_impossible_weights_are_refused() {
        assert!(parse("0,2\n1,8\n").unwrap_err().contains("line 1"));
        assert!(parse("1\n0 0.5\n").unwrap_err().contains("line 2"));
        assert!(parse("0.25\n1,500\n").unwrap_err().contains("\"1,500\" has a comma"));
        assert!(parse("0.2 0\n0.8 1\n").unwrap_err().contains("line 1"));
        assert!(parse("frame,weight\n0,1\n0,2\n").unwrap_err().contains("line 3: its frame already"));
        assert!(parse("1\n-2\n").unwrap_err().contains("weight 2 is negative"));
        assert!(parse("0\n0\n").unwrap_err().contains("above zero"));
    }
}
