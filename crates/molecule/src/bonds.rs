//! Judges the lengths of bonds, and tells a local fault from a molecule that is in pieces.

use std::collections::HashMap;

/// In Å: the departures from a bond's usual length at which it is strained, and broken.
const STRAINED: f64 = 0.35;
const BROKEN: f64 = 1.6;
/// In Å: a shorter bond has collapsed.
const SHORTEST: f64 = 0.8;
/// In Å: a longer bond may cross a periodic box.
const ACROSS_A_BOX: f64 = 15.0;
/// The heavy atoms of the largest amino acid. A larger piece is no misplaced residue.
const LARGEST_RESIDUE: usize = 15;
/// The share of bonds that may be broken. With the atoms in another order, most are.
const MOST_BROKEN: f64 = 0.2;

/// A heavy atom, by the index of its residue and its name in the template.
pub(crate) type Joint = (usize, &'static str);

/// How a bond's length compares with the usual one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    Sound,
    Strained,
    Broken,
}

/// A bond between heavy atoms in one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bond {
    /// The caller's numbers for its atoms.
    pub ends: [usize; 2],
    /// In Å.
    pub length: f64,
    pub fit: Fit,
}

impl Bond {
    /// `names` are those of the templates.
    pub(crate) fn new(ends: [usize; 2], names: [&str; 2], length: f64) -> Self {
        let usual = [1.4, 1.85, 2.05][names.iter().filter(|name| name.starts_with('S')).count()];
        let fit = match (length - usual).abs() {
            departure if departure > BROKEN || length < SHORTEST => Fit::Broken,
            departure if departure > STRAINED => Fit::Strained,
            _ => Fit::Sound,
        };
        Self { ends, length, fit }
    }
}

/// A broken bond that shows a fault of the whole frame: a molecule that is split, or atoms in another order.
pub(crate) fn global_fault(bonds: &[Bond]) -> Option<&Bond> {
    let broken: Vec<_> = bonds.iter().filter(|bond| bond.fit == Fit::Broken).collect();
    let first = *broken.first()?;
    if broken.len() > LARGEST_RESIDUE && broken.len() as f64 > MOST_BROKEN * bonds.len() as f64 {
        return Some(first);
    }
    let mut neighbours: HashMap<usize, Vec<usize>> = HashMap::new();
    for &Bond { ends: [a, b], .. } in bonds.iter().filter(|bond| bond.fit != Fit::Broken) {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    let in_large_piece = |start: usize| {
        let (mut piece, mut visited) = (vec![start], 0);
        while let Some(atom) = piece.get(visited).filter(|_| piece.len() <= LARGEST_RESIDUE) {
            let new: Vec<_> = neighbours.get(atom).into_iter().flatten().filter(|atom| !piece.contains(atom)).collect();
            piece.extend(new);
            visited += 1;
        }
        piece.len() > LARGEST_RESIDUE
    };
    broken.into_iter().find(|bond| bond.length > ACROSS_A_BOX && bond.ends.into_iter().all(in_large_piece))
}
