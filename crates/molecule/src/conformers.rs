//! Chooses one record for each atom of a residue that lists some atoms several times.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::ListedAtom;
use crate::names::{self, Particle};

/// The records that have no conformer letter, and those of one whole conformer.
///
/// That is the most occupied conformer, or one that has all of its heavy atoms and more. Ties go to the earlier letter.
/// A conformer of another part of the residue, which shares no atom with it, is taken too.
pub(crate) fn choose(atoms: &[ListedAtom], group: &[usize]) -> Vec<usize> {
    let mut letters: Vec<char> = group.iter().filter_map(|&index| atoms[index].conformer).collect();
    letters.sort_unstable();
    letters.dedup();
    let members = |letter| group.iter().copied().filter(move |&index| atoms[index].conformer == letter);
    let heavy_names = |letter: char| -> HashSet<_> {
        let heavy = members(Some(letter)).filter(|&index| names::particle(&atoms[index]) == Particle::Heavy);
        heavy.map(|index| &atoms[index].name).collect()
    };
    let residue_name = |letter: char| members(Some(letter)).next().map(|index| &atoms[index].residue_name);
    // In thousandths, so that rounding in the mean cannot break a tie.
    let occupancy = |letter: char| {
        let sum: f32 = members(Some(letter)).map(|index| atoms[index].occupancy.unwrap_or(1.0)).sum();
        (1000.0 * sum / members(Some(letter)).count() as f32).round() as i64
    };
    letters.sort_by_cached_key(|&letter| Reverse(occupancy(letter)));
    let Some(&first) = letters.first() else { return group.to_vec() };
    letters.retain(|&letter| residue_name(letter) == residue_name(first));
    let covers = |other: char, own: char| {
        let (other, own) = (heavy_names(other), heavy_names(own));
        other.len() > own.len() && other.is_superset(&own)
    };
    let best = letters.iter().fold(first, |best, &letter| if covers(letter, best) { letter } else { best });

    let (mut chosen, mut taken) = (Vec::from_iter(members(Some(best)).chain(members(None))), heavy_names(best));
    for letter in letters.into_iter().filter(|&letter| letter != best) {
        let own = heavy_names(letter);
        if !own.is_empty() && own.is_disjoint(&taken) {
            taken.extend(own);
            chosen.extend(members(Some(letter)));
        }
    }
    chosen
}

/// Keeps the first record of each heavy atom, or a later one that is more occupied.
///
/// Programs that drop conformer letters leave an atom listed twice. Hydrogens may share a name, so one goes only if
/// `coincide` holds for its two records.
pub(crate) fn without_repeats(
    atoms: &[ListedAtom],
    records: &[usize],
    coincide: impl Fn(usize, usize) -> bool,
) -> Vec<usize> {
    let mut kept: Vec<usize> = Vec::new();
    for &index in records {
        let atom = &atoms[index];
        let repeats = |earlier: usize| {
            atoms[earlier].name.eq_ignore_ascii_case(&atom.name)
                && (names::particle(atom) == Particle::Heavy || coincide(earlier, index))
        };
        match kept.iter_mut().find(|earlier| repeats(**earlier)) {
            Some(earlier) if atom.occupancy > atoms[*earlier].occupancy => *earlier = index,
            Some(_) => {}
            None => kept.push(index),
        }
    }
    kept
}
