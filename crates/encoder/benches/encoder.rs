//! The fused encoder and its two kinds of layer, in atoms a second: `cargo bench -p nmr-encoder`.
//!
//! Weights and inputs are random, as only the cost is measured. `RAYON_NUM_THREADS` sets the number of threads.

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::VarBuilder;
use criterion::{Criterion, Throughput};
use nmr_encoder::{EdgeList, Edges, EmbeddingShape, Encoder, EncoderConfig, Features, Form, Parameters};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ATOMS: usize = 600;
const NEIGHBOURS: usize = 64;
const KINDS: usize = 100;
const CONNECTIVITY: usize = 18;
/// In Å³, hydrogens included.
const VOLUME_OF_AN_ATOM: f32 = 9.0;

/// Atoms scattered in a cube at a protein's density, each hearing from its nearest neighbours.
fn edges() -> EdgeList {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let side = (ATOMS as f32 * VOLUME_OF_AN_ATOM).cbrt();
    let positions: Vec<_> = (0..ATOMS).map(|_| random.random::<[f32; 3]>().map(|value| value * side)).collect();
    let kind_descriptors = (0..KINDS).map(|_| random.random::<[f32; CONNECTIVITY]>().to_vec()).collect();
    let mut list = EdgeList { offsets: vec![0], kind_descriptors, ..EdgeList::default() };
    for receiver in &positions {
        let vector = |sender: usize| [0, 1, 2].map(|axis| receiver[axis] - positions[sender][axis]);
        let square = |sender: usize| vector(sender).iter().map(|component| component * component).sum::<f32>();
        let mut senders: Vec<_> = (0..ATOMS).collect();
        senders.sort_by(|&a, &b| square(a).total_cmp(&square(b)));
        for &sender in &senders[1..=NEIGHBOURS] {
            list.senders.push(sender as u32);
            list.vectors.push(vector(sender));
            list.weights.push(1.0);
            list.kinds.push(random.random_range(0..KINDS as u16));
        }
        list.offsets.push(list.senders.len() as u32);
    }
    list
}

/// One encoder whose weights take gradients, and the same one with fixed weights.
fn encoders(channels: usize, radial_width: usize) -> Result<[Encoder; 2]> {
    let config = EncoderConfig {
        measurements: nmr_encoder::Irreps::by_rank(&[43, 1]),
        embeddings: vec![EmbeddingShape { name: "atom".into(), rows: ATOMS, columns: 118 }],
        channels,
        radial_width,
        radial_functions: 10,
        connectivity: CONNECTIVITY,
        cutoff: 8.0,
        pair: None,
    };
    let parameters = Parameters::seeded(0);
    let trainable = Encoder::new(&config, parameters.builder())?;
    let fixed = parameters.variables().into_iter().map(|(name, variable)| (name, variable.detach())).collect();
    Ok([trainable, Encoder::new(&config, VarBuilder::from_tensors(fixed, DType::F32, &Device::Cpu))?])
}

fn measure(criterion: &mut Criterion, edges: &Edges, channels: usize, radial_width: usize) -> Result<()> {
    let [trainable, fixed] = encoders(channels, radial_width)?;
    let labels = [Tensor::arange(0, ATOMS as u32, &Device::Cpu)?];
    let normal = |dims: &[usize]| Tensor::randn(0f32, 1.0, dims, &Device::Cpu);
    let measurements = Features { scalars: normal(&[ATOMS, 43])?, vectors: Some(normal(&[ATOMS, 3, 1])?), rank2: None };
    let input = fixed.embed(&labels, &measurements)?;
    let hidden = fixed.layer(0, &input, edges, None, Form::Fused)?;

    let mut group = criterion.benchmark_group(format!("{channels} channels, radial {radial_width}"));
    group.sample_size(10).throughput(Throughput::Elements(ATOMS as u64));
    let mut both_passes = |name: &str, run: &dyn Fn(&Encoder) -> Result<Features>| {
        let train = || run(&trainable)?.invariants()?.sum_all()?.backward();
        group.bench_function(format!("{name}, forward"), |bencher| bencher.iter(|| run(&fixed).unwrap()));
        group.bench_function(format!("{name}, with backward"), |bencher| bencher.iter(|| train().unwrap()));
    };
    both_passes("encoder", &|encoder| encoder.forward(&encoder.embed(&labels, &measurements)?, edges, Form::Fused));
    both_passes("first layer", &|encoder| encoder.layer(0, &input, edges, None, Form::Fused));
    both_passes("later layer", &|encoder| encoder.layer(1, &hidden, edges, None, Form::Fused));
    group.finish();
    Ok(())
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let mut criterion = Criterion::default().configure_from_args();
    let edges = Edges::new(edges())?;
    for (channels, radial_width) in [(12, 48), (12, 16), (8, 16)] {
        measure(&mut criterion, &edges, channels, radial_width)?;
    }
    criterion.final_summary();
    Ok(())
}
