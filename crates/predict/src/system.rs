//! A file's protein, made ready for one model: all the work that does not depend on the frame.

use std::sync::Arc;

use nmr_extras::InputFiles;
use nmr_molecule::{Frame, Listing, Monomer, Note, Preparation, Protein, ResidueId, SmolStr};

use crate::network::{Network, Part, Shot, Values};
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
    pub sequence: Vec<Monomer>,
    /// For each site, the index of its residue in the sequence.
    pub residues: Vec<usize>,
    /// For each site, the name of its record in the file.
    pub listed_names: Vec<Option<SmolStr>>,
    pub notes: Vec<Note>,
}

impl<N: Network> System<N> {
    pub(crate) fn new(
        network: &N,
        listing: Listing,
        Shot { frame, place }: Shot,
        extras: &InputFiles,
        options: &Options,
    ) -> Result<Self, Error> {
        let proteins = prepare(listing.into(), frame, options).map_err(Error::molecule(place))?;
        let mut system = Self {
            parts: Vec::new(),
            sites: Vec::new(),
            sequence: Vec::new(),
            listed_names: Vec::new(),
            residues: Vec::new(),
            notes: Vec::new(),
        };
        for protein in proteins {
            let topology = protein.topology();
            let printed =
                |chain: &str| options.chains.is_empty() || options.chains.iter().any(|wanted| wanted == chain);
            let is_chosen =
                |residue, chosen: &[bool]| protein.records(residue).any(|record| chosen.get(record) == Some(&true));
            let wanted = |atom: usize| {
                let own = &topology.atoms()[atom];
                printed(&topology.residue_of(atom).id.chain)
                    && options.atoms.contains(&own.name)
                    && options.chosen.as_ref().is_none_or(|chosen| is_chosen(own.residue, chosen))
            };
            let (plan, atoms) = network.plan(&protein, Shot { frame, place }, wanted)?;
            for atom in atoms.iter().map(|&atom| &topology.atoms()[atom]) {
                let residue = &topology.residues()[atom.residue];
                system.sites.push(Site {
                    residue: residue.id.clone(),
                    residue_name: residue.kind.code(),
                    atom: atom.name.clone(),
                });
                system.residues.push(system.sequence.len() + atom.residue);
            }
            system.sequence.extend(topology.sequence(system.sequence.len()));
            let new: Vec<_> = protein
                .notes()
                .iter()
                .chain(N::notes(&plan))
                .filter(|note| !system.notes.contains(note))
                .cloned()
                .collect();
            system.notes.extend(new);
            if !atoms.is_empty() {
                let supplied = extras.supply(network.producers(), topology)?;
                let part = Part { featuriser: network.featuriser(topology), supplied, protein, plan, atoms };
                system.listed_names.extend(part.atoms.iter().map(|&atom| N::listed_name(&part, atom)));
                system.parts.push(part);
            }
        }
        let unused = options.atoms.unused(system.sites.iter().map(|site| site.atom.as_str()));
        system.notes.extend((!unused.is_empty()).then_some(Note::NoSuchAtoms(unused)));
        if system.sites.is_empty() { Err(Error::NothingToPredict(place.into())) } else { Ok(system) }
    }

    /// Whether both come from the same protein atoms.
    pub(crate) fn has_same_atoms(&self, other: &Self) -> bool {
        let mut pairs = self.parts.iter().zip(&other.parts);
        self.parts.len() == other.parts.len() && pairs.all(|(own, other)| own.protein.has_same_atoms(&other.protein))
    }

    /// The atoms that a frame's graph has, whether or not they get rows.
    pub(crate) fn atoms(&self) -> usize {
        self.parts.iter().map(|part| part.protein.topology().atoms().len()).sum()
    }

    /// The values and flags of each site in each frame. `first` is the system of the structure's first model.
    pub(crate) fn predict(&self, network: &N, first: &Self, frames: &[Shot]) -> Result<Vec<Values>, Error> {
        let mut all = vec![Values::default(); frames.len()];
        for (part, first) in self.parts.iter().zip(&first.parts) {
            for (all, Values { numbers, flags }) in all.iter_mut().zip(network.predict(part, &first.plan, frames)?) {
                all.numbers.extend(numbers);
                all.flags.extend(flags);
            }
        }
        match all.iter().position(|values| !values.numbers.iter().all(|number| number.is_finite())) {
            Some(frame) => Err(Error::NotFinite(frames[frame].place.into())),
            None => Ok(all),
        }
    }
}

pub(crate) fn prepare(
    listing: Arc<Listing>,
    frame: &Frame,
    options: &Options,
) -> Result<Vec<Protein>, nmr_molecule::Error> {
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
