//! Prepares a file's protein once, and then turns each of its frames into a complete conformation.

use std::sync::Arc;

use glam::DVec3;

use crate::assemble::assemble;
use crate::bonds::Fit;
use crate::cautions::residue_flags;
use crate::found::Found;
use crate::geometry::handedness;
use crate::grid::PeriodicGrid;
use crate::hetero::{Perceived, Placement, Selection, add_complex, mark_paramagnetic, perceive};
use crate::hydrogens::{Hydroxyls, place_hydrogens, through_hydrogens};
use crate::inspect::{self, Inspection};
use crate::protonation::{in_sample, standardise};
use crate::survey::{Surroundings, Survey};
use crate::whole::Molecules;
use crate::{
    Conformation, End, Error, Flag, Flags, Frame, Gradient, Listing, Monomer, Note, Preparation, State, Topology, View,
    assembly, modifications, rebuild, solvent,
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
    stand_ins: Vec<bool>,
    selection: Selection,
    /// The positions of the atoms of the first assembly's other copies that are near the protein.
    buried: Vec<DVec3>,
    sequence: Vec<Monomer>,
    surroundings: Arc<Surroundings>,
    /// For each residue, the flags that hold in every frame.
    residue_flags: Vec<Flags>,
    notes: Vec<Note>,
}

/// How a conformation was made of its frame.
#[derive(Clone, Debug)]
pub struct Completion {
    rebuilt: Vec<rebuild::Placement>,
    /// The pairs of methyl carbons that traded places to be named by handedness.
    pub(crate) traded: Vec<[usize; 2]>,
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
        Self::new(survey, listing, frame, preparation)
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
        chains.map(|kept| Self::new(survey.only(kept), listing.clone(), frame, preparation)).collect()
    }

    fn new(survey: Survey, listing: Arc<Listing>, frame: &Frame, preparation: &Preparation) -> Result<Self, Error> {
        let &Preparation { sample, view, .. } = preparation;
        let Survey { mut residues, mut found, cross_links, surroundings, is_isolated } = survey;
        let mut selection = Selection::new((&found, is_isolated), &surroundings.others, &listing, frame);
        let perceived = perceive(&std::mem::take(&mut selection.groups), &found, &listing, frame);
        modifications::find_substituted(&mut found, &perceived);
        let attachments = modifications::attachments(&found, &perceived);
        let states = Vec::from_iter(residues.iter().zip(&found).map(|own| in_sample(own.0, own.1, sample.ph)));
        if view == View::Standard {
            residues.iter_mut().zip(&found).for_each(|(residue, found)| standardise(residue, found));
        }

        let (mut topology, sources) = assemble(residues, &found, &cross_links, view);
        let Perceived { mut hetero, records, bonds } = perceived;
        for (atom, (residue, name)) in bonds {
            hetero.atoms[atom].bonded_to_protein.extend(topology.find(residue, name));
        }
        let mut notes = mark_paramagnetic(&mut hetero, sample.paramagnetic);
        notes.extend(selection.note.take());
        topology.hetero = hetero;
        if view != View::Protein && !records.is_empty() {
            add_complex(&mut topology, &sources, &records, frame);
        }
        let (residue_flags, flag_notes) = residue_flags(&topology, &found, &sources, &listing);
        let mut stand_ins = modifications::changed_atoms(&topology, &found, &sources);
        let changed = topology.atoms.iter().zip(&stand_ins).filter(|(_, changed)| **changed);
        let changed: Vec<_> =
            changed.map(|(atom, _)| (topology.residues[atom.residue].id.clone(), atom.name.clone())).collect();
        notes.extend(flag_notes.into_iter().chain((!changed.is_empty()).then_some(Note::Substituted(changed))));
        for (index, _) in states.iter().enumerate().filter(|(_, own)| own.0 == State::Deprotonated) {
            // In its standard state, a residue has a proton that most of the sample has lost.
            let lost = ["HG", "HH", "HZ3"].into_iter().find_map(|name| topology.find(index, name));
            lost.into_iter().for_each(|atom| stand_ins[atom] = true);
        }

        let mut protein = Self {
            molecules: Molecules::new(&topology, &sources),
            hetero: Placement::new(&topology, records),
            extra: found.iter().flat_map(|found| found.extra.iter().copied()).collect(),
            hydrogen_records: found.iter_mut().map(|found| std::mem::take(&mut found.hydrogens)).collect(),
            missing: topology.heavy_atoms().filter(|&atom| sources[atom].is_none()).collect(),
            buried: if is_isolated { Vec::new() } else { assembly::first_copies(&listing, &found, frame) },
            sequence: Vec::new(),
            topology,
            listing,
            sources,
            stand_ins,
            selection,
            surroundings,
            residue_flags,
            notes,
        };
        let positions = protein.listed_atoms(frame)?.positions;
        let touching = protein.inspection(&positions).touching_chains();
        protein.notes.extend((!touching.is_empty()).then_some(Note::ChainsTouch(touching)));
        let monomers = protein.topology.sequence(&positions).into_iter().zip(&found).zip(states).zip(attachments);
        let in_sample = |(((monomer, found), (state, ends)), attachment): (((_, &Found), _), _)| Monomer {
            state,
            ends,
            attachment,
            stated: found.stated,
            plddt: found.plddt,
            ..monomer
        };
        protein.sequence = monomers.map(in_sample).collect();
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

    /// Whether a modification replaces an atom or is bonded to it, or the sample lacks it. It is then only a stand-in
    /// for its neighbours.
    pub fn is_stand_in(&self, atom: usize) -> bool {
        self.stand_ins[atom]
    }

    /// Its residues as the sample has them, in the frame that it was prepared with.
    pub fn sequence(&self) -> &[Monomer] {
        &self.sequence
    }

    /// Whether it serves this frame too: the whole file has the same disulfides, and no distant group has come near.
    pub fn fits(&self, frame: &Frame) -> bool {
        // A frame that is unusable is refused when its conformation is built.
        inspect::check_frame(&self.listing, frame).is_err()
            || (self.surroundings.disulfides.hold_in(&self.listing, frame)
                && self.selection.holds_in(self.sources.iter().flatten().copied(), frame))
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

    /// Gives the same conformation, and how it was made.
    /// # Errors
    /// Fails as [`Self::conformation`] does.
    pub fn completion(&self, frame: &Frame) -> Result<(Conformation, Completion), Error> {
        self.complete(frame, Hydroxyls::Mean)
    }

    /// Takes a `gradient` by a conformation back through its hydrogens and rebuilt atoms, and adds it to `slopes`, which
    /// has one for each record of the file.
    pub fn add_listed_slopes(
        &self,
        (conformation, completion): &(Conformation, Completion),
        gradient: Gradient,
        slopes: &mut [DVec3],
    ) {
        let (mut positions, Gradient { positions: mut own, hetero_positions }) =
            (conformation.positions.clone(), gradient);
        through_hydrogens(&self.topology, self.topology.heavy_atoms(), &mut positions, &mut own);
        for &[one, other] in &completion.traded {
            positions.swap(one, other);
            own.swap(one, other);
        }
        completion.rebuilt.iter().rev().for_each(|placement| placement.pull_back(&mut positions, &mut own));
        let of_protein = self.sources.iter().zip(own).filter_map(|(source, slope)| Some((source.as_ref()?, slope)));
        of_protein
            .chain(self.hetero.records.iter().zip(hetero_positions))
            .for_each(|(&record, slope)| slopes[record] += slope);
    }

    pub(crate) fn complete(&self, frame: &Frame, hydroxyls: Hydroxyls) -> Result<(Conformation, Completion), Error> {
        inspect::check_frame(&self.listing, frame)?;
        let mut conformation = self.listed_atoms(frame)?;
        let positions = &mut conformation.positions;
        conformation.hetero_positions = self.hetero.positions(&self.topology, positions, frame);
        let rebuilt = rebuild::pack(&self.topology, &self.sources, &conformation.hetero_positions, positions);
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
        place_hydrogens(&self.topology, self.topology.heavy_atoms(), positions, hydroxyls);
        self.spread_flags(frame, &mut conformation);
        Ok((conformation, Completion { rebuilt, traded }))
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

    /// Flags the atoms around hetero groups, clashes, the loose ends of gaps, rebuilt rings, and absent copies.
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
        let causes: Vec<_> = own.chain(others).chain(self.buried.iter().map(|&at| (at, Flag::Interface))).collect();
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
