//! A graph as tensors on a device, which every layer of a batch shares.

use candle_core::{Device, Result, Tensor};
use nmr_irreps::{HARMONICS, harmonics};
use rayon::prelude::*;

use crate::ConvolutionShape;
use crate::radial::radial_functions;

/// Edges with no share bring every receiver up to the same number.
#[derive(Clone, Debug)]
pub(crate) struct PaddedGraph {
    /// `[receivers, edges]`
    pub senders: Tensor,
    /// `[receivers, edges, 9]`, times each edge's share.
    pub harmonics: Tensor,
    /// `[receivers, edges, radial functions + connectivity]`
    pub descriptors: Tensor,
}

/// An edge's sender, vector, share and connectivity descriptors.
pub(crate) type Edge<'a> = (u32, [f32; 3], f32, &'a [f32]);

impl PaddedGraph {
    /// Lays out on all threads the edges that `incoming` gives for each of this many atoms.
    pub fn new<'a, I: ExactSizeIterator<Item = Edge<'a>>>(
        shape: &ConvolutionShape,
        atoms: usize,
        incoming: impl Fn(usize) -> I + Sync,
        device: &Device,
    ) -> Result<Self> {
        let degree = (0..atoms).map(|atom| incoming(atom).len()).fold(1, usize::max);
        let (width, edges) = (shape.radial_functions + shape.connectivity, atoms * degree);
        let (mut senders, mut angular, mut descriptors) =
            (vec![0; edges], vec![[0.0; HARMONICS]; edges], vec![0.0; edges * width]);
        let rows = (
            senders.par_chunks_mut(degree),
            angular.par_chunks_mut(degree),
            descriptors.par_chunks_mut(degree * width),
        );
        rows.into_par_iter().enumerate().for_each(|(atom, (senders, angular, descriptors))| {
            senders.fill(atom as u32);
            for (place, (sender, vector, share, kind)) in incoming(atom).enumerate() {
                let (vector, row) = (vector.map(f64::from), &mut descriptors[place * width..][..width]);
                (senders[place], angular[place]) = (sender, harmonics(vector).map(|value| value as f32 * share));
                let radial = radial_functions(vector, shape.cutoff.into()).take(shape.radial_functions);
                row.iter_mut()
                    .zip(radial.map(|value| value as f32).chain(kind.iter().copied()))
                    .for_each(|(own, value)| *own = value);
            }
        });
        Ok(Self {
            senders: Tensor::from_vec(senders, (atoms, degree), device)?,
            harmonics: Tensor::from_vec(angular.into_flattened(), (atoms, degree, HARMONICS), device)?,
            descriptors: Tensor::from_vec(descriptors, (atoms, degree, width), device)?,
        })
    }

    /// The edges of some receivers.
    pub fn select(&self, receivers: &Tensor) -> Result<Self> {
        let rows = |all: &Tensor| all.index_select(receivers, 0);
        Ok(Self {
            senders: rows(&self.senders)?,
            harmonics: rows(&self.harmonics)?,
            descriptors: rows(&self.descriptors)?,
        })
    }
}
