//! Takes the slopes by the blocks' values back to the atoms' positions.

use std::sync::Arc;

use nmr_molecule::{Conformation, DVec3, Gradient, Topology};

use crate::block::PullBack;
use crate::dihedrals::Torsions;
use crate::shared::{FrameMeasurements, SharedPreparation, Slopes};
use crate::{Block, Featuriser};

/// The backward pass of a [`Featuriser`].
pub struct Differentiator {
    blocks: Vec<Option<PullBack>>,
    torsions: Arc<Torsions>,
}

impl Differentiator {
    /// Prepares it for the topology that `featuriser` was prepared for.
    /// # Errors
    /// Gives the first block that has no backward pass.
    pub fn new(featuriser: &Featuriser, topology: &Topology) -> Result<Self, &'static Block> {
        let shared = SharedPreparation::new(topology.with_hetero(), &featuriser.connectivity);
        let prepare = |block: &'static Block| {
            block.is_differentiable().then(|| block.differentiate.map(|own| own(&shared))).ok_or(block)
        };
        Ok(Self {
            blocks: featuriser.blocks.iter().map(|own| prepare(own.0)).collect::<Result<_, _>>()?,
            torsions: shared.torsions(),
        })
    }

    /// Adds to `gradient` the slopes by a conformation's positions, given those by each block's scalars. The latter are
    /// laid out as the scalars are, or are empty.
    pub fn add_slopes(
        &self,
        featuriser: &Featuriser,
        conformation: &Conformation,
        upstream: &[Vec<f32>],
        gradient: &mut Gradient,
    ) {
        let (hetero_positions, connectivity) = (&conformation.hetero_positions, &featuriser.connectivity);
        let positions = &*featuriser.positions(conformation);
        let frame = FrameMeasurements { positions, hetero_positions, connectivity, parts: Default::default() };
        let angles = vec![[0.0; 8]; connectivity.neighbours().len()];
        let mut slopes = Slopes { scratch: positions.into(), positions: vec![DVec3::ZERO; positions.len()], angles };
        for (block, upstream) in self.blocks.iter().zip(upstream).filter(|own| !own.1.is_empty()) {
            block.iter().for_each(|pull_back| pull_back(&frame, upstream, &mut slopes));
        }
        let Slopes { mut scratch, mut positions, angles } = slopes;
        self.torsions.add_slopes(&mut scratch, &angles, &mut positions);
        match &featuriser.complex {
            Some(complex) => complex.add_complex_slopes(&mut scratch, positions, gradient),
            None => gradient.positions.iter_mut().zip(positions).for_each(|(own, slope)| *own += slope),
        }
    }
}
