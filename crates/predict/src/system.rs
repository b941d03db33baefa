//! A file's protein, made ready for one model: all the work that does not depend on the frame.

use std::sync::Arc;

use nmr_extras::InputFiles;
use nmr_molecule::{Consensus, Element, Frame, Listing, Monomer, Note, Preparation, Protein, View};

use crate::network::{LabelledFrame, Names, Network, Part, Values};
use crate::{Error, Options, Site};

/// What all the frames of one run are prepared with.
pub(crate) struct Setup<'a, N> {
    pub network: &'a N,
    pub extras: &'a InputFiles,
    pub options: &'a Options,
    pub consensus: Arc<Consensus>,
}

/// Orders the atoms of a residue as its topology does, whichever protons it has: the heavy atoms by their place, and
/// then the hydrogens by their carrier's. Hydrogens on one carrier go by name.
pub(crate) type Rank = (bool, usize);

pub(crate) struct System<N: Network> {
    pub parts: Vec<Part<N::Plan>>,
    pub sites: Vec<Site>,
    pub sequence: Vec<Monomer>,
    /// For each site, the index of its residue in the sequence, and its rank there.
    pub places: Vec<(usize, Rank)>,
    pub names: Vec<Names>,
    pub notes: Vec<Note>,
}

impl<N: Network> System<N> {
    pub(crate) fn new(
        &Setup { network, extras, options, ref consensus }: &Setup<N>,
        listing: Arc<Listing>,
        LabelledFrame { frame, place }: LabelledFrame,
    ) -> Result<Self, Error> {
        let proteins =
            prepare(listing, frame, options, network.view(), consensus.clone()).map_err(Error::molecule(place))?;
        let (parts, sites, sequence, names, places, notes) = Default::default();
        let mut system = Self { parts, sites, sequence, names, places, notes };
        for protein in proteins {
            let topology = protein.topology();
            let is_chosen =
                |residue, chosen: &[bool]| protein.records(residue).any(|record| chosen.get(record) == Some(&true));
            let wanted = |atom: usize| {
                let own = &topology.atoms()[atom];
                options.selects(&protein.sequence()[own.residue], &own.name)
                    && !protein.is_stand_in(atom)
                    && options.chosen.as_ref().is_none_or(|chosen| is_chosen(own.residue, chosen))
            };
            let (plan, atoms) = network.plan(&protein, options.sample, LabelledFrame { frame, place }, wanted)?;
            for (index, atom) in atoms.iter().map(|&atom| (atom, &topology.atoms()[atom])) {
                let residue = &topology.residues()[atom.residue];
                let residue_name = residue.kind.code();
                system.sites.push(Site { residue: residue.id.clone(), residue_name, atom: atom.name.clone() });
                let carrier = atom.parent.filter(|_| atom.element == Element::H);
                let rank = (carrier.is_some(), carrier.unwrap_or(index) - residue.atoms.start);
                system.places.push((system.sequence.len() + atom.residue, rank));
            }
            let earlier = system.sequence.len();
            system.sequence.extend(protein.sequence().iter().map(|residue| residue.after(earlier)));
            let new: Vec<_> =
                protein.notes().chain(N::notes(&plan)).filter(|note| !system.notes.contains(note)).cloned().collect();
            system.notes.extend(new);
            if !atoms.is_empty() {
                let supplied = extras.supply(&network.inputs().producers, topology)?;
                let part = Part { featuriser: network.featuriser(topology), supplied, protein, plan, atoms };
                system.names.extend(part.atoms.iter().map(|&atom| N::names(&part, atom)));
                system.parts.push(part);
            }
        }
        let atoms =
            system.places.iter().zip(&system.sites).map(|(place, site)| (&system.sequence[place.0], &*site.atom));
        system.notes.extend(options.unused(atoms));
        if system.sites.is_empty() { Err(Error::NothingToPredict(place.into())) } else { Ok(system) }
    }

    /// Whether both have the same residues, in the same parts.
    pub(crate) fn has_same_residues(&self, other: &Self) -> bool {
        let same = |(own, other): (&Monomer, &Monomer)| (&own.id, own.kind) == (&other.id, other.kind);
        (self.parts.len(), self.sequence.len()) == (other.parts.len(), other.sequence.len())
            && self.sequence.iter().zip(&other.sequence).all(same)
    }

    /// Whether it serves another frame of its listing.
    pub(crate) fn fits(&self, frame: &Frame) -> bool {
        self.parts.first().is_some_and(|part| part.protein.fits(frame))
    }

    /// The atoms that a frame's graph has, whether or not they get rows.
    pub(crate) fn atoms(&self) -> usize {
        self.parts.iter().map(|part| part.protein.topology().with_hetero().atoms().len()).sum()
    }

    /// The values and flags of each site in each frame. `first` is the system of the structure's first model.
    pub(crate) fn predict(&self, network: &N, first: &Self, frames: &[LabelledFrame]) -> Result<Vec<Values>, Error> {
        let mut all = vec![Values::default(); frames.len()];
        for (part, first) in self.parts.iter().zip(&first.parts) {
            for (all, values) in all.iter_mut().zip(network.predict(part, &first.plan, frames)?) {
                all.append(values);
            }
        }
        match all.iter().position(|values| !values.is_finite()) {
            Some(frame) => Err(Error::NotFinite(frames[frame].place.into())),
            None => Ok(all),
        }
    }
}

pub(crate) fn prepare(
    listing: Arc<Listing>,
    frame: &Frame,
    options: &Options,
    view: View,
    consensus: Arc<Consensus>,
) -> Result<Vec<Protein>, nmr_molecule::Error> {
    let chains = Some(options.chains.clone()).filter(|chains| options.isolate && !chains.is_empty());
    let &Options { sample, without_ligands, .. } = options;
    let preparation = Preparation { sample, chains, without_ligands, view, consensus: Some(consensus) };
    if options.isolate && options.chains.is_empty() {
        return Protein::prepare_apart(listing, frame, &preparation);
    }
    let protein = Protein::prepare(listing, frame, &preparation)?;
    protein.topology().require_chains(&options.chains)?;
    Ok(vec![protein])
}
