//! A tensor product as a list of paths, apart from any way of computing it.

use crate::{Coupling, Irreps, Term};

/// One way for a term of each input to feed a term of the output:
/// `output[w, k] += scale × weight[u, v, w] × coupling[i, j, k] × left[u, i] × right[v, j]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The term of the first input.
    pub left: Term,
    /// The term of the second input.
    pub right: Term,
    /// The term of the output.
    pub output: Term,
    /// The places of those three terms in their lists.
    pub positions: [usize; 3],
    /// Where the path's weights start. They are row-major: left, right, then output channel.
    pub weight_offset: usize,
    /// Gives the output a variance of 1 when inputs and weights have a variance of 1.
    pub scale: f64,
}

impl Path {
    /// One weight for each combination of channels.
    pub fn weight_count(&self) -> usize {
        self.left.channels * self.right.channels * self.output.channels
    }

    /// The coefficients that join the path's three ranks.
    pub fn coupling(&self) -> Coupling {
        Coupling::new([self.left.rank, self.right.rank, self.output.rank])
    }
}

/// The paths of a tensor product, in the order of their weights.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorProduct {
    paths: Vec<Path>,
}

impl TensorProduct {
    /// Every path that the ranks allow, as in e3nn's `FullyConnectedTensorProduct`.
    pub fn fully_connected(left: &Irreps, right: &Irreps, output: &Irreps) -> Self {
        let mut paths = Vec::new();
        let mut fan_in = vec![0; output.terms().len()];
        let mut weight_offset = 0;
        for (i, &left) in left.terms().iter().enumerate() {
            for (j, &right) in right.terms().iter().enumerate() {
                for (k, &output) in output.terms().iter().enumerate() {
                    let path = Path { left, right, output, positions: [i, j, k], weight_offset, scale: 1.0 };
                    if Coupling::exists([left.rank, right.rank, output.rank]) && path.weight_count() > 0 {
                        fan_in[k] += left.channels * right.channels;
                        weight_offset += path.weight_count();
                        paths.push(path);
                    }
                }
            }
        }
        for path in &mut paths {
            path.scale = (path.output.components() as f64 / fan_in[path.positions[2]] as f64).sqrt();
        }
        Self { paths }
    }

    /// The paths, ordered by left term, then right term, then output term.
    pub fn paths(&self) -> &[Path] {
        &self.paths
    }

    /// The number of weights over all paths.
    pub fn weight_count(&self) -> usize {
        self.paths.iter().map(Path::weight_count).sum()
    }
}
