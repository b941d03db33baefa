//! What holds for any weights: sizes, symmetry and gradients.

use std::collections::HashMap;

use candle_core::{DType, Device, Tensor, Var};
use candle_nn::{Init, VarBuilder};
use nmr_encoder::{EdgeList, Edges, EmbeddingShape, Encoder, EncoderConfig, Features, Form, PairBlock, Parameters};
use nmr_irreps::Rotation;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ATOMS: usize = 9;

fn config(measurements: &str, tables: &[(usize, usize)], channels: usize, radial_width: usize) -> EncoderConfig {
    let table = |(index, &(rows, columns))| EmbeddingShape { name: format!("label{index}"), rows, columns };
    let (measurements, embeddings) = (measurements.parse().unwrap(), tables.iter().enumerate().map(table).collect());
    EncoderConfig {
        measurements,
        embeddings,
        channels,
        radial_width,
        radial_functions: 10,
        connectivity: 18,
        cutoff: 8.0,
        pair: None,
    }
}

fn small_config() -> EncoderConfig {
    EncoderConfig { pair: "1x0e+1x1e".parse().ok(), ..config("5x0e+2x1e+1x2e", &[(3, 4)], 4, 6) }
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

fn largest_difference(a: &Tensor, b: &Tensor) -> f32 {
    values(&(a - b).unwrap()).into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap()
}

/// Random atoms that all hear from each other.
struct Molecule {
    edges: EdgeList,
    measurements: Features,
}

impl Molecule {
    fn new() -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut draw = |count| (0..count).map(|_| random.random_range(-2.0..2.0)).collect::<Vec<f32>>();
        let mut edges =
            EdgeList { offsets: vec![0], kind_descriptors: vec![draw(18), draw(18)], ..EdgeList::default() };
        let positions = draw(3 * ATOMS);
        for receiver in 0..ATOMS {
            for sender in (0..ATOMS).filter(|&sender| sender != receiver) {
                edges.senders.push(sender as u32);
                edges.vectors.push([0, 1, 2].map(|axis| positions[3 * receiver + axis] - positions[3 * sender + axis]));
                edges.weights.push(1.0 + sender as f32);
                edges.kinds.push(u16::from(receiver.abs_diff(sender) == 1));
            }
            edges.offsets.push(edges.senders.len() as u32);
        }
        let [scalars, vectors, rank2] = [&[ATOMS, 5][..], &[ATOMS, 3, 2], &[ATOMS, 5, 1]]
            .map(|dims| Tensor::from_vec(draw(dims.iter().product()), dims, &Device::Cpu).unwrap());
        Self { edges, measurements: Features { scalars, vectors: Some(vectors), rank2: Some(rank2) } }
    }

    fn rotated(mut self, rotation: &Rotation) -> Self {
        for vector in &mut self.edges.vectors {
            *vector = rotation.apply(vector.map(f64::from)).map(|component| component as f32);
        }
        Self { measurements: rotated(&self.measurements, rotation), ..self }
    }

    /// Every fifth edge is a pair, whose vector is the next edge's.
    fn edges(&self) -> Edges {
        let block = |edge: usize| PairBlock { edge, values: [&[0.5], &self.edges.vectors[edge + 1][..]].concat() };
        Edges::with_pairs(self.edges.clone(), (0..70).step_by(5).map(block).collect(), 0.0).unwrap()
    }

    fn input(&self, encoder: &Encoder) -> Features {
        let labels = Tensor::from_iter((0..ATOMS as u32).map(|atom| atom % 3), &Device::Cpu).unwrap();
        encoder.embed(&[labels], &self.measurements).unwrap()
    }

    fn encode(&self, encoder: &Encoder, form: Form) -> Features {
        encoder.forward(&self.input(encoder), &self.edges(), form).unwrap()
    }
}

fn rotated(features: &Features, rotation: &Rotation) -> Features {
    let turn = |tensor: &Option<Tensor>, rank| {
        let matrix = Tensor::new(rotation.wigner_d(rank), &Device::Cpu).unwrap().to_dtype(DType::F32).unwrap();
        tensor.as_ref().map(|tensor| matrix.broadcast_matmul(tensor).unwrap())
    };
    Features { scalars: features.scalars.clone(), vectors: turn(&features.vectors, 1), rank2: turn(&features.rank2, 2) }
}

#[test]
fn some_receivers_get_their_rows_of_the_whole() {
    let (encoder, molecule) =
        (Encoder::new(&small_config(), Parameters::seeded(0).builder()).unwrap(), Molecule::new());
    let layer =
        |receivers| encoder.layer(0, &molecule.input(&encoder), &molecule.edges(), receivers, Form::Fused).unwrap();
    let expected = layer(None).select(&Tensor::new(&[1u32, 5, 6], &Device::Cpu).unwrap()).unwrap();
    assert!(largest_difference(&layer(Some(&[1, 5, 6])).rank2.unwrap(), &expected.rank2.unwrap()) < 1e-5);
}

#[test]
fn a_least_weight_acts_as_neighbours_that_say_nothing() {
    let encoder = Encoder::new(&config("5x0e+2x1e+1x2e", &[(3, 4)], 4, 6), Parameters::seeded(0).builder()).unwrap();
    let molecule = Molecule::new();
    let first = |edges: Edges| encoder.layer(0, &molecule.input(&encoder), &edges, None, Form::Fused).unwrap().scalars;
    let padded = |least| first(Edges::with_pairs(molecule.edges.clone(), Vec::new(), least).unwrap());
    let silent = EdgeList { weights: vec![0.0; molecule.edges.weights.len()], ..molecule.edges.clone() };
    // Each atom's weights sum to at least 36.
    assert_eq!(values(&padded(36.0)), values(&padded(0.0)));
    assert!(largest_difference(&padded(90.0), &padded(0.0)) > 0.1);
    assert!(largest_difference(&padded(1e7), &first(Edges::new(silent).unwrap())) < 1e-3);
}

#[test]
fn features_rotate_with_the_molecule() {
    let encoder = Encoder::new(&small_config(), Parameters::seeded(1).builder()).unwrap();
    let rotation = Rotation::from_scaled_axis([0.7, -1.2, 2.0]);
    for form in [Form::Literal, Form::Factorised, Form::Fused] {
        let original = Molecule::new().encode(&encoder, form);
        let (expected, found) =
            (rotated(&original, &rotation), Molecule::new().rotated(&rotation).encode(&encoder, form));
        assert!(largest_difference(original.vectors.as_ref().unwrap(), found.vectors.as_ref().unwrap()) > 0.1);
        assert!(largest_difference(&found.invariants().unwrap(), &original.invariants().unwrap()) < 1e-4);
        assert!(largest_difference(&found.vectors.unwrap(), &expected.vectors.unwrap()) < 1e-4);
        assert!(largest_difference(&found.rank2.unwrap(), &expected.rank2.unwrap()) < 1e-4);
    }
}

#[test]
fn every_parameter_gets_the_same_finite_gradient_from_each_form() {
    let parameters = Parameters::seeded(2);
    let encoder = Encoder::new(&small_config(), parameters.builder()).unwrap();
    let [literal, factorised, fused] = [Form::Literal, Form::Factorised, Form::Fused].map(|form| {
        Molecule::new().encode(&encoder, form).invariants().unwrap().sum_all().unwrap().backward().unwrap()
    });
    assert_eq!(parameters.variables().len(), 28);
    for (name, variable) in parameters.variables() {
        let expected = literal.get(&variable).unwrap();
        let largest = largest_difference(expected, &expected.zeros_like().unwrap());
        assert!(largest.is_finite() && largest > 0.0, "{name}");
        for gradients in [&factorised, &fused] {
            assert!(largest_difference(gradients.get(&variable).unwrap(), expected) < 1e-4 * largest, "{name}");
        }
    }
}

#[test]
fn untrained_descriptors_have_no_effect() {
    let encoder = Encoder::new(&small_config(), Parameters::seeded(3).builder()).unwrap();
    let mut relabelled = Molecule::new();
    relabelled.edges.kind_descriptors.reverse();
    let [before, after] = [Molecule::new(), relabelled].map(|molecule| molecule.encode(&encoder, Form::Fused).scalars);
    assert_eq!(values(&before), values(&after));
}

#[test]
fn fixed_weights_keep_nothing_for_a_backward_pass() {
    let parameters = Parameters::seeded(4);
    Encoder::new(&small_config(), parameters.builder()).unwrap();
    let fixed = parameters.variables().into_iter().map(|(name, variable)| (name, variable.detach())).collect();
    let encoder = Encoder::new(&small_config(), VarBuilder::from_tensors(fixed, DType::F32, &Device::Cpu)).unwrap();
    assert!(!Molecule::new().encode(&encoder, Form::Fused).invariants().unwrap().track_op());
}

#[test]
fn invariants_have_a_zero_gradient_at_zero() {
    let vectors = Var::zeros((2, 3, 1), DType::F32, &Device::Cpu).unwrap();
    let scalars = Tensor::zeros((2, 1), DType::F32, &Device::Cpu).unwrap();
    let features = Features { scalars, vectors: Some(vectors.as_tensor().clone()), rank2: None };
    let gradients = features.invariants().unwrap().sum_all().unwrap().backward().unwrap();
    assert_eq!(values(gradients.get(&vectors).unwrap()), [0.0; 6]);
}

#[test]
fn scaling_and_selecting_act_on_whole_channels_and_atoms() {
    let features = Molecule::new().measurements;
    let factors = (Tensor::arange(1f32, 17.0, &Device::Cpu).unwrap().reshape((2, 8)).unwrap() / 8.0).unwrap();
    let atoms = Tensor::new(&[7u32, 2], &Device::Cpu).unwrap();
    let found = features.select(&atoms).unwrap().scaled(&factors).unwrap().invariants().unwrap();
    let expected = (features.invariants().unwrap().index_select(&atoms, 0).unwrap() * &factors).unwrap();
    assert!(largest_difference(&found, &expected) < 1e-5);
    assert!(features.scaled(&factors).is_err());
}

#[test]
fn unusable_arguments_are_errors() {
    let new = |config| Encoder::new(&config, Parameters::seeded(0).builder());
    assert!(new(config("1x0e+1x3e", &[], 4, 6)).unwrap_err().to_string().contains("no rank above 2"));
    assert!(new(config("1x0e", &[(0, 4)], 4, 6)).unwrap_err().to_string().contains("label0"));

    let (encoder, Molecule { edges, measurements }) = (new(small_config()).unwrap(), Molecule::new());
    let unknown_labels = Tensor::new(&[3u32; ATOMS], &Device::Cpu).unwrap();
    assert!(encoder.embed(&[unknown_labels], &measurements).is_err());
    assert!(encoder.embed(&[], &measurements).unwrap_err().to_string().contains("1 labels, not 0"));
    let layer = |index| encoder.layer(index, &measurements, &Edges::new(edges.clone()).unwrap(), None, Form::Fused);
    assert!(layer(1).unwrap_err().to_string().contains("[4, 4, 4] channels"));
    assert!(layer(3).unwrap_err().to_string().contains("no layer 3"));
}

#[test]
fn starting_values_depend_only_on_the_seed_and_name() {
    let init = Init::Randn { mean: 1.0, stdev: 2.0 };
    let get = |parameters: &Parameters, name| parameters.builder().get_with_hints(4000, name, init).unwrap();
    let (first, second) = (Parameters::seeded(5), Parameters::seeded(5));
    let (other, weight) = (get(&first, "other"), get(&first, "weight"));
    assert_eq!(values(&weight), values(&get(&second, "weight")));
    assert_ne!(values(&weight), values(&other));
    assert_ne!(values(&weight), values(&get(&Parameters::seeded(6), "weight")));
    assert_eq!(weight.id(), get(&first, "weight").id());

    let [mean, variance] = [weight.mean(0), weight.var(0)].map(|tensor| tensor.unwrap().to_scalar::<f32>().unwrap());
    assert!((mean - 1.0).abs() < 0.1 && (variance - 4.0).abs() < 0.3);
}

#[test]
fn loaded_values_are_copied_and_their_shapes_checked() {
    let source = Var::new(&[1f32, 2.0], &Device::Cpu).unwrap();
    let loaded = HashMap::from(["used", "unused"].map(|name| (name.to_owned(), source.as_tensor().clone())));
    let parameters = Parameters::with_values(0, loaded).unwrap();
    assert!(parameters.builder().get(3, "unused").unwrap_err().to_string().contains("`unused` has shape [2]"));
    assert_eq!(values(&parameters.builder().get(2, "used").unwrap()), [1.0, 2.0]);

    let [(name, variable)] = &parameters.variables()[..] else { panic!("only one tensor was made") };
    variable.set(&source.zeros_like().unwrap()).unwrap();
    assert_eq!((name.as_str(), values(&source)), ("used", vec![1.0, 2.0]));
}
