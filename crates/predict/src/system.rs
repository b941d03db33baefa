//! A file's protein, made ready for one model: all the work that does not depend on the frame.

use std::sync::Arc;

use nmr_graph::Featuriser;
use nmr_molecule::{Flag, Flags, Frame, Listing, Note, Preparation, Protein, ResidueId, SmolStr};
use nmr_shift::{Labels, ShiftModel};
use nmr_units::Shift;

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

/// Chains that are predicted together.
struct Part {
    protein: Protein,
    featuriser: Featuriser,
    labels: Labels,
    /// The atoms that get rows, in ascending order.
    atoms: Vec<usize>,
}

pub(crate) struct System {
    parts: Vec<Part>,
    pub sites: Vec<Site>,
    /// For each site, the index of its residue among all of the parts' residues.
    pub residues: Vec<usize>,
    pub notes: Vec<Note>,
}

impl System {
    /// `place` names the frame in messages.
    pub(crate) fn new(
        model: &ShiftModel,
        listing: Listing,
        frame: &Frame,
        options: &Options,
        place: &str,
    ) -> Result<Self, Error> {
        let proteins =
            prepare(listing.into(), frame, options).map_err(|cause| Error::Molecule { place: place.into(), cause })?;
        let mut system = Self { parts: Vec::new(), sites: Vec::new(), residues: Vec::new(), notes: Vec::new() };
        let mut earlier_residues = 0;
        for protein in proteins {
            let topology = protein.topology();
            let labels = model.fitted().labels(topology)?;
            let mut atoms = model.fitted().predicted_atoms(&labels);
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
            let new: Vec<_> = protein.notes().iter().filter(|note| !system.notes.contains(note)).cloned().collect();
            system.notes.extend(new);
            if !atoms.is_empty() {
                system.parts.push(Part { featuriser: Featuriser::new(topology), protein, labels, atoms });
            }
        }
        if system.sites.is_empty() { Err(Error::NothingToPredict(place.into())) } else { Ok(system) }
    }

    /// Whether both come from the same protein atoms.
    pub(crate) fn has_same_atoms(&self, other: &Self) -> bool {
        let mut pairs = self.parts.iter().zip(&other.parts);
        self.parts.len() == other.parts.len() && pairs.all(|(own, other)| own.protein.has_same_atoms(&other.protein))
    }

    /// The shift and flags of each site in one frame.
    pub(crate) fn predict(
        &self,
        model: &ShiftModel,
        frame: &Frame,
        place: &str,
    ) -> Result<(Vec<Shift>, Vec<Flags>), Error> {
        let (mut shifts, mut flags) = (Vec::new(), Vec::new());
        for Part { protein, featuriser, labels, atoms } in &self.parts {
            let conformation =
                protein.conformation(frame).map_err(|cause| Error::Molecule { place: place.into(), cause })?;
            let batch = featuriser.batch(&conformation.positions, model.config().graph());
            let predicted = model.predict(labels, batch, atoms)?;
            let topology = protein.topology();
            for &atom in atoms {
                // Atoms that exchange faster than a spectrometer can tell share one peak, and so each other's flags.
                let (mut sum, mut count, mut shared) = (0.0, 0.0, Flags::default());
                for (row, equivalent) in
                    topology.equivalents(atom).filter_map(|k| Some((atoms.binary_search(&k).ok()?, k)))
                {
                    (sum, count) = (sum + predicted[row].0, count + 1.0);
                    shared |= conformation.flags[equivalent];
                }
                if labels.untrained[topology.atoms()[atom].residue] {
                    shared |= Flag::UntrainedState;
                }
                shifts.push(Shift(sum / count));
                flags.push(shared);
            }
        }
        if shifts.iter().all(|shift| shift.0.is_finite()) {
            Ok((shifts, flags))
        } else {
            Err(Error::NotFinite(place.into()))
        }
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
