//! The fused grouped layer and sums of rows, against Candle's own operations and their gradients.

use std::sync::Arc;

use candle_core::{Device, Result, Tensor, Var};
use nmr_kernels::{Activation, Form, Picks, Wiring, grouped_layer};

fn values(shape: &[usize], seed: f64) -> Result<Var> {
    let count = shape.iter().product::<usize>() as f32;
    Var::from_tensor(&Tensor::arange(0.0, count, &Device::Cpu)?.affine(0.7, seed)?.sin()?.reshape(shape)?)
}

/// Both forms must give the same result, and the same gradient by each variable.
fn assert_forms_agree(variables: &[&Var], apply: impl Fn(Form) -> Result<Tensor>) -> Result<()> {
    let [fused, plain] = [Form::Fused, Form::Factorised].map(|form| -> Result<_> {
        let output = apply(form)?;
        let gradients = (&output * values(output.dims(), 5.0)?.detach())?.sum_all()?.backward()?;
        Ok(Vec::from_iter(variables.iter().map(|own| gradients.get(own).unwrap().clone()).chain([output])))
    });
    for (found, expected) in fused?.iter().zip(plain?) {
        let largest = |own: Tensor| own.abs()?.max_all()?.to_scalar::<f32>();
        assert!(largest((found - &expected)?)? < 1e-4 * largest(expected)?);
    }
    Ok(())
}

#[test]
fn the_fused_layer_matches_the_plain_one() -> Result<()> {
    // The second group is empty, and the third is longer than a piece.
    let (ends, rows) = ([5, 5, 110], 110);
    let inputs: Arc<[u32]> = (0..rows).map(|row| row * 7 % 31).collect();
    let added = Picks::weighted((0..rows).map(|row| (0..row % 3).map(move |k| ((row + k) % 9, 0.5 + k as f32))));
    for (activation, depth, sums) in
        [(Activation::None, 7, 1), (Activation::None, 16, 32), (Activation::Silu, 19, 16), (Activation::Gated, 3, 96)]
    {
        for (inputs, added) in [(None, None), (Some(&inputs), Some(&added))] {
            let input = values(&[inputs.map_or(110, |_| 31), depth], 1.0)?;
            let (weights, table) = (values(&[3, depth, sums], 2.0)?, values(&[added.map_or(110, |_| 9), sums], 3.0)?);
            let apply = |form| {
                grouped_layer([&input, &weights, &table], Wiring { ends: &ends, inputs, added }, activation, form)
            };
            assert_forms_agree(&[&input, &weights, &table], apply)?;
        }
    }
    Ok(())
}

#[test]
fn picks_sum_their_rows() -> Result<()> {
    let picks = Picks::weighted([vec![(2, 1.0), (0, -2.0)], vec![], vec![(2, 0.5)]]);
    let matrix = Tensor::new(&[[1f32], [10.0], [100.0]], &Device::Cpu)?;
    assert_eq!(picks.sum(&matrix, Form::Fused)?.to_vec2::<f32>()?, [[98.0], [0.0], [50.0]]);
    assert!(picks.sum(&matrix.narrow(0, 0, 2)?, Form::Fused).is_err());
    let wide = values(&[3, 21], 0.0)?;
    assert_forms_agree(&[&wide], |form| picks.sum(&wide, form))
}

#[test]
fn shapes_that_do_not_fit_are_refused() -> Result<()> {
    let (input, weights, table) = (values(&[4, 3], 0.0)?, values(&[1, 3, 8], 0.0)?, values(&[4, 8], 0.0)?);
    let apply = |ends: &[usize], inputs: Option<Arc<[u32]>>, activation| {
        grouped_layer(
            [&input, &weights, &table],
            Wiring { ends, inputs: inputs.as_ref(), added: None },
            activation,
            Form::Fused,
        )
    };
    assert!(apply(&[4], None, Activation::None).is_ok());
    assert!(apply(&[5], None, Activation::None).is_err() && apply(&[2, 4], None, Activation::None).is_err());
    assert!(
        apply(&[4], Some([0, 1, 2, 4].into()), Activation::None).is_err()
            && apply(&[4], None, Activation::Silu).is_err()
    );
    Ok(())
}
