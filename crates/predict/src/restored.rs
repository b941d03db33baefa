//! A prediction from the rows of a table that was saved or handed out.

use std::collections::{BTreeMap, HashMap, HashSet};

use nmr_molecule::{Monomer, ResidueId, ResidueKind, Sample};

use crate::{Error, Prediction, Row, Site};

impl Site {
    /// From a table's labels, unless the residue is no amino acid or cap.
    pub fn labelled(chain: &str, number: i32, insertion: &str, residue_name: &str, atom: &str) -> Option<Self> {
        let residue =
            ResidueId { chain: chain.into(), number, insertion: insertion.chars().next(), ..ResidueId::default() };
        Some(Self { residue, residue_name: ResidueKind::from_name(residue_name)?.code(), atom: atom.into() })
    }
}

fn key(id: &ResidueId) -> (&str, i32, Option<char>) {
    (&id.chain, id.number, id.insertion)
}

impl Prediction {
    /// Puts rows in the order of a sequence, and points each to its residue there. Unless the given `sequence` has all
    /// of their residues, it is made from their labels. Messages call the table `name`.
    /// # Errors
    /// Fails if there are no rows, or an atom is unknown or has several.
    pub fn of_rows(name: &str, mut rows: Vec<Row>, sequence: Vec<Monomer>, sample: Sample) -> Result<Self, Error> {
        let fault = |cause: String| Error::NotATable { table: name.into(), cause };
        let known: HashSet<_> = sequence.iter().map(|own| (key(&own.id), own.kind.code())).collect();
        let is_complete = rows.iter().all(|row| known.contains(&(key(&row.site.residue), row.site.residue_name)));
        let sequence = if is_complete { sequence } else { sequence_of(&rows, sample) };
        let places: HashMap<_, _> = sequence.iter().enumerate().map(|(place, own)| (key(&own.id), place)).collect();
        let mut seen = HashSet::new();
        for row in &mut rows {
            let Site { residue, residue_name, atom } = &row.site;
            let place = places.get(&key(residue)).copied().filter(|&k| sequence[k].kind.site_of(atom).is_some());
            row.residue = place.ok_or_else(|| fault(format!("{residue} {residue_name} has no atom {atom}")))?;
            if !seen.insert((row.residue, atom.clone())) {
                return Err(fault(format!("{residue} {atom} has several rows")));
            }
        }
        rows.sort_by_key(|row| row.residue);
        let frames = rows.iter().map(|row| row.frames).max().ok_or_else(|| fault("it has no rows".into()))?;
        Ok(Self { frames, ..Self::new(rows, sequence, sample) })
    }
}

fn sequence_of(rows: &[Row], sample: Sample) -> Vec<Monomer> {
    let (mut chains, mut places) = (Vec::new(), HashMap::new());
    for Site { residue, residue_name, .. } in rows.iter().map(|row| &row.site) {
        let chain = *places.entry(&residue.chain).or_insert(chains.len());
        chains.resize_with(places.len(), BTreeMap::new);
        chains[chain].insert(key(residue), (residue.clone(), ResidueKind::from_name(residue_name)));
    }
    Monomer::of_chains(chains.into_iter().map(|chain| Monomer::with_gaps(chain.into_values())), sample.ph)
}
