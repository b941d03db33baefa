//! A prediction's chains and the bonds between them, as the formats that state a sequence need them.

use std::collections::HashMap;

use nmr_molecule::Monomer;
use nmr_predict::{Prediction, Row};

/// The amino acids and the rows of the chains of one name.
pub(crate) struct Chain<'a> {
    pub name: &'a str,
    /// With their indices in the whole sequence, in ascending order.
    pub residues: Vec<(usize, &'a Monomer)>,
    pub rows: Vec<&'a Row>,
}

impl Chain<'_> {
    /// The place in the chain of the residue with this index in the whole sequence.
    pub fn place(&self, residue: usize) -> Option<usize> {
        self.residues.binary_search_by_key(&residue, |own| own.0).ok()
    }

    /// Whether the residue at a place has a peptide bond to the next one here.
    pub fn continues(&self, place: usize) -> bool {
        self.residues.get(place + 1).is_some_and(|next| self.residues[place].1.neighbours()[1] == Some(next.0))
    }

    /// Whether its last residue has a peptide bond to its first.
    pub fn is_cyclic(&self) -> bool {
        matches!(self.residues[..], [first, .., last] if last.1.neighbours()[1] == Some(first.0))
    }
}

/// An atom, by the index of its chain, the place of its residue there, and its name.
pub(crate) type LinkedAtom<'a> = (usize, usize, &'a str);

/// The bonds that the order of the chains' residues does not imply, each once.
pub(crate) fn links<'a>(chains: &[Chain<'a>]) -> Vec<[LinkedAtom<'a>; 2]> {
    let residues = || {
        let places =
            chains.iter().enumerate().flat_map(|(k, chain)| (0..chain.residues.len()).map(move |place| (k, place)));
        places.map(|(chain, place)| (chain, place, chains[chain].residues[place]))
    };
    let places: HashMap<_, _> =
        residues().map(|(chain, place, (index, residue))| (index, (chain, place, residue))).collect();
    let mut links = Vec::new();
    for (chain, place, (index, residue)) in residues() {
        for link in residue.cross_links.iter().filter(|link| index < link.partner) {
            // In an ensemble, each cysteine has the partner that it has most often.
            let returned = |other: &Monomer| other.cross_links.iter().any(|own| own.partner == index);
            let partner = places.get(&link.partner).filter(|partner| returned(partner.2));
            links.extend(partner.map(|other| [(chain, place, &*link.atom), (other.0, other.1, &*link.partner_atom)]));
        }
        let closes = chains[chain].is_cyclic() && place + 1 == chains[chain].residues.len();
        let next = residue.neighbours()[1].filter(|_| !closes && !chains[chain].continues(place));
        links.extend(next.and_then(|next| places.get(&next)).map(|next| [(chain, place, "C"), (next.0, next.1, "N")]));
    }
    links
}

/// Those that have rows, in the file's order.
pub(crate) fn chains(prediction: &Prediction) -> Vec<Chain<'_>> {
    let (mut chains, mut places) = (Vec::<Chain>::new(), HashMap::new());
    for row in &prediction.rows {
        let name = row.site.residue.chain.as_str();
        let place = *places.entry(name).or_insert(chains.len());
        if place == chains.len() {
            chains.push(Chain { name, residues: Vec::new(), rows: Vec::new() });
        }
        chains[place].rows.push(row);
    }
    for (index, residue) in prediction.sequence.iter().enumerate().filter(|residue| !residue.1.kind.is_cap()) {
        places.get(residue.id.chain.as_str()).inspect(|&&place| chains[place].residues.push((index, residue)));
    }
    chains
}
