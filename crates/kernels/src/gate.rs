//! The nonlinearity after each convolution, as in e3nn's `Gate`.

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor, bail};

use crate::Form;
use crate::storage::{values, with_values};

// e3nn scales each activation to a mean square of 1 on a standard normal input, by these sampled factors.
const SILU_SCALE: f32 = 1.679_176_8;
const SIGMOID_SCALE: f32 = 1.846_705_5;

/// Turns a convolution's output into scalars `[atoms, c]`, vectors `[atoms, 3, c]` and rank 2 `[atoms, 5, c]`.
///
/// The first c scalars pass through SiLU. The sigmoids of the other 2c each scale one directional channel.
/// # Errors
/// Fails if the input's width fits no number of channels.
pub fn gate(input: &Tensor, form: Form) -> Result<[Tensor; 3]> {
    let (_, width) = input.dims2()?;
    if width == 0 || !width.is_multiple_of(11) {
        bail!("the gate reads 11 values for each channel, but a row has {width}");
    }
    let [scalars, vectors, rank2] = [0, 1, 2].map(|rank| {
        let gate = RankGate { rank, channels: width / 11 };
        if form == Form::Fused { input.contiguous()?.apply_op1(gate) } else { gate.plain(input) }
    });
    Ok([scalars?, vectors?, rank2?])
}

/// One rank's share of the gate. Every output is a value of the row times the sigmoid of another, or for a scalar
/// of the same one.
#[derive(Clone, Copy)]
struct RankGate {
    rank: usize,
    channels: usize,
}

impl RankGate {
    fn components(self) -> usize {
        2 * self.rank + 1
    }

    fn gates_offset(self) -> usize {
        self.rank * self.channels
    }

    fn values_offset(self) -> usize {
        3 * self.rank * self.channels
    }

    fn scale(self) -> f32 {
        if self.rank == 0 { SILU_SCALE } else { SIGMOID_SCALE }
    }

    fn shape(self, atoms: usize) -> Shape {
        if self.rank == 0 { (atoms, self.channels).into() } else { (atoms, self.components(), self.channels).into() }
    }

    fn plain(self, input: &Tensor) -> Result<Tensor> {
        let atoms = input.dim(0)?;
        let gates = input.narrow(1, self.gates_offset(), self.channels)?.unsqueeze(1)?;
        let sigmoids = (gates * 0.5)?.tanh()?.affine(0.5, 0.5)?;
        let gated = input.narrow(1, self.values_offset(), self.components() * self.channels)?;
        let gated = gated.reshape((atoms, self.components(), self.channels))?.broadcast_mul(&sigmoids)?;
        (gated * f64::from(self.scale()))?.reshape(self.shape(atoms))
    }

    fn forward_row(self, row: &[f32], output: &mut [f32]) {
        for channel in 0..self.channels {
            let factor = self.scale() * sigmoid(row[self.gates_offset() + channel]);
            for at in (0..self.components()).map(|component| component * self.channels + channel) {
                output[at] = factor * row[self.values_offset() + at];
            }
        }
    }

    fn backward_row(self, row: &[f32], upstream: &[f32], gradient: &mut [f32]) {
        for channel in 0..self.channels {
            let sigmoid = sigmoid(row[self.gates_offset() + channel]);
            let mut through_gate = 0.0;
            for at in (0..self.components()).map(|component| component * self.channels + channel) {
                let through_value = self.scale() * sigmoid * upstream[at];
                gradient[self.values_offset() + at] = through_value;
                through_gate += through_value * row[self.values_offset() + at];
            }
            gradient[self.gates_offset() + channel] += through_gate * (1.0 - sigmoid);
        }
    }
}

/// Stops at 1e-13, which keeps later products clear of slow subnormal numbers.
fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x.clamp(-30.0, 30.0)).exp())
}

impl CustomOp1 for RankGate {
    fn name(&self) -> &'static str {
        "gate"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let rows = values(storage, layout)?.chunks_exact(11 * self.channels);
        let shape = self.shape(rows.len());
        let mut output = vec![0.0; shape.elem_count()];
        for (row, output) in rows.zip(output.chunks_exact_mut(self.components() * self.channels)) {
            self.forward_row(row, output);
        }
        Ok((CpuStorage::F32(output), shape))
    }

    fn bwd(&self, input: &Tensor, _output: &Tensor, upstream: &Tensor) -> Result<Option<Tensor>> {
        let mut gradient = vec![0.0; input.elem_count()];
        with_values([input, upstream], |[input, upstream]| {
            let rows = input.chunks_exact(11 * self.channels).zip(gradient.chunks_exact_mut(11 * self.channels));
            for ((row, gradient), upstream) in rows.zip(upstream.chunks_exact(self.components() * self.channels)) {
                self.backward_row(row, upstream, gradient);
            }
        })?;
        Tensor::from_vec(gradient, input.shape(), input.device()).map(Some)
    }
}
