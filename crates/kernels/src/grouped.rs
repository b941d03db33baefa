//! A dense layer whose rows come in groups, each with a matrix of its own.
//!
//! A row of its output is `activation(input row × matrix of the group + rows of a table)`. The table holds biases, or
//! the output of another layer. On the CPU that is one operation, with its own backward pass.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Tensor, bail};
use rayon::prelude::*;

use crate::gather::gather;
use crate::simd::activation::{activate_rows, rows_backward};
use crate::simd::matrix::{Rows, Target, add, multiply};
use crate::simd::picked::{add_picked, add_spread};
use crate::storage::{values, with_values};
use crate::{Form, Picks, Simd};

/// The width of an activated output is a multiple of this, the lanes of the widest instruction set.
pub const WIDTH_STEP: usize = 16;
/// The rows that are worked at once: few enough to stay in cache.
const PIECE: usize = 48;

/// What follows a layer's sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// Nothing.
    None,
    /// SiLU.
    Silu,
    /// SiLU of the first half of the sums, times the second half.
    Gated,
}

/// What each row of a layer's output reads.
#[derive(Clone, Copy, Debug)]
pub struct Wiring<'a> {
    /// Where the rows of each group end, in ascending order.
    pub ends: &'a [usize],
    /// Its row of the input, if that is not its own number.
    pub inputs: Option<&'a Arc<[u32]>>,
    /// Its rows of the table, if that is not just the one of its own number.
    pub added: Option<&'a Picks>,
}

/// Applies `weights`, which are `[groups, inputs, sums]`.
/// # Errors
/// Fails if the shapes do not fit each other and the wiring.
pub fn grouped_layer(
    [input, weights, table]: [&Tensor; 3],
    Wiring { ends, inputs, added }: Wiring,
    activation: Activation,
    form: Form,
) -> Result<Tensor> {
    let (rows, (groups, depth, sums)) = (ends.last().copied().unwrap_or(0), weights.dims3()?);
    let (width, available) = (sums >> usize::from(activation == Activation::Gated), input.dim(0)?);
    added.iter().try_for_each(|added| added.check(table))?;
    let fits = [groups, depth, sums, rows]
        == [ends.len(), input.dims2()?.1, table.dims2()?.1, added.map_or(table.dim(0)?, Picks::rows)]
        && ends.is_sorted()
        && depth * width > 0
        && inputs
            .map_or(available == rows, |own| own.len() == rows && own.iter().all(|&row| (row as usize) < available))
        && (activation == Activation::None || (sums.is_multiple_of(width) && width.is_multiple_of(WIDTH_STEP)));
    if !fits {
        bail!("a layer of {rows} rows cannot apply {:?} to {:?} and {:?}", weights.dims(), input.dims(), table.dims());
    } else if rows == 0 {
        return Tensor::zeros((0, width), input.dtype(), input.device());
    }
    let groups: Vec<_> = [&0].into_iter().chain(ends).zip(ends).map(|(&start, &end)| start..end).collect();
    if form == Form::Fused {
        let is_tracked = [input, weights, table].into_iter().any(Tensor::track_op);
        let kept = (is_tracked && activation != Activation::None).then(OnceLock::new);
        let (inputs, added, simd) = (inputs.cloned(), added.cloned(), Simd::widest());
        let operation = Operation { groups, inputs, added, activation, depth, sums, width, simd, kept };
        return input.contiguous()?.apply_op3(&weights.contiguous()?, &table.contiguous()?, operation);
    }
    let input = inputs.map_or(Ok(input.clone()), |rows| gather(input, &Tensor::new(&rows[..], input.device())?))?;
    let product =
        |(group, rows): (usize, &Range<usize>)| input.narrow(0, rows.start, rows.len())?.matmul(&weights.get(group)?);
    let products = groups.iter().enumerate().filter(|group| !group.1.is_empty()).map(product);
    let added = added.map_or(Ok(table.clone()), |added| added.sum(table, form))?;
    let sums = (Tensor::cat(&products.collect::<Result<Vec<_>>>()?, 0)? + added)?;
    match activation {
        Activation::None => Ok(sums),
        Activation::Silu => sums.silu(),
        Activation::Gated => sums.narrow(1, 0, width)?.silu()? * sums.narrow(1, width, width)?,
    }
}

struct Operation {
    groups: Vec<Range<usize>>,
    inputs: Option<Arc<[u32]>>,
    added: Option<Picks>,
    activation: Activation,
    /// The columns of the input, of the sums, and of the output.
    depth: usize,
    sums: usize,
    width: usize,
    simd: Simd,
    /// The sums of each piece, if a gradient is wanted through an activation.
    kept: Option<OnceLock<Vec<Vec<f32>>>>,
}

/// The rows of a matrix, each filled up with zeros to `stride` values.
fn padded(matrix: &[f32], width: usize, stride: usize) -> Cow<'_, [f32]> {
    if width == stride {
        return matrix.into();
    }
    let mut copy = vec![0.0; matrix.len() / width * stride];
    copy.chunks_exact_mut(stride).zip(matrix.chunks_exact(width)).for_each(|(copy, row)| add(copy, row));
    copy.into()
}

impl Operation {
    /// Divides the rows of a group.
    fn pieces(rows: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        rows.clone().step_by(PIECE).map(|start| start..rows.end.min(start + PIECE))
    }

    /// Divides all rows, and gives each piece with its group.
    fn all_pieces(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.groups.iter().enumerate().flat_map(|(group, rows)| Self::pieces(rows).map(move |piece| (group, piece)))
    }

    fn rows(&self) -> usize {
        self.groups.last().map_or(0, |last| last.end)
    }

    /// The input of some rows. It is copied to `scratch` if they do not lie together.
    fn input<'a>(&self, input: &'a [f32], rows: Range<usize>, scratch: &'a mut Vec<f32>) -> Rows<'a> {
        let Some(picked) = &self.inputs else { return Rows(&input[rows.start * self.depth..], self.depth) };
        scratch.clear();
        picked[rows]
            .iter()
            .for_each(|&row| scratch.extend_from_slice(&input[row as usize * self.depth..][..self.depth]));
        Rows(scratch, self.depth)
    }

    fn forward(&self, [input, weights, table]: [&[f32]; 3]) -> Vec<f32> {
        let Self { simd, depth, sums, width, .. } = *self;
        let (stride, mut output) = (simd.pad(sums), vec![0.0; self.rows() * width]);
        let (weights, mut rest) = (padded(weights, sums, stride), &mut output[..]);
        let pieces = self
            .all_pieces()
            .filter_map(|(group, rows)| Some((group, rest.split_off_mut(..rows.len() * width)?, rows)));
        let of_piece = |(scratch, values): &mut (Vec<_>, Vec<_>),
                        (group, output, rows): (usize, &mut [f32], Range<usize>)| {
            values.clear();
            match &self.added {
                Some(added) => {
                    values.resize(rows.len() * stride, 0.0);
                    add_picked(simd, added.lists(rows.clone()), table, [sums, stride], values);
                }
                None => values.extend_from_slice(&padded(&table[rows.start * sums..rows.end * sums], sums, stride)),
            }
            let (size, matrix) = ([rows.len(), depth, stride], Rows(&weights[group * depth * stride..], stride));
            multiply(simd, size, self.input(input, rows, scratch).upright(), matrix, Target::Add(values, stride));
            match self.activation {
                Activation::None if stride == width => output.copy_from_slice(values),
                Activation::None => {
                    output.chunks_exact_mut(width).zip(values.chunks_exact(stride)).for_each(|(own, row)| add(own, row))
                }
                activation => activate_rows(simd, width, activation == Activation::Gated, values, output),
            }
            if self.kept.is_some() { std::mem::take(values) } else { Vec::new() }
        };
        let kept =
            Vec::from_iter(pieces).into_par_iter().with_min_len(8).map_init(Default::default, of_piece).collect();
        self.kept.as_ref().map(|own| own.set(kept));
        output
    }

    /// The gradient of the sums, in rows of whole vectors.
    fn through_activation<'a>(&self, upstream: &'a [f32]) -> Cow<'a, [f32]> {
        let Some(kept) = self.kept.as_ref().and_then(OnceLock::get) else {
            return padded(upstream, self.sums, self.simd.pad(self.sums));
        };
        let (mut gradient, gated) = (vec![0.0; self.rows() * self.sums], self.activation == Activation::Gated);
        for ((_, rows), sums) in self.all_pieces().zip(kept) {
            let (upstream, gradient) = (&upstream[rows.start * self.width..], &mut gradient[rows.start * self.sums..]);
            rows_backward(self.simd, self.width, gated, sums, upstream, gradient);
        }
        gradient.into()
    }

    fn input_gradient(&self, weights: &[f32], upstream: &[f32], gradient: &mut [f32]) {
        let Self { simd, depth, sums, .. } = *self;
        let (stride, columns) = (simd.pad(sums), simd.pad(depth));
        let (mut transposed, mut products) = (vec![0.0; sums * columns], vec![0.0; PIECE * columns]);
        for (rows, matrix) in self.groups.iter().zip(weights.chunks_exact(depth * sums)).filter(|own| !own.0.is_empty())
        {
            for (output, row) in transposed.chunks_exact_mut(columns).enumerate() {
                row.iter_mut().zip(matrix.chunks_exact(sums)).for_each(|(value, weights)| *value = weights[output]);
            }
            for rows in Self::pieces(rows) {
                let (left, target) =
                    (Rows(&upstream[rows.start * stride..], stride), Target::Set(&mut products, columns));
                multiply(simd, [rows.len(), sums, columns], left.upright(), Rows(&transposed, columns), target);
                for (row, product) in rows.zip(products.chunks_exact(columns)) {
                    let row = self.inputs.as_ref().map_or(row, |inputs| inputs[row] as usize);
                    add(&mut gradient[row * depth..][..depth], product);
                }
            }
        }
    }

    fn weights_gradient(&self, input: &[f32], upstream: &[f32], gradient: &mut [f32]) {
        let Self { simd, depth, sums, .. } = *self;
        let (stride, mut scratch) = (simd.pad(sums), Vec::new());
        for (rows, matrix) in self.groups.iter().zip(gradient.chunks_exact_mut(depth * sums)) {
            let mut wider = vec![0.0; if stride == sums { 0 } else { depth * stride }];
            for rows in Self::pieces(rows) {
                let (size, right) = ([depth, rows.len(), stride], Rows(&upstream[rows.start * stride..], stride));
                let target = Target::Add(if stride == sums { matrix } else { &mut wider }, stride);
                multiply(simd, size, self.input(input, rows, &mut scratch).transposed(), right, target);
            }
            matrix.chunks_exact_mut(sums).zip(wider.chunks_exact(stride)).for_each(|(own, row)| add(own, row));
        }
    }

    fn table_gradient(&self, upstream: &[f32], gradient: &mut [f32]) {
        let stride = self.simd.pad(self.sums);
        match &self.added {
            Some(added) => add_spread(self.simd, added.lists(0..self.rows()), upstream, [self.sums, stride], gradient),
            None => gradient
                .chunks_exact_mut(self.sums)
                .zip(upstream.chunks_exact(stride))
                .for_each(|(own, row)| add(own, row)),
        }
    }
}

impl CustomOp3 for Operation {
    fn name(&self) -> &'static str {
        "grouped layer"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        weights: &CpuStorage,
        weights_layout: &Layout,
        table: &CpuStorage,
        table_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let tensors = [values(input, input_layout)?, values(weights, weights_layout)?, values(table, table_layout)?];
        Ok((CpuStorage::F32(self.forward(tensors)), (self.rows(), self.width).into()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weights: &Tensor,
        table: &Tensor,
        _output: &Tensor,
        upstream: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradient = |tensor: &Tensor, fill: &dyn Fn(&mut [f32])| {
            let filled = || {
                let mut values = vec![0.0; tensor.elem_count()];
                fill(&mut values);
                Tensor::from_vec(values, tensor.shape(), tensor.device())
            };
            tensor.track_op().then(filled).transpose()
        };
        with_values([input, weights, upstream], |[input_values, weights_values, upstream]| {
            let upstream = self.through_activation(upstream);
            Ok((
                gradient(input, &|values| self.input_gradient(weights_values, &upstream, values))?,
                gradient(weights, &|values| self.weights_gradient(input_values, &upstream, values))?,
                gradient(table, &|values| self.table_gradient(&upstream, values))?,
            ))
        })?
    }
}
