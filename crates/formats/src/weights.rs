//! Weights for the frames of an ensemble.

use std::path::Path;

use crate::table::{self, Error, Table};

/// One weight for each frame that is used, in order. They need not sum to one.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    name: String,
    values: Vec<f64>,
}

impl Weights {
    /// Reads one number from each line, or a table's `weight` column. Lines that start with `#` or `@` are comments.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(path, &std::fs::read_to_string(path).map_err(|cause| Error::new(path, None, cause))?)
    }

    /// The file that they came from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The weights, scaled so that the largest is 1.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// As [`Self::read`], from the file's text.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let values = match Self::column(path, text)? {
            Some(values) => values,
            None => Self::lines(path, text)?,
        };
        Self::new(path, values)
    }

    /// From numbers. Messages call them `path`.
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

    fn column(path: &Path, text: &str) -> Result<Option<Vec<f64>>, Error> {
        for name in ["weight", "weights"] {
            if let Some(table) = Table::parse(path, text, &[name])? {
                refuse_mixed_marks(path, table.rows().map(|row| row.text(name)))?;
                return table.rows().map(|row| row.number(name)).collect::<Result<_, _>>().map(Some);
            }
        }
        Ok(None)
    }

    fn lines(path: &Path, text: &str) -> Result<Vec<f64>, Error> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let lines: Vec<_> = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '@'])).collect();
        refuse_mixed_marks(path, lines.iter().map(|line| line.1))?;
        // "0,5" above "1,3" above "2,2" may as well be frame numbers with their weights.
        let leading = |line: &str| line.split_once(',')?.0.parse::<i64>().ok();
        let numbered = lines.len() > 1
            && lines.windows(2).all(|pair| leading(pair[0].1).zip(leading(pair[1].1)).is_some_and(|(a, b)| b > a));
        let number = |&(line, text): &(u64, &str)| {
            let cause =
                || format!("{text:?} is not one number; give several columns a header, and name one \"weight\"");
            table::number(text.trim_matches('"'))
                .filter(|_| !numbered)
                .ok_or_else(|| Error::new(path, Some(line), cause()))
        };
        lines.iter().map(number).collect()
    }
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
        for text in ["1\n4\n", "\u{feff}# run 1\r\n0,2\r\n\r\n0,8", "frame,Weight\n0,2\n1,8\n", "weights\n2,5\n10\n"] {
            assert_eq!(parse(text).unwrap(), [0.25, 1.0], "{text:?}");
        }
    }

    #[test]
    fn ambiguous_or_impossible_weights_are_refused() {
        assert!(parse("0,2\n1,8\n").unwrap_err().contains("line 1"));
        assert!(parse("1\n0 0.5\n").unwrap_err().contains("line 2"));
        assert!(parse("0.25\n1,500\n").unwrap_err().contains("\"1,500\" has a comma"));
        assert!(parse("1\n-2\n").unwrap_err().contains("weight 2 is negative"));
        assert!(parse("0\n0\n").unwrap_err().contains("above zero"));
    }
}
