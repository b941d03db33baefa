//! Lists of irreducible representations and their text form.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Some channels that share one rank, such as `12x1e`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// The multiplicity.
    pub channels: usize,
    /// 0 for scalars, 1 for vectors, 2 for symmetric traceless tensors.
    pub rank: usize,
}

impl Term {
    /// The components of one channel: 2 × rank + 1.
    pub fn components(self) -> usize {
        2 * self.rank + 1
    }

    /// The components of all channels.
    pub fn dim(self) -> usize {
        self.channels * self.components()
    }
}

/// An ordered list of [`Term`]s, written as in `12x0e+12x1e+12x2e`. Serde uses that text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Irreps(Vec<Term>);

impl Irreps {
    /// `channels[rank]` channels of each rank, leaving out the ranks that have none.
    pub fn by_rank(channels: &[usize]) -> Self {
        let terms = channels.iter().enumerate().map(|(rank, &channels)| Term { channels, rank });
        Self(terms.filter(|term| term.channels > 0).collect())
    }

    /// One channel of each rank up to `highest_rank`: the irreps of the spherical harmonics.
    pub fn harmonics(highest_rank: usize) -> Self {
        Self::by_rank(&vec![1; highest_rank + 1])
    }

    /// The terms, in their written order.
    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    /// The number of components in all.
    pub fn dim(&self) -> usize {
        self.0.iter().map(|term| term.dim()).sum()
    }

    /// The number of channels of one rank, over all terms.
    pub fn channels(&self, rank: usize) -> usize {
        self.0.iter().filter(|term| term.rank == rank).map(|term| term.channels).sum()
    }

    /// The highest rank that has a channel.
    pub fn highest_rank(&self) -> Option<usize> {
        self.0.iter().filter(|term| term.channels > 0).map(|term| term.rank).max()
    }
}

/// Why a text is not a list of irreps. Each variant holds the offending term.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseIrrepsError {
    /// The term is not of the form `12x1e` or `1e`.
    #[error("`{0}` is not a term such as `12x1e`")]
    Malformed(String),
    /// The term has the parity label `o`.
    #[error("`{0}` has odd parity, but reflections are not modelled: label every term `e`")]
    OddParity(String),
}

impl FromStr for Term {
    type Err = ParseIrrepsError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let malformed = || ParseIrrepsError::Malformed(text.to_owned());
        let (channels, irrep) = text.split_once('x').unwrap_or(("1", text));
        // The narrow integer types keep every later product of sizes from overflowing.
        let channels: u16 = channels.parse().map_err(|_| malformed())?;
        let rank: u8 = irrep.strip_suffix(['e', 'o']).and_then(|rank| rank.parse().ok()).ok_or_else(malformed)?;
        if irrep.ends_with('o') {
            return Err(ParseIrrepsError::OddParity(text.to_owned()));
        }
        Ok(Self { channels: channels.into(), rank: rank.into() })
    }
}

impl FromStr for Irreps {
    type Err = ParseIrrepsError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        text.split('+').map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}e", self.channels, self.rank)
    }
}

impl fmt::Display for Irreps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.iter().map(Term::to_string).collect::<Vec<_>>().join("+"))
    }
}

impl TryFrom<String> for Irreps {
    type Error = ParseIrrepsError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Irreps> for String {
    fn from(irreps: Irreps) -> Self {
        irreps.to_string()
    }
}
