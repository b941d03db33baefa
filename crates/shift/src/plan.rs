//! Divides the atoms that are asked for among a model's branches and readouts.

use candle_core::Result;

use crate::branch::Constants;
use crate::folded::Partial;
use crate::layers::picked;
use crate::member::Member;
use crate::readout::Input;
use crate::{Labels, Role};

/// What a model has worked out for some atoms of one topology.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) groups: Vec<Group>,
    /// For one member after another, each atom's place among the outputs of all the chunks.
    pub(crate) places: Vec<u32>,
}

/// The atoms that one branch of one member serves.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub member: usize,
    pub branch: usize,
    pub atoms: Vec<u32>,
    pub constants: Constants,
    pub chunks: Vec<Chunk>,
}

/// Atoms of one role that are read out at once, in ascending order.
#[derive(Clone, Debug)]
pub(crate) struct Chunk {
    pub role: Role,
    /// Their places in their group.
    pub rows: Vec<u32>,
    pub atoms: Vec<u32>,
    pub residues: Vec<u32>,
    pub pairs: Vec<u32>,
    /// What their labels add to the role's folded readout.
    pub of_labels: Option<Partial>,
}

impl Chunk {
    /// The row that each of its atoms has in an input.
    pub fn rows_of(&self, input: Input) -> &[u32] {
        match input {
            Input::Invariants => &self.rows,
            _ if input.is_of_residues() => &self.residues,
            _ => &self.atoms,
        }
    }
}

impl Plan {
    /// Makes chunks of at most `size` atoms, with no constants yet.
    pub(crate) fn new(members: &[Member], labels: &Labels, atoms: &[usize], size: usize) -> Result<Self> {
        let (roles, mut groups) = (labels.roles_of(atoms)?, Vec::new());
        let (mut places, mut outputs) = (vec![0; members.len() * atoms.len()], 0..);
        let branches = members.iter().map(|own| own.branches.len()).enumerate();
        for (member, branch, count) in branches.flat_map(|(member, count)| (0..count).map(move |k| (member, k, count)))
        {
            let served: Vec<_> =
                (0..atoms.len()).filter(|&k| count == 1 || roles[k].nucleus() as usize == branch).collect();
            let (atoms, mut chunks) = (Vec::from_iter(served.iter().map(|&place| atoms[place] as u32)), Vec::new());
            for role in Role::ALL {
                let rows: Vec<_> =
                    (0..served.len() as u32).filter(|&row| roles[served[row as usize]] == role).collect();
                for (&row, output) in rows.iter().zip(&mut outputs) {
                    places[member * roles.len() + served[row as usize]] = output;
                }
                chunks.extend(rows.chunks(size).map(|rows| {
                    let atoms = picked(&atoms, 1, rows);
                    let [residues, pairs] =
                        [&labels.rows.residues, &labels.rows.pairs].map(|all| picked(all, 1, &atoms));
                    Chunk { role, rows: rows.into(), atoms, residues, pairs, of_labels: None }
                }));
            }
            let constants = Constants::default();
            groups.extend((!atoms.is_empty()).then_some(Group { member, branch, atoms, constants, chunks }));
        }
        Ok(Self { groups, places })
    }
}
