//! Prepares a file's protein once, and then turns each of its frames into a complete conformation.

use std::sync::Arc;

use glam::DVec3;

use crate::assemble::assemble;
use crate::bonds::Fit;
use crate::geometry::handedness;
use crate::grid::PeriodicGrid;
use crate::hetero::{Placement, perceive};
use crate::hydrogens::{Hydroxyls, place_hydrogens};
use crate::inspect::{self, Inspection};
use crate::survey::{Surroundings, Survey};
use crate::whole::Molecules;
use crate::{
    Conformation, End, Error, Flag, Flags, Frame, Listing, Monomer, Note, Preparation, Residue, Topology,
    modifications, rebuild, solvent,
};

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
    hetero: Placement,
    /// The heavy atoms that the file lacks.
    missing: Vec<usize>,
    /// The records of modified residues that their parents lack.
    extra: Vec<usize>,
    /// For each atom, whether a modification changes it.
    changed: Vec<bool>,
    surroundings: Arc<Surroundings>,
    /// For each residue, the flags that hold in every frame.
    residue_flags: Vec<Flags>,
    notes: Vec<Note>,
}

impl Protein {
    /// Finds the protein in a file. `frame` decides the bonds that the listing does not state.
    /// # Errors
    /// Fails if there is no all-atom protein, a chain that is asked for is missing, or the frame is unusable.
    pub fn prepare(listing: Arc<Listing>, frame: &Frame, preparation: &Preparation) -> Result<Self, Error> {
        let mut survey = Survey::new(&listing, frame, preparation)?;
        if let Some(chains) = &preparation.chains {
            crate::topology::require_chains(&survey.residues, chains)?;
            let named = |&index: &usize| chains.iter().any(|chain| *chain == survey.residues[index].id.chain);
            survey = survey.only(&(0..survey.residues.len()).filter(named).collect::<Vec<_>>());
        }
        Self::new(survey, listing, frame)
    }

    /// Prepares every chain as if it were alone in the file, whether or not it has a name of its own.
    /// # Errors
    /// Fails as [`Self::prepare`] does.
    pub fn prepare_apart(listing: Arc<Listing>, frame: &Frame, preparation: &Preparation) -> Result<Vec<Self>, Error> {
        let survey = Survey::new(&listing, frame, preparation)?;
        let chain = |&index: &usize| survey.residues[index].chain;
        let mut indices: Vec<_> = (0..survey.residues.len()).collect();
        indices.sort_by_key(chain);
        let chains = indices.chunk_by(|a, b| chain(a) == chain(b));
        chains.map(|kept| Self::new(survey.only(kept), listing.clone(), frame)).collect()
    }

    fn new(survey: Survey, listing: Arc<Listing>, frame: &Frame) -> Result<Self, Error> {
        let groups = survey.hetero_groups(&listing, frame);
        let Survey { residues, found, low_plddt, cross_links, surroundings, .. } = survey;
        let (mut topology, sources) = assemble(residues, &found, &cross_links);
        let (hetero, hetero_records) = perceive(&groups, (&topology, &sources), &listing, frame);
        topology.hetero = hetero;
        let mut residue_flags = vec![Flags::default(); found.len()];
        let (mut modified, mut caps) = (Vec::new(), Vec::new());
        for (index, (residue, found)) in topology.residues.iter().zip(&found).enumerate() {
            if found.renamed || !found.extra.is_empty() || !found.substituted.is_empty() {
                residue_flags[index] |= Flag::Modified;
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
        let is_gap = |[a, b]: &&[Residue; 2]| a.after == End::Gap && b.before == End::Gap && a.chain == b.chain;
        let gaps: Vec<_> =
            topology.residues.array_windows().filter(is_gap).map(|pair| pair.clone().map(|r| r.id)).collect();
        let missing: Vec<_> = topology.heavy_atoms().filter(|&atom| sources[atom].is_none()).collect();
        let mut rebuilt: Vec<_> = missing.iter().map(|&atom| topology.atoms[atom].residue).collect();
        rebuilt.dedup();
        rebuilt.iter().for_each(|&index| residue_flags[index] |= Flag::Rebuilt);
        let rebuilt: Vec<_> = rebuilt.iter().map(|&index| topology.residues[index].id.clone()).collect();
        let changed = modifications::changed_atoms(&topology, &found, &sources);
        let substituted = topology.atoms.iter().zip(&changed).filter(|(_, changed)| **changed);
        let substituted: Vec<_> =
            substituted.map(|(atom, _)| (topology.residues[atom.residue].id.clone(), atom.name.clone())).collect();

        let mut protein = Self {
            molecules: Molecules::new(&topology, &sources),
            hetero: Placement::new(&topology, hetero_records),
            extra: found.iter().flat_map(|found| found.extra.iter().copied()).collect(),
            hydrogen_records: found.into_iter().map(|found| found.hydrogens).collect(),
            topology,
            listing,
            sources,
            missing,
            changed,
            surroundings,
            residue_flags,
            notes: Vec::new(),
        };
        let touching = protein.inspection(&protein.listed_atoms(frame)?.positions).touching_chains();
        let notes = [
            (!gaps.is_empty()).then_some(Note::Gaps(gaps)),
            (!modified.is_empty()).then_some(Note::Modified(modified)),
            (!substituted.is_empty()).then_some(Note::Substituted(substituted)),
            (!caps.is_empty()).then_some(Note::Caps(caps)),
            (!touching.is_empty()).then_some(Note::ChainsTouch(touching)),
            (!rebuilt.is_empty()).then_some(Note::Rebuilt(rebuilt)),
        ];
        protein.notes.extend(notes.into_iter().flatten());
        Ok(protein)
    }

    /// The residues, atoms and bonds.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// What was left out or decided: first of the whole file, and then of these chains.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.surroundings.notes.iter().chain(&self.notes)
    }

    /// Whether a modification replaces an atom or is bonded to it. It is then only a stand-in for its neighbours.
    pub fn is_stand_in(&self, atom: usize) -> bool {
        self.changed[atom]
    }

    /// Its residues in a frame, as they would be indexed after `earlier` others. The frame has all of the file's atoms.
    pub fn sequence(&self, frame: &Frame, earlier: usize) -> Vec<Monomer> {
        self.topology.sequence(&self.whole(frame), earlier)
    }

    /// Whether the whole file has the same disulfides in this frame as in the one that it was prepared with.
    pub fn has_disulfides_of(&self, frame: &Frame) -> bool {
        // A frame of another size is refused when its conformation is built.
        frame.positions.len() != self.listing.atoms.len() || self.surroundings.disulfides.hold_in(&self.listing, frame)
    }

    /// The indices of the file's records that a residue's heavy atoms come from.
    pub fn records(&self, residue: usize) -> impl Iterator<Item = usize> {
        self.topology.residues[residue].atoms.clone().filter_map(|atom| self.sources[atom])
    }

    /// The conformation that a frame of the file gives. Missing side chains are packed anew for it.
    /// # Errors
    /// Fails if the frame has other atoms or wrong units, or is mirrored, overlaid or in pieces.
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
        rebuild::pack(&self.topology, &self.sources, positions);
        let mut traded = Vec::new();
        for (index, residue) in self.topology.residues.iter().enumerate() {
            if let Some(atoms) = residue.kind.prochiral_methyls().and_then(|names| self.topology.find_all(index, names))
                && handedness(atoms.map(|atom| positions[atom])) < 0.0
            {
                positions.swap(atoms[2], atoms[3]);
                traded.push([atoms[2], atoms[3]]);
            }
        }
        if !self.missing.is_empty() {
            for atom in inspect::clashing(&self.topology, positions, &self.topology.heavy_atoms().collect::<Vec<_>>()) {
                conformation.flags[atom] |= Flag::Clash;
            }
        }
        place_hydrogens(&self.topology, positions, hydroxyls);
        conformation.hetero_positions = self.hetero.positions(&self.topology, positions, frame);
        self.spread_flags(frame, &mut conformation);
        Ok((conformation, traded))
    }

    fn inspection<'a>(&'a self, positions: &'a [DVec3]) -> Inspection<'a> {
        Inspection { topology: &self.topology, listing: &self.listing, sources: &self.sources, positions }
    }

    /// The positions of the heavy atoms that the file has, with each molecule in one piece.
    fn whole(&self, frame: &Frame) -> Vec<DVec3> {
        let position = |source: &Option<usize>| source.and_then(|record| frame.positions.get(record)).copied();
        let mut positions: Vec<_> = self.sources.iter().map(|source| position(source).unwrap_or_default()).collect();
        if let Some(cell) = frame.cell {
            self.molecules.unwrap(cell, &mut positions);
        }
        positions
    }

    /// The file's own heavy atoms, made whole and checked.
    fn listed_atoms(&self, frame: &Frame) -> Result<Conformation, Error> {
        let positions = self.whole(frame);
        let bonds = (0..self.topology.residues.len()).filter_map(|index| self.topology.find_all(index, ["N", "CA"]));
        inspect::check_scale(bonds.map(|[n, ca]| positions[n].distance(positions[ca])))?;
        let inspection = self.inspection(&positions);
        let clashing = inspection.clashing()?;
        let mut residue_flags = self.residue_flags.clone();
        let unsound = inspection.unsound_bonds()?;
        for atom in unsound.iter().flat_map(|bond| bond.ends).chain(inspection.inverted()?) {
            residue_flags[self.topology.atoms[atom].residue] |= Flag::Distorted;
        }
        let mut flags: Vec<_> = self.topology.atoms.iter().map(|atom| residue_flags[atom.residue]).collect();
        clashing.into_iter().for_each(|atom| flags[atom] |= Flag::Clash);
        let broken_bonds = unsound.iter().filter(|bond| bond.fit == Fit::Broken).map(|bond| bond.ends).collect();
        Ok(Conformation { positions, flags, broken_bonds, hetero_positions: Vec::new() })
    }

    /// Flags the atoms around ignored atoms, bound ions, clashes, the loose ends of gaps, and rebuilt rings.
    fn spread_flags(&self, frame: &Frame, Conformation { positions, flags, .. }: &mut Conformation) {
        let topology = &self.topology;
        let clashes = (0..flags.len()).filter(|&atom| flags[atom].contains(Flag::Clash)).map(|a| (a, Flag::Clash));
        let ends = topology.residues.iter().enumerate().flat_map(|(k, r)| [(k, r.before, "N"), (k, r.after, "C")]);
        let gaps =
            ends.filter(|end| end.1 == End::Gap).filter_map(|(k, _, name)| Some((topology.find(k, name)?, Flag::Gap)));
        let in_ring = |&atom: &usize| topology.atoms[atom].planar && !topology.residue_of(atom).kind.rings().is_empty();
        let rings = self.missing.iter().copied().filter(in_ring).map(|a| (a, Flag::Rebuilt));
        let own = clashes.chain(gaps).chain(rings).map(|(atom, flag)| (positions[atom], flag));
        let atoms = topology.atoms.iter().zip(&*positions).map(|(atom, &at)| (atom.residue, atom.name.as_str(), at));
        let ions = solvent::bound(&self.surroundings.ions, frame, atoms).into_iter().map(|ion| (ion.record, ion.flag));
        let extra = self.extra.iter().map(|&record| (record, Flag::Modified));
        let others = self.surroundings.ignored.iter().copied().chain(ions).chain(extra);
        // One chain of a large assembly is far from most of the ligands.
        let [low, high] =
            [DVec3::min, DVec3::max].map(|bound| positions.iter().copied().reduce(bound).unwrap_or_default());
        let in_reach =
            |&(at, flag): &(DVec3, Flag)| frame.cell.is_some() || at.distance(at.clamp(low, high)) <= flag.reach();
        let others = others.map(|(record, flag)| (frame.positions[record], flag)).filter(in_reach);
        let causes: Vec<_> = own.chain(others).collect();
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
