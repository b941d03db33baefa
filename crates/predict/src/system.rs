//! A file's protein, made ready for one model: all the work that does not depend on the frame.

use std::sync::Arc;

use nmr_molecule::{Frame, Listing, Note, Preparation, Protein, ResidueId, SmolStr};

use crate::network::{Network, Part, Values};
use crate::{Error, Options};

/// An atom that gets a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// Its residue's place in the file.
    pub residue: ResidueId,
    /// The three-letter code of the amino acid, or of a modified residue's parent.
    pub residue_name: &'static str,
    /// The PDB v3 name.
    pub atom: SmolStr,
}

pub(crate) struct System<N: Network> {
    parts: Vec<Part<N::Plan>>,
    pub sites: Vec<Site>,
    /// For each site, the index of its residue among all of the parts' residues.
    pub residues: Vec<usize>,
    /// For each site, the name of its record in the file.
    pub listed_names: Vec<Option<SmolStr>>,
    pub notes: Vec<Note>,
}

impl<N: Network> System<N> {
    /// `place` names the frame in messages.
    pub(crate) fn new(
        network: &N,
        listing: Listing,
        frame: &Frame,
        options: &Options,
        place: &str,
    ) -> Result<Self, Error> {
        let proteins = prepare(listing.into(), frame, options).map_err(Error::molecule(place))?;
        let mut system = Self {
            parts: Vec::new(),
            sites: Vec::new(),
            listed_names: Vec::new(),
            residues: Vec::new(),
            notes: Vec::new(),
        };
        let mut earlier_residues = 0;
        for protein in proteins {
            let topology = protein.topology();
            let (plan, mut atoms) = network.plan(&protein, frame, place)?;
            let printed =
                |chain: &str| options.chains.is_empty() || options.chains.iter().any(|wanted| wanted == chain);
            atoms.retain(|&atom| printed(&topology.residue_of(atom).id.chain));
            for atom in atoms.iter().map(|&atom| &topology.atoms()[atom]) {
                let residue = &topology.residues()[atom.residue];
                system.sites.push(Site {
                    residue: residue.id.clone(),
                    residue_name: residue.kind.code(),
                    atom: atom.name.clone(),
                });
                system.residues.push(earlier_residues + atom.residue);
            }
            earlier_residues += topology.residues().len();
            let new: Vec<_> = protein
                .notes()
                .iter()
                .chain(N::notes(&plan))
                .filter(|note| !system.notes.contains(note))
                .cloned()
                .collect();
            system.notes.extend(new);
            if !atoms.is_empty() {
                let part = Part { featuriser: network.encoder().featuriser(topology), protein, plan, atoms };
                system.listed_names.extend(part.atoms.iter().map(|&atom| N::listed_name(&part, atom)));
                system.parts.push(part);
            }
        }
        if system.sites.is_empty() { Err(Error::NothingToPredict(place.into())) } else { Ok(system) }
    }

    /// Whether both come from the same protein atoms.
    pub(crate) fn has_same_atoms(&self, other: &Self) -> bool {
        let mut pairs = self.parts.iter().zip(&other.parts);
        self.parts.len() == other.parts.len() && pairs.all(|(own, other)| own.protein.has_same_atoms(&other.protein))
    }

    /// The values and flags of each site in one frame. `first` is the system of the structure's first model.
    pub(crate) fn predict(&self, network: &N, first: &Self, frame: &Frame, place: &str) -> Result<Values, Error> {
        let mut all = Values::default();
        for (part, first) in self.parts.iter().zip(&first.parts) {
            let Values { numbers, flags } = network.predict(part, &first.plan, frame, place)?;
            all.numbers.extend(numbers);
            all.flags.extend(flags);
        }
        if all.numbers.iter().all(|number| number.is_finite()) { Ok(all) } else { Err(Error::NotFinite(place.into())) }
    }
}

fn prepare(listing: Arc<Listing>, frame: &Frame, options: &Options) -> Result<Vec<Protein>, nmr_molecule::Error> {
    let only =
        |chains: Option<Vec<String>>| Protein::prepare(listing.clone(), frame, &Preparation { ph: options.ph, chains });
    if !options.isolate {
        let protein = only(None)?;
        protein.topology().require_chains(&options.chains)?;
        Ok(vec![protein])
    } else if options.chains.is_empty() {
        Protein::prepare_apart(listing, frame, options.ph)
    } else {
        Ok(vec![only(Some(options.chains.clone()))?])
    }
}
