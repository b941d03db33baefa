//! The blocks of a density matrix within each atom, and between near atoms.
//!
//! They are summed from the occupied orbitals. The matrix that MOPAC 23 itself writes after MOZYME is of no use: in
//! each block between a heavy atom and an earlier atom, it repeats some values and leaves out others.

use glam::{DMat3, DVec3};
use nmr_molecule::{Element, Grid};

/// An atom of the job: one of the topology's, or a cap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nucleus {
    pub element: Element,
    pub position: DVec3,
    /// The atom itself, or the carrier of a cap.
    pub atom: usize,
}

/// In Å. Farther atoms share almost no electrons.
const REACH: f64 = 5.0;

/// Between the s, px, py and pz orbitals of one atom, in rows, and those of another. A hydrogen has only the first.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Block {
    values: [[f64; 4]; 4],
    /// The sum of the squares, with those of sulfur's d orbitals. Between two atoms it is Wiberg's bond order.
    pub order: f64,
}

impl Block {
    pub(super) fn ss(&self) -> f64 {
        self.values[0][0]
    }

    pub(super) fn sp(&self) -> DVec3 {
        DVec3::from_slice(&self.values[0][1..])
    }

    pub(super) fn ps(&self) -> DVec3 {
        self.transposed().sp()
    }

    pub(super) fn pp(&self) -> DMat3 {
        DMat3::from_cols_array_2d(&[1, 2, 3].map(|column| [1, 2, 3].map(|row| self.values[row][column])))
    }

    pub(super) fn transposed(&self) -> Self {
        Self { values: [0, 1, 2, 3].map(|column| self.values.map(|row| row[column])), ..*self }
    }
}

pub(super) struct Density {
    /// Where each atom's basis functions start, and then their total.
    starts: Vec<usize>,
    /// For each atom, the near atoms before it in order and last itself, with the whole block, row by row.
    near: Vec<Vec<(usize, Vec<f64>)>>,
}

impl Density {
    /// With no electrons yet.
    pub(super) fn new(nuclei: &[Nucleus]) -> Self {
        let grid = Grid::new(nuclei.iter().map(|nucleus| nucleus.position).enumerate(), REACH / 2.0);
        let size = |atom: usize| orbitals(nuclei[atom].element);
        let near = |(atom, nucleus): (usize, &Nucleus)| {
            let mut near = Vec::new();
            grid.for_each_near(nucleus.position, REACH, |other, _| near.extend((other <= atom).then_some(other)));
            near.sort_unstable();
            near.into_iter().map(|other| (other, vec![0.0; size(atom) * size(other)])).collect()
        };
        let mut starts = vec![0];
        (0..nuclei.len()).for_each(|atom| starts.push(starts[atom] + size(atom)));
        Self { starts, near: nuclei.iter().enumerate().map(near).collect() }
    }

    /// The number of basis functions.
    pub(super) fn size(&self) -> usize {
        self.starts[self.near.len()]
    }

    /// Adds two electrons in an orbital, which has a coefficient for each basis function.
    pub(super) fn occupy(&mut self, orbital: &[f64]) {
        let on = |atom: usize| &orbital[self.starts[atom]..self.starts[atom + 1]];
        for (atom, near) in self.near.iter_mut().enumerate().filter(|own| on(own.0).iter().any(|&value| value != 0.0)) {
            for (other, block) in near {
                for (row, own) in block.chunks_mut(on(*other).len()).zip(on(atom)) {
                    row.iter_mut().zip(on(*other)).for_each(|(sum, value)| *sum += 2.0 * own * value);
                }
            }
        }
    }

    /// An atom's blocks with the near atoms before it, in order, and last with itself.
    pub(super) fn blocks(&self, atom: usize) -> impl Iterator<Item = (usize, Block)> {
        self.near[atom].iter().map(|&(other, ref whole)| {
            let mut block = Block { order: whole.iter().map(|value| value * value).sum(), ..Block::default() };
            for (row, own) in block.values.iter_mut().zip(whole.chunks(self.starts[other + 1] - self.starts[other])) {
                row.iter_mut().zip(own).for_each(|(kept, value)| *kept = *value);
            }
            (other, block)
        })
    }

    /// The electrons in all of an atom's orbitals.
    pub(super) fn population(&self, atom: usize) -> f64 {
        let diagonal = self.starts[atom + 1] - self.starts[atom] + 1;
        self.near[atom].last().map_or(0.0, |own| own.1.iter().step_by(diagonal).sum())
    }
}

/// In PM7.
pub(super) fn orbitals(element: Element) -> usize {
    [1, 4, 4, 4, 9][element as usize]
}
