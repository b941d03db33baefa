//! Messages from scalars: one amplitude for each output channel, times that rank's harmonics.
//!
//! An edge's amplitudes are 3c for scalars, then c for vectors and c for rank 2. Here the lanes hold channels. A run
//! of channels is read in whole vectors, so every array needs one spare vector at its end.

use super::isa::{Isa, Vector};
use super::matrix::Rows;

/// One sender's edges.
#[derive(Clone, Copy)]
pub(crate) struct OutgoingEdges<'a> {
    pub channels: usize,
    /// One row for each harmonic and one column for each edge.
    pub harmonics: Rows<'a>,
    /// Each edge's row among the messages.
    pub receivers: &'a [u32],
}

dispatch! {
    /// Adds each edge's message to its receiver's row, in which each component's channels are padded to whole vectors.
    fn spread = spread_with(outgoing: OutgoingEdges, amplitudes: Rows, messages: &mut [f32])
}

#[inline(always)]
fn spread_with<I: Isa>(isa: I, outgoing: OutgoingEdges, amplitudes: Rows, messages: &mut [f32]) {
    let channels = outgoing.channels;
    let (scalars, padded) = ((3 * channels).next_multiple_of(I::LANES), channels.next_multiple_of(I::LANES));
    let width = scalars + 8 * padded;
    for (edge, &receiver) in outgoing.receivers.iter().enumerate() {
        let harmonics = edge_harmonics(isa, outgoing.harmonics, edge);
        let source = amplitudes.0[edge * amplitudes.1..][..5 * channels + I::LANES].as_ptr();
        let target = messages[receiver as usize * width..][..width].as_mut_ptr();
        // SAFETY: every vector starts inside the 5c amplitudes, and the message's runs are padded.
        unsafe {
            for at in (0..scalars).step_by(I::LANES) {
                isa.write(target.add(at), harmonics[0].mul_add(isa.read(source.add(at)), isa.read(target.add(at))));
            }
            for at in (0..padded).step_by(I::LANES) {
                let by_rank = [isa.read(source.add(3 * channels + at)), isa.read(source.add(4 * channels + at))];
                for component in 0..8 {
                    let place = target.add(scalars + component * padded + at);
                    let amplitude = by_rank[usize::from(component >= 3)];
                    isa.write(place, harmonics[1 + component].mul_add(amplitude, isa.read(place)));
                }
            }
        }
    }
}

dispatch! {
    /// The transpose of [`spread`], from unpadded rows of 11c. Lanes past the end of a run are overwritten by the
    /// next run, or hold finite values of no meaning.
    fn collect = collect_with(outgoing: OutgoingEdges, messages: &[f32], amplitudes: &mut [f32], stride: usize)
}

#[inline(always)]
fn collect_with<I: Isa>(isa: I, outgoing: OutgoingEdges, messages: &[f32], amplitudes: &mut [f32], stride: usize) {
    let channels = outgoing.channels;
    for (edge, &receiver) in outgoing.receivers.iter().enumerate() {
        let harmonics = edge_harmonics(isa, outgoing.harmonics, edge);
        let source = messages[receiver as usize * 11 * channels..][..11 * channels + I::LANES].as_ptr();
        let target = amplitudes[edge * stride..][..5 * channels + I::LANES].as_mut_ptr();
        // SAFETY: every vector starts inside the 11c values of the message or the 5c amplitudes.
        unsafe {
            for at in (0..3 * channels).step_by(I::LANES) {
                isa.write(target.add(at), harmonics[0] * isa.read(source.add(at)));
            }
            contract(isa, &harmonics[1..4], channels, source.add(3 * channels), target.add(3 * channels));
            contract(isa, &harmonics[4..9], channels, source.add(6 * channels), target.add(4 * channels));
        }
    }
}

/// Sums one run of channels for each harmonic into a single run.
#[inline(always)]
unsafe fn contract<I: Isa>(isa: I, harmonics: &[Vector<I>], channels: usize, source: *const f32, target: *mut f32) {
    for at in (0..channels).step_by(I::LANES) {
        let mut sum = isa.splat(0.0);
        // SAFETY: the caller vouches for the runs, and for one vector beyond them.
        unsafe {
            for (component, harmonic) in harmonics.iter().enumerate() {
                sum = harmonic.mul_add(isa.read(source.add(component * channels + at)), sum);
            }
            isa.write(target.add(at), sum);
        }
    }
}

#[inline(always)]
fn edge_harmonics<I: Isa>(isa: I, Rows(values, stride): Rows, edge: usize) -> [Vector<I>; 9] {
    let mut harmonics = [isa.splat(0.0); 9];
    for (row, harmonic) in harmonics.iter_mut().enumerate() {
        *harmonic = isa.splat(values[row * stride + edge]);
    }
    harmonics
}
