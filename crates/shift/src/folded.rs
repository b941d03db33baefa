//! Derives from a [`Readout`] its form for prediction on the CPU, which works on plain slices.
//!
//! Two linear layers in a row become one, and a layer norm becomes a scale on its layer's output. So the part of a
//! layer that comes from an atom's labels is computed once and not for each frame, and that from a residue once and
//! not for each of its atoms.

use candle_core::{Result, Tensor};
use candle_nn::{Linear, Module};
use nmr_encoder::Dense;

use crate::layers::NORM_EPSILON;
use crate::readout::{Activation, Input, Inputs, Layer, Readout, Term};

/// A [`Readout`] with its constants folded.
#[derive(Clone, Debug)]
pub(crate) struct Folded {
    layers: Vec<FoldedLayer>,
    /// Each term, with the rows of its weights.
    terms: Vec<(Term, Vec<Vec<f32>>)>,
    needs: Option<Input>,
}

#[derive(Clone, Debug)]
struct FoldedLayer {
    parts: Vec<(Input, Dense)>,
    /// As wide as an output row.
    bias: Vec<f32>,
    is_normalised: bool,
}

/// The rows of an input. Those of an input of residues are shared by atoms, and any other has one for each atom.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    pub values: &'a [f32],
    pub width: usize,
}

/// What some rows of inputs add to a layer: their products and, for a layer norm, their sums and sums of squares.
#[derive(Clone, Debug, Default)]
pub(crate) struct Partial {
    products: Vec<f32>,
    moments: Vec<[f32; 2]>,
}

impl Folded {
    pub fn new(readout: &Readout) -> Result<Self> {
        let (mut layers, mut unactivated) = (Vec::new(), None::<Linear>);
        for Layer { inputs, norm, linear, activation } in &readout.layers {
            let linear = norm.as_ref().map_or_else(|| Ok(linear.clone()), |norm| norm.fold_into(linear))?;
            if *activation == Activation::None {
                unactivated = Some(linear);
                continue;
            }
            let (mut parts, mut first, mut bias) = (Vec::new(), 0, bias_of(&linear)?);
            for &(input, width) in inputs {
                let mut weight = linear.weight().narrow(1, first, width)?.contiguous()?;
                if let Some(earlier) = unactivated.take_if(|_| input == Input::Hidden) {
                    bias = (Linear::new(weight.clone(), None).forward(&bias_of(&earlier)?)? + bias)?;
                    weight = weight.matmul(earlier.weight())?;
                }
                parts.push((input, Dense::new(&weight.to_vec2()?)));
                first += width;
            }
            let mut bias = bias.flatten_all()?.to_vec1()?;
            bias.resize(parts[0].1.width(), 0.0);
            layers.push(FoldedLayer { parts, bias, is_normalised: norm.is_some() });
        }
        // Terms that read the same values for the same output become one.
        let mut terms: Vec<Term> = Vec::new();
        for term in &readout.terms {
            match terms.iter_mut().find(|own| (own.output, own.input) == (term.output, term.input)) {
                Some(own) => own.weights = own.weights.broadcast_add(&term.weights)?,
                None => terms.push(term.clone()),
            }
        }
        let terms = terms.into_iter().map(|term| Ok((term.clone(), term.weights.to_vec2()?)));
        Ok(Self { layers, terms: terms.collect::<Result<_>>()?, needs: readout.needs })
    }

    /// Works out what the embeddings of some atoms' labels add to the first layer.
    pub fn of_labels(&self, embedded: Matrix) -> Option<Partial> {
        let (layer, rows) = (&self.layers[0], embedded.values.len() / embedded.width);
        let (_, dense) = layer.parts.iter().find(|part| part.0 == Input::Embedded)?;
        Some(layer.add(layer.zeros(rows), dense, embedded))
    }

    /// Adds both outputs to `outputs`, for atoms with these residue:atom `pairs` and rows among the `residues`.
    pub fn add_to(
        &self,
        outputs: &mut [[f32; 2]],
        (labels, inputs): (Option<&Partial>, &Inputs<Matrix>),
        pairs: &[u32],
        residues: &[usize],
    ) {
        let (mut hidden, mut width, mut labels) = (Vec::new(), 0, labels.cloned());
        for layer in &self.layers {
            let mut sums = labels.take().unwrap_or_else(|| layer.zeros(outputs.len()));
            for (input, dense) in &layer.parts {
                match inputs.get(*input as usize).copied().unwrap_or(Some(Matrix { values: &hidden, width })) {
                    Some(rows) if input.is_of_residues() => {
                        let shared = layer.add(layer.zeros(rows.values.len() / rows.width), dense, rows);
                        add_rows(&mut sums.products, &shared.products, dense.width(), residues);
                        add_rows(sums.moments.as_flattened_mut(), shared.moments.as_flattened(), 2, residues);
                    }
                    Some(rows) => sums = layer.add(sums, dense, rows),
                    None => {}
                }
            }
            (hidden, width) = (layer.finish(sums), layer.bias.len());
        }
        let matrix =
            |input: Input| inputs.get(input as usize).copied().unwrap_or(Some(Matrix { values: &hidden, width }));
        let start = |input: Input, atom: usize, rows: Matrix| {
            rows.width * if input.is_of_residues() { residues[atom] } else { atom }
        };
        let is_set = |input, k| {
            matrix(input)
                .is_some_and(|own| own.values[start(input, k, own)..][..own.width].iter().any(|&value| value != 0.0))
        };
        let atoms: Vec<_> = (0..outputs.len()).filter(|&atom| self.needs.is_none_or(|own| is_set(own, atom))).collect();
        for (Term { output, input, .. }, weights) in &self.terms {
            let weights = |atom: usize| &weights[if weights.len() == 1 { 0 } else { pairs[atom] as usize }][..];
            let products = match input.map(|(input, first)| (input, first, matrix(input))) {
                Some((input, first, Some(own))) => {
                    dots(atoms.iter().map(|&k| [weights(k), &own.values[start(input, k, own) + first..]]))
                }
                Some(_) => continue,
                None => atoms.iter().map(|&atom| weights(atom)[0]).collect(),
            };
            atoms.iter().zip(products).for_each(|(&atom, product)| outputs[atom][*output as usize] += product);
        }
    }
}

impl FoldedLayer {
    fn zeros(&self, rows: usize) -> Partial {
        Partial { products: vec![0.0; rows * self.bias.len()], moments: vec![[0.0; 2]; rows] }
    }

    fn add(&self, mut sums: Partial, dense: &Dense, Matrix { values, width }: Matrix) -> Partial {
        dense.add_product(values, width, &mut sums.products);
        if self.is_normalised {
            let ones = vec![1.0; width];
            let moments = dots(values.chunks(width).flat_map(|row| [[row, &ones], [row, row]]));
            sums.moments.as_flattened_mut().iter_mut().zip(moments).for_each(|(sum, added)| *sum += added);
        }
        sums
    }

    fn finish(&self, Partial { mut products, moments }: Partial) -> Vec<f32> {
        let count = self.parts.iter().map(|part| part.1.inputs()).sum::<usize>() as f32;
        for (row, [sum, squares]) in products.chunks_mut(self.bias.len()).zip(moments) {
            let variance = squares / count - (sum / count).powi(2);
            let scale = if self.is_normalised { (variance + NORM_EPSILON as f32).sqrt().recip() } else { 1.0 };
            row.iter_mut().zip(&self.bias).for_each(|(value, bias)| *value = *value * scale + bias);
        }
        self.parts[0].1.activate(&mut products);
        products
    }
}

/// As `[1, outputs]`.
fn bias_of(linear: &Linear) -> Result<Tensor> {
    linear.bias().map_or_else(|| linear.weight().sum(1)?.zeros_like(), |bias| Ok(bias.clone()))?.reshape((1, ()))
}

/// Adds to each row of `target` the row of `source` that `picks` names for it.
fn add_rows(target: &mut [f32], source: &[f32], width: usize, picks: &[usize]) {
    for (row, pick) in target.chunks_exact_mut(width).zip(picks) {
        row.iter_mut().zip(&source[pick * width..][..width]).for_each(|(value, added)| *value += added);
    }
}

/// The dot product of each pair, over the length of its first.
fn dots<'a>(pairs: impl Iterator<Item = [&'a [f32]; 2]>) -> Vec<f32> {
    pulp::Arch::new().dispatch(Dots(pairs.collect()))
}

struct Dots<'a>(Vec<[&'a [f32]; 2]>);

impl pulp::WithSimd for Dots<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, simd: S) -> Vec<f32> {
        let mut products = Vec::with_capacity(self.0.len());
        for [first, second] in self.0 {
            let ((a, a_rest), (b, b_rest)) = (S::as_simd_f32s(first), S::as_simd_f32s(&second[..first.len()]));
            let mut sums = simd.mul_f32s(simd.partial_load_f32s(a_rest), simd.partial_load_f32s(b_rest));
            for (&a, &b) in a.iter().zip(b) {
                sums = simd.mul_add_e_f32s(a, b, sums);
            }
            products.push(simd.reduce_sum_f32s(sums));
        }
        products
    }
}
