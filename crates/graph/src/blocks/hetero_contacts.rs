//! How near an atom is to hetero groups: their heavy atoms of each kind, counted with a soft edge.

use nmr_molecule::Grid;
use nmr_molecule::geometry::fade;

use crate::block::{Block, Column, Measure, Rows, Scaling, SharedPreparation};

pub const BLOCK: Block = Block::new("hetero_contacts", Rows::Atoms, columns, prepare);
/// In Å: a hetero atom farther away than this counts for nothing.
const REACH: f64 = 7.0;

fn columns() -> Vec<Column> {
    let names = "ligand atoms, metal atoms, nucleic acid atoms, modification atoms, aromatic atoms";
    Column::list(0, Scaling::ScaledWhereSet, names)
}

fn prepare(shared: &SharedPreparation) -> Measure {
    let hetero = shared.topology.hetero();
    let column =
        |atom: &nmr_molecule::HeteroAtom| if atom.is_metal() { 1 } else { hetero.groups[atom.group].kind as usize };
    let mut counts: Vec<_> =
        hetero.atoms.iter().map(|atom| [0, 1, 2, 3, 4].map(|k| f64::from(k == column(atom)))).collect();
    hetero
        .rings
        .iter()
        .filter(|ring| ring.aromatic)
        .flat_map(|ring| &ring.atoms)
        .for_each(|&atom| counts[atom][4] = 1.0);
    Box::new(move |frame| {
        let grid = Grid::new(frame.hetero_positions.iter().copied().enumerate(), REACH);
        frame.of_atoms(|atom| {
            let mut sums = [0.0; 5];
            grid.for_each_near(frame.positions[atom], REACH, |other, offset| {
                sums = std::array::from_fn(|k| sums[k] + counts[other][k] * fade(offset.length(), 3.0, REACH));
            });
            sums
        })
    })
}
