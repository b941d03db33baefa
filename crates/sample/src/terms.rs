//! The terms of the coil model, which is linear in them.

use std::iter::successors;

use nmr_molecule::ResidueKind::{self, *};
use nmr_molecule::{End, Monomer};

/// The sites that have weights. All protons on a CA, and all on a CB, share theirs.
pub const COLUMNS: [&str; 7] = ["H", "HA", "N", "CA", "CB", "C", "HB"];
/// The residues on each side that count by their place, and those that count at all.
const NEAR: usize = 4;
const FAR: usize = 15;

/// What one weight is for. A capital letter is an amino acid, a small one a class of them, and `*` any residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term {
    /// Where the neighbour is. 0 stands for each 10 K of warming, and 9 for the composition farther away.
    pub offset: i8,
    /// The residue whose shift it is.
    pub centre: char,
    /// The neighbour, or `^` and `$` for the chain's start and end.
    pub neighbour: char,
}

/// The place of a site's weights among the [`COLUMNS`].
pub fn column_of(site: &str) -> Option<usize> {
    COLUMNS.iter().position(|&column| column == site.trim_end_matches(['2', '3', '%']))
}

fn class(kind: ResidueKind) -> char {
    match kind {
        Gly | Ace | Nme | Nh2 => 'g',
        Pro => 'p',
        Phe | Tyr | Trp => 'r',
        Ile | Val | Thr => 'b',
        Asp | Glu => 'a',
        Lys | Arg => 'k',
        Asn | Ser | His | Cys => 's',
        Ala | Leu | Met | Gln => 'l',
    }
}

/// The terms of `sequence[residue]` at a temperature in K, each with its value.
pub fn terms(sequence: &[Monomer], residue: usize, temperature: f64) -> Vec<(Term, f64)> {
    let (own, warming) = (sequence[residue].kind, (temperature - 298.0) / 10.0);
    let mut terms =
        Vec::from_iter(['*', own.letter()].map(|centre| (Term { offset: 0, centre, neighbour: '*' }, warming)));
    for (side, sign, end) in [(0, -1, '^'), (1, 1, '$')] {
        for (distance, from) in (1..=FAR).zip(successors(Some(residue), |&k| sequence[k].neighbours()[side])) {
            let offset = if distance <= NEAR { sign * distance as i8 } else { 9 };
            let mut add = |centre, neighbour, value| terms.push((Term { offset, centre, neighbour }, value));
            let other = match sequence[from].ends[side] {
                End::Bonded(other) if sequence[other].kind.is_cap() => Gly,
                End::Bonded(other) => sequence[other].kind,
                End::Terminus { .. } if distance <= 2 => {
                    add(if own == Gly { 'G' } else { '*' }, end, 1.0);
                    continue;
                }
                _ => continue,
            };
            add('*', other.letter(), if distance <= NEAR { 1.0 } else { 0.3 });
            if distance <= 2 {
                add(class(own), class(other), 1.0);
            }
            if distance == 1 {
                add(own.letter(), class(other), 1.0);
                add(class(own), other.letter(), 1.0);
            }
        }
    }
    terms
}
