//! Pairs the residues of a list's chain with those of a structure's.

use std::collections::HashMap;

use nmr_molecule::{Monomer, ResidueKind};

/// A gap costs about three matches however long it is, since missing loops and cut linkers are long.
const MATCH: i32 = 300;
const MISMATCH: i32 = -300;
const OPEN: i32 = -1000;
const EXTEND: i32 = -5;
/// Decides between the copies of a repeat.
const SAME_NUMBER: i32 = 1;
/// The most residues that a jump in the numbers stands for.
const LONGEST_JUMP: i64 = 200;
/// A stretch of this many matches is no accident.
const CERTAIN: usize = 15;

/// The same costs between relatives, the least score that shows two chains to be related, and their least identity.
const RELATED_GAPS: [i32; 2] = [-11, -1];
const RELATED_SCORE: i32 = 55;
const RELATED_IDENTITY: f64 = 0.3;
/// Residues of one group often take each other's place.
const ALIKE: [&str; 9] = ["ILMV", "FWY", "KQR", "DE", "EQ", "DN", "AS", "ST", "HY"];

/// A residue, as far as the alignment knows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Letter {
    pub number: (i32, Option<char>),
    pub kind: Option<ResidueKind>,
    /// Whether it is known to follow the one before it, whatever their numbers.
    pub bonded: bool,
}

/// Residues in order, with an empty slot for each that their numbers say is missing.
#[derive(Debug)]
pub(crate) struct Sequence {
    letters: Vec<Letter>,
    /// The slot of each letter.
    places: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Alignment {
    /// Indices in the list's chain and in the structure's, substitutions included.
    pub pairs: Vec<[usize; 2]>,
    /// The pairs of one kind.
    pub matched: usize,
    /// Whether both are the same protein, give or take tags, cuts and a few mutations.
    pub accepted: bool,
}

impl Sequence {
    pub(crate) fn new(letters: Vec<Letter>) -> Self {
        let mut places = vec![0];
        for [before, letter] in letters.array_windows() {
            let step = if letter.bonded { 1 } else { i64::from(letter.number.0) - i64::from(before.number.0) };
            places.push(places[places.len() - 1] + step.clamp(1, LONGEST_JUMP) as usize);
        }
        Self { letters, places }
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.places[self.places.len() - 1] + 1
    }

    fn slots(&self) -> Vec<Option<usize>> {
        let mut slots = vec![None; self.slot_count()];
        (0..self.letters.len()).for_each(|letter| slots[self.places[letter]] = Some(letter));
        slots
    }

    /// By equal numbers, if that pairs no residues of different kinds.
    pub(crate) fn by_number(&self, structure: &Self) -> Option<Alignment> {
        let known: HashMap<_, _> = structure.letters.iter().enumerate().map(|(k, letter)| (letter.number, k)).collect();
        let pairs = self.letters.iter().enumerate().filter_map(|(k, letter)| Some([k, *known.get(&letter.number)?]));
        let pairs: Vec<_> = pairs.collect();
        let agree = |&[own, other]: &[usize; 2]| {
            self.letters[own].kind.is_none_or(|kind| Some(kind) == structure.letters[other].kind)
        };
        let (matched, accepted) = (pairs.len(), self.is_enough(structure, pairs.len(), 1));
        pairs.iter().all(agree).then_some(Alignment { pairs, matched, accepted })
    }

    fn is_enough(&self, structure: &Self, matched: usize, fewest: usize) -> bool {
        matched >= CERTAIN || matched >= fewest && 5 * matched >= 4 * self.letters.len().min(structure.letters.len())
    }

    /// The best local alignment, by Smith, Waterman and Gotoh.
    pub(crate) fn by_sequence(&self, structure: &Self) -> Alignment {
        let (rows, columns) = (self.slots(), structure.slots());
        let letters = |[row, column]: [usize; 2]| Some([*rows.get(row)?.as_ref()?, *columns.get(column)?.as_ref()?]);
        let same = |[own, other]: [usize; 2]| Some(self.letters[own].kind? == structure.letters[other].kind?);
        let score = |cell| {
            let Some((pair, same)) = letters(cell).and_then(|pair| Some((pair, same(pair)?))) else { return 0 };
            let numbered_alike = self.letters[pair[0]].number == structure.letters[pair[1]].number;
            (if same { MATCH } else { MISMATCH }) + if numbered_alike { SAME_NUMBER } else { 0 }
        };
        let core = best_path([rows.len(), columns.len()], [OPEN, EXTEND], score);
        let (Some(&first), Some(&last)) = (core.first(), core.last()) else { return Alignment::default() };
        // A relative has stretches in common too, but what lies beyond them differs.
        let before = (1..=first[0].min(first[1])).map(|step| first.map(|slot| slot - step));
        let beyond = before.chain((1..rows.len() - last[0]).map(|step| last.map(|slot| slot + step)));
        let beyond: Vec<_> = beyond.filter_map(letters).collect();
        let pairs: Vec<_> = core.into_iter().filter_map(letters).collect();
        let count = |pairs: &[[usize; 2]], wanted| pairs.iter().filter(|&&pair| same(pair) == Some(wanted)).count();
        let (matched, substituted) = (count(&pairs, true), count(&pairs, false));
        let whole = 3 * (matched + count(&beyond, true)) >= 7 * (substituted + count(&beyond, false));
        let domain = matched >= 2 * CERTAIN && matched >= 19 * substituted;
        Alignment { matched, accepted: domain || whole && self.is_enough(structure, matched, 6), pairs }
    }

    /// That of the residues of a structure with these indices.
    pub(crate) fn of_residues(sequence: &[Monomer], indices: &[usize]) -> Self {
        let letter = |&index: &usize| {
            let residue @ Monomer { id, kind, .. } = &sequence[index];
            Letter { number: (id.number, id.insertion), kind: Some(*kind), bonded: residue.neighbours()[0].is_some() }
        };
        Self::new(indices.iter().map(letter).collect())
    }

    /// The best local alignment with a relative. It is accepted if chance cannot explain it.
    pub(crate) fn by_similarity(&self, relative: &Self) -> Alignment {
        let (rows, columns) = (self.slots(), relative.slots());
        let letters = |[row, column]: [usize; 2]| Some([rows[row]?, columns[column]?]);
        let kinds = |[own, other]: [usize; 2]| Some([self.letters[own].kind?, relative.letters[other].kind?]);
        let score = |cell| letters(cell).and_then(kinds).map_or(0, similarity);
        let path = best_path([rows.len(), columns.len()], RELATED_GAPS, score);
        let gap = |[a, b]: &[[usize; 2]; 2]| (b[0] - a[0] + b[1] - a[1] - 2) as i32;
        let gaps = path.array_windows().map(gap).filter(|&length| length > 0);
        let total = path.iter().copied().map(score).sum::<i32>()
            + gaps.map(|own| RELATED_GAPS[0] + (own - 1) * RELATED_GAPS[1]).sum::<i32>();
        let pairs: Vec<_> = path.into_iter().filter_map(letters).collect();
        let matched = pairs.iter().copied().filter_map(kinds).filter(|[a, b]| a == b).count();
        Alignment {
            accepted: total >= RELATED_SCORE && matched as f64 >= RELATED_IDENTITY * pairs.len() as f64,
            matched,
            pairs,
        }
    }
}

fn similarity(kinds: [ResidueKind; 2]) -> i32 {
    match kinds.map(ResidueKind::letter) {
        [a, b] if a == b => {
            if "CHPWY".contains(a) {
                8
            } else {
                5
            }
        }
        [a, b] if ALIKE.iter().any(|group| group.contains(a) && group.contains(b)) => 2,
        _ => -2,
    }
}

/// The cells that the best path pairs, in order.
fn best_path(
    [rows, columns]: [usize; 2],
    [open, extend]: [i32; 2],
    score: impl Fn([usize; 2]) -> i32,
) -> Vec<[usize; 2]> {
    const START: u8 = 0;
    const PAIRED: u8 = 1;
    const DOWN: u8 = 2;
    const ACROSS: u8 = 3;
    // For each cell, how its best path arrives, and a bit for each kind of gap that goes on from an earlier cell.
    let mut trace = vec![START; rows * columns];
    let (mut above, mut down) = (vec![0; columns], vec![open; columns]);
    let mut best = (0, [0, 0]);
    for row in 0..rows {
        let (mut diagonal, mut left, mut across) = (0, 0, open);
        for column in 0..columns {
            let longer = [down[column] + extend > above[column] + open, across + extend > left + open];
            down[column] = (down[column] + extend).max(above[column] + open);
            across = (across + extend).max(left + open);
            let ways = [(across, ACROSS), (down[column], DOWN), (diagonal + score([row, column]), PAIRED), (0, START)];
            let (value, way) = ways.into_iter().max_by_key(|way| way.0).unwrap_or_default();
            trace[row * columns + column] = way | u8::from(longer[0]) << DOWN | u8::from(longer[1]) << ACROSS;
            (diagonal, above[column], left) = (above[column], value, value);
            if value > best.0 {
                best = (value, [row, column]);
            }
        }
    }
    let (mut path, mut cell, mut gap) = (Vec::new(), Some(best.1), None);
    while let Some([row, column]) = cell {
        let step = trace[row * columns + column];
        let way = gap.unwrap_or(step & 3);
        gap = Some(way).filter(|&way| way >= DOWN && step >> way & 1 == 1);
        path.extend((way == PAIRED).then_some([row, column]));
        let (row, column) = (row.checked_sub(usize::from(way != ACROSS)), column.checked_sub(usize::from(way != DOWN)));
        cell = row.zip(column).filter(|_| way != START).map(Into::into);
    }
    path.reverse();
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    const UBIQUITIN: &str = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG";

    /// A dot is a residue that is left out.
    fn sequence(first: i32, text: &str) -> Sequence {
        let letter = |(number, c): (i32, char)| {
            Some(Letter { number: (number, None), kind: Some(ResidueKind::from_name(&c.to_string())?), bonded: false })
        };
        Sequence::new((first..).zip(text.chars()).filter_map(letter).collect())
    }

    /// The distinct differences in numbers, if the alignment is accepted.
    fn offsets(list: &Sequence) -> Option<Vec<i32>> {
        let structure = sequence(1, UBIQUITIN);
        let Alignment { pairs, accepted, .. } = list.by_sequence(&structure);
        let mut offsets: Vec<_> =
            pairs.iter().map(|&[a, b]| list.letters[a].number.0 - structure.letters[b].number.0).collect();
        offsets.dedup();
        accepted.then_some(offsets)
    }

    #[test]
    fn tags_mutations_insertions_and_sparse_lists_find_their_residues() {
        assert_eq!(offsets(&sequence(-9, &format!("MHHHHHHGSH{}", UBIQUITIN.replace('K', "R")))), Some(vec![0]));
        assert_eq!(offsets(&sequence(101, &UBIQUITIN.replace("GIPP", "GWWWWIPP"))), Some(vec![100, 104]));
        assert_eq!(offsets(&sequence(1, &UBIQUITIN.replace("DKEGIPPD", ""))), Some(vec![0, -8]));
        assert_eq!(offsets(&sequence(8, &UBIQUITIN.replace(|c| !"ILV".contains(c), "."))), Some(vec![7]));
    }

    #[test]
    fn a_relative_or_a_stranger_is_refused() {
        let nedd8 = "MLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG";
        assert_eq!(offsets(&sequence(1, nedd8)), None);
        assert_eq!(offsets(&sequence(1, "MQYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE")), None);
    }
}
