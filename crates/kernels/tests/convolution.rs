//! The three forms against each other and against finite differences, on random graphs.

use candle_core::{Device, Tensor, Var};
use nmr_kernels::{Convolution, ConvolutionShape, ConvolutionWeights, EdgeList, Edges, Form, Simd, gate};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const KINDS: usize = 5;

fn shape(inputs: [usize; 3], channels: usize, radial_width: usize) -> ConvolutionShape {
    ConvolutionShape { inputs, channels, radial_width, radial_functions: 10, connectivity: 4, cutoff: 8.0 }
}

/// Both routes for scalars, ranks that are missing, and widths on and off every vector length.
fn shapes() -> [ConvolutionShape; 8] {
    [
        shape([12, 12, 12], 12, 16),
        shape([8, 8, 8], 8, 24),
        shape([30, 1, 0], 12, 48),
        shape([23, 3, 2], 5, 7),
        shape([9, 0, 0], 3, 17),
        shape([1, 1, 1], 1, 1),
        shape([0, 0, 3], 2, 5),
        shape([40, 0, 2], 17, 3),
    ]
}

fn uniform(random: &mut ChaCha8Rng, count: usize, bound: f32) -> Vec<f32> {
    (0..count).map(|_| random.random_range(-bound..bound)).collect()
}

/// Atom 0 has no edges, atom 1's have no weight, and atom 2 has very many. The last atom sends none. Some edges have
/// no length and some pass the cutoff.
fn random_edges(random: &mut ChaCha8Rng, atoms: usize) -> Edges {
    let kind_descriptors = (0..KINDS).map(|_| uniform(random, 4, 1.0)).collect();
    let mut list = EdgeList { offsets: vec![0, 0], kind_descriptors, ..EdgeList::default() };
    for atom in 1..atoms {
        for edge in 0..if atom == 2 { 70 } else { random.random_range(1..20) } {
            let reach = [5.0, 1.0, 12.0, 3.0, 0.0][edge % 5];
            list.senders.push(random.random_range(0..atoms as u32 - 1));
            list.vectors.push(std::array::from_fn(|_| reach * random.random_range(-1.0..1.0)));
            list.weights.push(if atom == 1 || edge == 7 { 0.0 } else { random.random() });
            list.kinds.push(random.random_range(0..KINDS as u16));
        }
        list.offsets.push(list.senders.len() as u32);
    }
    Edges::new(list).unwrap()
}

struct Case {
    shape: ConvolutionShape,
    edges: Edges,
    receivers: Option<Vec<u32>>,
    /// The input, then the weights in the order of their fields.
    variables: [Var; 7],
}

impl Case {
    fn new(shape: ConvolutionShape, atoms: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let (width, mixing) = (shape.radial_width, shape.mixing_weights());
        let variables = [
            (vec![atoms, shape.input_dim()], 1.0),
            (vec![width, shape.radial_functions], 0.2),
            (vec![width, shape.connectivity], 0.5),
            (vec![width], 0.5),
            (vec![mixing, width], (width as f32).sqrt().recip()),
            (vec![mixing], 0.5),
            (vec![shape.self_interaction_weights()], 1.0),
        ]
        .map(|(dims, bound)| {
            Var::from_vec(uniform(&mut random, dims.iter().product(), bound), dims, &Device::Cpu).unwrap()
        });
        Self { shape, edges: random_edges(&mut random, atoms), receivers: None, variables }
    }

    fn convolve(&self, form: Form, simd: Simd) -> candle_core::Result<Tensor> {
        self.apply(&Convolution::with_simd(self.shape, simd)?, form)
    }

    fn apply(&self, convolution: &Convolution, form: Form) -> candle_core::Result<Tensor> {
        let [input, hidden_weight, connectivity_weight, hidden_bias, output_weight, output_bias, self_interaction] =
            self.variables.each_ref().map(|variable| variable.as_tensor().clone());
        let weights = ConvolutionWeights {
            hidden_weight,
            connectivity_weight,
            hidden_bias,
            output_weight,
            output_bias,
            self_interaction,
        };
        convolution.apply(&weights, &input, &self.edges, self.receivers.as_deref(), form)
    }

    /// The gated output, and a fixed random projection of it.
    fn output_and_loss(&self, form: Form, simd: Simd) -> (Tensor, Tensor) {
        let gated = gate(&self.convolve(form, simd).unwrap(), form).unwrap();
        let output = Tensor::cat(&gated.map(|tensor| tensor.flatten_all().unwrap()), 0).unwrap();
        let projection = uniform(&mut ChaCha8Rng::seed_from_u64(2), output.elem_count(), 1.0);
        let loss = (&output * Tensor::new(projection, &Device::Cpu).unwrap()).unwrap();
        (output, loss.to_dtype(candle_core::DType::F64).unwrap().sum_all().unwrap())
    }

    /// The output, then the gradient of each variable.
    fn results(&self, form: Form, simd: Simd) -> Vec<Vec<f32>> {
        let (output, loss) = self.output_and_loss(form, simd);
        let gradients = loss.backward().unwrap();
        let gradients = self.variables.iter().map(|variable| gradients.get(variable).unwrap());
        std::iter::once(&output).chain(gradients).map(values).collect()
    }

    fn assert_forms_agree(&self) {
        let expected = self.results(Form::Literal, Simd::widest());
        let fused = Simd::available().into_iter().map(|simd| (Form::Fused, simd));
        for (form, simd) in fused.chain([(Form::Factorised, Simd::widest())]) {
            for (index, (found, expected)) in self.results(form, simd).iter().zip(&expected).enumerate() {
                assert_close(found, expected, &format!("result {index} of {form:?} on {simd:?} for {:?}", self.shape));
            }
        }
    }
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

/// Within 1e-4 of the largest expected value.
fn assert_close(found: &[f32], expected: &[f32], what: &str) {
    let tolerance = 1e-4 * expected.iter().fold(0f32, |largest, value| largest.max(value.abs()));
    assert!(found.len() == expected.len() && tolerance > 0.0, "{what}");
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{what}: {found} is not {expected}");
    }
}

#[test]
fn forms_agree_in_values_and_gradients() {
    for shape in shapes() {
        Case::new(shape, 11).assert_forms_agree();
    }
}

#[test]
fn forms_agree_across_blocks_of_atoms() {
    Case::new(shape([7, 2, 1], 2, 5), 230).assert_forms_agree();
}

#[test]
fn forms_agree_on_a_subset_of_receivers() {
    for shape in shapes() {
        Case { receivers: Some(vec![0, 2, 5, 10]), ..Case::new(shape, 11) }.assert_forms_agree();
    }
}

#[test]
fn a_subset_gives_those_rows_of_the_whole() {
    let receivers: Vec<u32> = (0..300).step_by(2).collect();
    let mut case = Case::new(shape([7, 2, 1], 2, 5), 300);
    let whole = case.convolve(Form::Fused, Simd::widest()).unwrap();
    let expected = whole.index_select(&Tensor::new(&receivers[..], &Device::Cpu).unwrap(), 0).unwrap();
    case.receivers = Some(receivers);
    assert_eq!(values(&case.convolve(Form::Fused, Simd::widest()).unwrap()), values(&expected));
}

#[test]
fn a_graph_with_no_edges_leaves_the_self_interaction() {
    let edges = Edges::new(EdgeList { offsets: vec![0; 5], ..EdgeList::default() }).unwrap();
    let case = Case { edges, ..Case::new(shape([7, 2, 1], 2, 5), 4) };
    let [literal, fused] = [Form::Literal, Form::Fused].map(|form| case.results(form, Simd::widest()));
    assert_close(&fused[0], &literal[0], "output");
    assert_close(&fused[1], &literal[1], "input gradient");
    assert!(fused[2..7].iter().flatten().all(|&gradient| gradient == 0.0));
}

#[test]
fn no_receivers_give_no_rows() {
    let case = Case { receivers: Some(Vec::new()), ..Case::new(shape([7, 2, 1], 2, 5), 4) };
    for form in [Form::Literal, Form::Factorised, Form::Fused] {
        let [_, vectors, _] = gate(&case.convolve(form, Simd::widest()).unwrap(), form).unwrap();
        assert_eq!(vectors.dims(), [0, 3, 2]);
    }
}

#[test]
fn fused_gradients_match_finite_differences() {
    const STEP: f64 = 4e-3;
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for shape in [shape([4, 4, 4], 4, 8), shape([23, 3, 2], 5, 7)] {
        let case = Case::new(shape, 11);
        let results = case.results(Form::Fused, Simd::widest());
        for (variable, gradient) in case.variables.iter().zip(&results[1..]) {
            let direction = uniform(&mut random, gradient.len(), 1.0);
            let expected: f32 = gradient.iter().zip(&direction).map(|(a, b)| a * b).sum();
            let direction = Tensor::from_vec(direction, variable.shape(), &Device::Cpu).unwrap();
            let start = variable.detach().copy().unwrap();
            let [above, below, _] = [STEP, -STEP, 0.0].map(|step| {
                variable.set(&(&start + (&direction * step).unwrap()).unwrap()).unwrap();
                case.output_and_loss(Form::Fused, Simd::widest()).1.to_scalar::<f64>().unwrap()
            });
            let found = ((above - below) / (2.0 * STEP)) as f32;
            let length = gradient.iter().map(|value| value * value).sum::<f32>().sqrt();
            assert!((found - expected).abs() < 3e-3 * length, "{found} is not {expected} for {:?}", variable.shape());
        }
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let case = Case::new(shape([20, 4, 3], 4, 8), 1000);
    let bits = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let results = pool.install(|| case.results(Form::Fused, Simd::widest()));
        results.concat().into_iter().map(f32::to_bits).collect::<Vec<_>>()
    };
    let expected = bits(1);
    for threads in [2, 3, 8] {
        assert!(bits(threads) == expected, "{threads} threads");
    }
}

#[test]
fn a_convolution_can_be_used_again_and_again() {
    let (large, small) = (Case::new(shape([4, 3, 2], 3, 5), 200), Case::new(shape([4, 3, 2], 3, 5), 7));
    let convolution = Convolution::new(large.shape).unwrap();
    let loss = |case: &Case| case.apply(&convolution, Form::Fused).unwrap().sqr().unwrap().sum_all().unwrap();
    let gradient = |loss: &Tensor, case: &Case| values(loss.backward().unwrap().get(&case.variables[4]).unwrap());
    let expected = [&small, &large].map(|case| gradient(&loss(case), case));
    // Both now reuse memory from the calls above, and both wait for their backward passes at once.
    let losses = [loss(&small), loss(&large)];
    assert_eq!([gradient(&losses[0], &small), gradient(&losses[1], &large)], expected);
}

#[test]
fn mismatched_arguments_are_errors() {
    let case = || Case::new(shape([4, 1, 0], 2, 3), 5);
    let error = |case: Case| case.convolve(Form::Fused, Simd::widest()).unwrap_err().to_string();
    for receivers in [vec![1, 1], vec![2, 1], vec![5]] {
        assert!(error(Case { receivers: Some(receivers), ..case() }).contains("distinct, ascending"));
    }
    assert!(error(Case { shape: shape([5, 1, 0], 2, 3), ..case() }).contains("input must be F32 [5, 8]"));
    assert!(error(Case { shape: shape([4, 1, 0], 0, 3), ..case() }).contains("above zero"));
    let list = EdgeList { offsets: vec![0; 6], kind_descriptors: vec![vec![0.0; 3]], ..EdgeList::default() };
    assert!(error(Case { edges: Edges::new(list).unwrap(), ..case() }).contains("4 connectivity descriptors, not 3"));
}
