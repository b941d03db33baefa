//! Prepares a file's protein once, and then turns each of its frames into a complete conformation.

use std::sync::Arc;

use glam::DVec3;

use crate::assemble::assemble;
use crate::geometry::handedness;
use crate::grid::PeriodicGrid;
use crate::hydrogens::{Hydroxyls, place_hydrogens};
use crate::inspect::{self, Inspection};
use crate::rebuild::{self, Placement};
use crate::survey::Survey;
use crate::whole::Molecules;
use crate::{End, Error, Flag, Flags, Frame, Listing, Note, Topology};

/// The choices that a file leaves open.
#[derive(Clone, Debug)]
pub struct Preparation {
    /// Decides the states that neither the file's hydrogens nor its residue names give.
    pub ph: f64,
    /// The only chains to keep, as if the others were not in the file.
    pub chains: Option<Vec<String>>,
}

impl Default for Preparation {
    fn default() -> Self {
        Self { ph: 7.0, chains: None }
    }
}

/// The coordinates of a [`Topology`]: whole, complete, and with prochiral atoms named by handedness.
#[derive(Clone, Debug)]
pub struct Conformation {
    /// In Å, one for each atom.
    pub positions: Vec<DVec3>,
    /// One set for each atom.
    pub flags: Vec<Flags>,
}

/// A topology, and the way from a frame of its file to a conformation of it.
#[derive(Clone, Debug)]
pub struct Protein {
    topology: Topology,
    pub(crate) listing: Arc<Listing>,
    /// For each heavy atom, the record that holds its position.
    pub(crate) sources: Vec<Option<usize>>,
    /// For each residue, the records of its hydrogens.
    pub(crate) hydrogen_records: Vec<Vec<usize>>,
    molecules: Molecules,
    rebuilt: Vec<Placement>,
    ignored: Vec<(usize, Flag)>,
    /// For each residue, the flags that hold in every frame.
    residue_flags: Vec<Flags>,
    notes: Vec<Note>,
}

impl Protein {
    /// Finds the protein in a file. `frame` decides the bonds that the listing does not state, and rebuilt rotamers.
    pub fn prepare(listing: Arc<Listing>, frame: &Frame, preparation: &Preparation) -> Result<Self, Error> {
        let mut survey = Survey::new(&listing, frame, preparation.ph)?;
        if let Some(chains) = &preparation.chains {
            crate::chains::require(&survey.residues, chains)?;
            let named = |&index: &usize| chains.iter().any(|chain| *chain == survey.residues[index].id.chain);
            survey = survey.only(&(0..survey.residues.len()).filter(named).collect::<Vec<_>>());
        }
        Self::new(survey, listing, frame)
    }

    /// Prepares each chain as if it were alone in the file, whether or not it has a name of its own.
    pub fn prepare_apart(listing: Arc<Listing>, frame: &Frame, ph: f64) -> Result<Vec<Self>, Error> {
        let survey = Survey::new(&listing, frame, ph)?;
        let chain = |&index: &usize| survey.residues[index].chain;
        let mut indices: Vec<_> = (0..survey.residues.len()).collect();
        indices.sort_by_key(chain);
        indices
            .chunk_by(|a, b| chain(a) == chain(b))
            .map(|kept| Self::new(survey.only(kept), listing.clone(), frame))
            .collect()
    }

    fn new(survey: Survey, listing: Arc<Listing>, frame: &Frame) -> Result<Self, Error> {
        let Survey { residues, found, low_plddt, disulfides, mut ignored, mut notes } = survey;
        let (topology, sources) = assemble(residues, &found, &disulfides);
        let mut residue_flags = vec![Flags::default(); found.len()];
        let (mut modified, mut caps) = (Vec::new(), Vec::new());
        for (index, (residue, found)) in topology.residues.iter().zip(&found).enumerate() {
            if found.renamed || !found.extra.is_empty() {
                residue_flags[index] |= Flag::Modified;
                ignored.extend(found.extra.iter().map(|&record| (record, Flag::Modified)));
                modified.push((residue.id.clone(), found.record(&listing).residue_name.clone(), residue.kind.code()));
            }
            if residue.before == End::Gap || residue.after == End::Gap {
                let beside = [Some(index), residue.before.residue(), residue.after.residue()];
                beside.into_iter().flatten().for_each(|index| residue_flags[index] |= Flag::Gap);
            }
            if low_plddt[index] {
                residue_flags[index] |= Flag::LowPlddt;
            }
            caps.extend(residue.kind.is_cap().then(|| (residue.kind.code(), residue.id.clone())));
        }
        let broken = topology.residues.array_windows().filter(|[a, b]| a.after == End::Gap && b.before == End::Gap);
        let gaps: Vec<_> = broken.map(|[a, b]| [a.id.clone(), b.id.clone()]).collect();
        notes.extend((!gaps.is_empty()).then_some(Note::Gaps(gaps)));
        notes.extend((!modified.is_empty()).then_some(Note::Modified(modified)));
        notes.extend((!caps.is_empty()).then_some(Note::Caps(caps)));

        let molecules = Molecules::new(&topology, &sources);
        let hydrogen_records = found.into_iter().map(|found| found.hydrogens).collect();
        let mut protein = Self {
            topology,
            listing,
            sources,
            hydrogen_records,
            molecules,
            rebuilt: Vec::new(),
            ignored,
            residue_flags,
            notes,
        };
        let mut positions = protein.listed_atoms(frame)?.positions;
        let touching = protein.inspection(&positions).touching_chains();
        protein.notes.extend((!touching.is_empty()).then_some(Note::ChainsTouch(touching)));
        protein.rebuilt = rebuild::plan(&protein.topology, &protein.sources, &mut positions);
        let mut rebuilt: Vec<_> = protein.rebuilt.iter().map(|new| protein.topology.atoms[new.atom].residue).collect();
        rebuilt.dedup();
        rebuilt.iter().for_each(|&index| protein.residue_flags[index] |= Flag::Rebuilt);
        let places: Vec<_> = rebuilt.iter().map(|&index| protein.topology.residues[index].id.clone()).collect();
        protein.notes.extend((!places.is_empty()).then_some(Note::Rebuilt(places)));
        Ok(protein)
    }

    /// The residues, atoms and bonds.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// What was left out or decided.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The indices of the file's records that a residue's heavy atoms come from.
    pub fn records(&self, residue: usize) -> impl Iterator<Item = usize> {
        self.topology.residues[residue].atoms.clone().filter_map(|atom| self.sources[atom])
    }

    /// Whether both have the same residues with the same heavy atoms listed, in whatever states.
    pub fn has_same_atoms(&self, other: &Self) -> bool {
        fn listed(protein: &Protein) -> impl Iterator<Item = impl PartialEq> {
            let topology = &protein.topology;
            topology.heavy_atoms().filter(|&atom| protein.sources[atom].is_some()).map(|atom| {
                let residue = topology.residue_of(atom);
                (residue.id.clone(), residue.kind, topology.atoms[atom].name.clone())
            })
        }
        listed(self).eq(listed(other))
    }

    /// The conformation that a frame of the file gives.
    pub fn conformation(&self, frame: &Frame) -> Result<Conformation, Error> {
        Ok(self.complete(frame, Hydroxyls::Mean)?.0)
    }

    /// A conformation, and the pairs of methyl carbons that traded places in it to be named by handedness.
    pub(crate) fn complete(
        &self,
        frame: &Frame,
        hydroxyls: Hydroxyls,
    ) -> Result<(Conformation, Vec<[usize; 2]>), Error> {
        inspect::check_frame(&self.listing, frame)?;
        let mut conformation = self.listed_atoms(frame)?;
        let positions = &mut conformation.positions;
        self.rebuilt.iter().for_each(|placement| placement.apply(positions));
        let mut traded = Vec::new();
        for (index, residue) in self.topology.residues.iter().enumerate() {
            if let Some(atoms) = residue.kind.prochiral_methyls().and_then(|names| self.topology.find_all(index, names))
                && handedness(atoms.map(|atom| positions[atom])) < 0.0
            {
                positions.swap(atoms[2], atoms[3]);
                traded.push([atoms[2], atoms[3]]);
            }
        }
        if !self.rebuilt.is_empty() {
            for atom in inspect::clashing(&self.topology, positions, &self.topology.heavy_atoms().collect::<Vec<_>>()) {
                conformation.flags[atom] |= Flag::Clash;
            }
        }
        place_hydrogens(&self.topology, positions, hydroxyls);
        self.spread_flags(frame, &mut conformation);
        Ok((conformation, traded))
    }

    fn inspection<'a>(&'a self, positions: &'a [DVec3]) -> Inspection<'a> {
        Inspection { topology: &self.topology, listing: &self.listing, sources: &self.sources, positions }
    }

    /// The file's own heavy atoms, made whole and checked.
    fn listed_atoms(&self, frame: &Frame) -> Result<Conformation, Error> {
        let position = |source: &Option<usize>| source.map_or(DVec3::ZERO, |record| frame.positions[record]);
        let mut positions: Vec<_> = self.sources.iter().map(position).collect();
        if let Some(cell) = frame.cell {
            self.molecules.unwrap(cell, &mut positions);
        }
        let bonds = (0..self.topology.residues.len()).filter_map(|index| self.topology.find_all(index, ["N", "CA"]));
        inspect::check_scale(bonds.map(|[n, ca]| positions[n].distance(positions[ca])))?;
        let inspection = self.inspection(&positions);
        let clashing = inspection.clashing()?;
        let mut residue_flags = self.residue_flags.clone();
        for atom in [inspection.strained()?, inspection.inverted()?].concat() {
            residue_flags[self.topology.atoms[atom].residue] |= Flag::Distorted;
        }
        let mut flags: Vec<_> = self.topology.atoms.iter().map(|atom| residue_flags[atom.residue]).collect();
        clashing.into_iter().for_each(|atom| flags[atom] |= Flag::Clash);
        Ok(Conformation { positions, flags })
    }

    /// Flags the atoms around ignored atoms, clashes, the loose ends of gaps, and rebuilt rings.
    fn spread_flags(&self, frame: &Frame, Conformation { positions, flags }: &mut Conformation) {
        let topology = &self.topology;
        let clashes = (0..flags.len()).filter(|&atom| flags[atom].contains(Flag::Clash)).map(|a| (a, Flag::Clash));
        let ends = topology.residues.iter().enumerate().flat_map(|(k, r)| [(k, r.before, "N"), (k, r.after, "C")]);
        let gaps =
            ends.filter(|end| end.1 == End::Gap).filter_map(|(k, _, name)| Some((topology.find(k, name)?, Flag::Gap)));
        let in_ring = |&atom: &usize| topology.atoms[atom].planar && !topology.residue_of(atom).kind.rings().is_empty();
        let rings = self.rebuilt.iter().map(|placement| placement.atom).filter(in_ring).map(|a| (a, Flag::Rebuilt));
        let own = clashes.chain(gaps).chain(rings).map(|(atom, flag)| (positions[atom], flag));
        let causes: Vec<_> = own.chain(self.ignored.iter().map(|&(k, flag)| (frame.positions[k], flag))).collect();
        let Some(reach) = causes.iter().map(|cause| cause.1.reach()).reduce(f64::max) else { return };
        let grid = PeriodicGrid::new(causes.iter().map(|cause| cause.0).enumerate(), reach, frame.cell);
        for (position, flags) in positions.iter().zip(flags) {
            grid.for_each_near(*position, |cause, offset| {
                if offset.length() <= causes[cause].1.reach() {
                    *flags |= causes[cause].1;
                }
            });
        }
    }
}
