//! The categories of one label, and their rows in an embedding table.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

/// Categories in the order of their rows, the commonest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Vocabulary(Vec<String>);

impl Vocabulary {
    /// Orders distinct categories by how often each was seen, and equally common ones by name.
    pub fn from_counts(counts: impl IntoIterator<Item = (String, usize)>) -> Self {
        let mut ranked: Vec<_> = counts.into_iter().map(|(category, count)| (Reverse(count), category)).collect();
        ranked.sort();
        Self(ranked.into_iter().map(|entry| entry.1).collect())
    }

    /// This one, followed by the categories of `other` that it lacks.
    pub fn extended(&self, other: &Self) -> Self {
        Self(self.0.iter().chain(other.0.iter().filter(|new| !self.0.contains(new))).cloned().collect())
    }

    /// The row of a category.
    pub fn row(&self, category: &str) -> Option<u32> {
        self.0.iter().position(|known| known == category).map(|row| row as u32)
    }

    /// The categories, row by row.
    pub fn categories(&self) -> &[String] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_category_is_the_first_row() {
        let vocabulary = Vocabulary::from_counts([("N".into(), 2), ("H".into(), 9), ("C".into(), 2)]);
        assert_eq!(["H", "C", "N", "S"].map(|name| vocabulary.row(name)), [Some(0), Some(1), Some(2), None]);
    }
}
