//! Compares another device's shifts, tensors and gradients with the CPU's, and times both.

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use candle_core::Tensor;
use nmr_encoder::{Dropout, Parameters};
use nmr_predict::{Device, Frame, Head, Input, Listing, Model, Options, Source, Stream, TensorModel, Trained};

/// In ppm: how far a shift or a tensor's component may differ.
const VALUES: f64 = 0.01;
/// The same for a weight's gradient, as a share of the largest in its tensor.
const GRADIENTS: f64 = 0.01;
/// The frames that the CPU is timed on.
const CPU_FRAMES: usize = 8;

/// `structure` is a file. With no `frames`, the device is the CPU running a GPU's operations, on two frames.
pub fn compare(structure: &str, frames: Option<usize>) -> Result<()> {
    let device = if frames.is_some() { Device::cuda(0)? } else { Device::all().swap_remove(1) };
    rayon::ThreadPoolBuilder::new().num_threads(std::thread::available_parallelism()?.get()).build_global()?;
    let input = Input::structure(Source::Path(structure.into()));
    let (protein, conformation) = input.open()?.prepared(&Options::default())?.pop().context("there is no protein")?;
    let file = nmr_formats::read_structure(&input.structure)?;
    let frame = file.frame.context("the file has no coordinates")?;
    let (case, topology) =
        (Case { listing: file.listing, frame, device, frames: frames.unwrap_or(2) }, protein.topology());

    writeln!(
        io::stdout(),
        "| model | largest difference, ppm | of gradients | frames a second, one core | device | ratio |"
    )?;
    writeln!(io::stdout(), "|---|---|---|---|---|---|")?;
    let mut agrees = true;
    for name in ["default", "fast"] {
        agrees &= case.run(name, Model::named(name.as_ref())?, |network| {
            let (labels, batch) = (network.fitted().labels(topology)?, network.config().featuriser(topology));
            let (atoms, batch) =
                (network.fitted().predicted_atoms(&labels), batch.batch(&conformation, network.config().graph()));
            network.forward(&labels, batch, &atoms, &mut Dropout::default())
        })?;
    }
    agrees &= case.run("shielding", TensorModel::shipped()?, |network| {
        let (labels, settings) = (network.fitted().labels(topology)?, network.settings());
        let batch = settings.featuriser(topology).batch(&conformation, Some(&settings.graph));
        network.forward(&labels, batch, &Vec::from_iter(topology.heavy_atoms()), &mut Dropout::default())
    })?;
    ensure!(agrees, "the device differs from the CPU by more than {VALUES} ppm, or {GRADIENTS} of a gradient");
    Ok(())
}

struct Case {
    listing: Listing,
    frame: Frame,
    device: Device,
    frames: usize,
}

impl Case {
    /// Prints a model's row, and says whether the two agree.
    fn run<H: Head>(
        &self,
        name: &str,
        model: Trained<H>,
        forward: impl Fn(&H) -> candle_core::Result<Tensor>,
    ) -> Result<bool> {
        let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        let (expected, slow) = one_core.install(|| self.predict(&model, CPU_FRAMES.min(self.frames)))?;
        let moved = model.clone().on(&self.device)?;
        // A GPU compiles its kernels during the first frames.
        self.predict(&moved, 1)?;
        let (found, fast) = self.predict(&moved, self.frames)?;
        let values = largest(found.iter().zip(&expected).map(|(a, b)| a - b));
        let [expected, found] = [&Device::default(), &self.device].map(|device| gradients(&model, device, &forward));
        let of_tensor = |(found, expected): (Vec<f64>, Vec<f64>)| {
            largest(found.iter().zip(&expected).map(|(a, b)| a - b)) / largest(expected.into_iter()).max(1e-6)
        };
        let gradients = largest(found?.into_iter().zip(expected?).map(of_tensor));
        writeln!(
            io::stdout(),
            "| {name} | {values:.5} | {gradients:.5} | {slow:.1} | {fast:.1} | {:.1}× |",
            fast / slow
        )?;
        Ok(values <= VALUES && gradients <= GRADIENTS)
    }

    /// The values of the last of this many frames, and the frames a second.
    fn predict<H: Head>(&self, model: &Trained<H>, count: usize) -> Result<(Vec<f64>, f64)> {
        let frames = std::iter::repeat_n(self.frame.clone(), count).enumerate();
        let stream = Stream::new("the structure", self.listing.clone(), self.frame.clone(), frames);
        let (mut last, started) = (Vec::new(), Instant::now());
        model.predict_frames(stream, &Options::default(), |frame| {
            last = frame.values.into();
            Ok(())
        })?;
        Ok((last, count as f64 / started.elapsed().as_secs_f64()))
    }
}

/// A value that is not a number is the largest of all.
fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).max_by(f64::total_cmp).unwrap_or_default()
}

/// The gradient of the sum of the outputs' squares, by each tensor of the weights.
fn gradients<H: Head>(
    model: &Trained<H>,
    device: &Device,
    forward: impl Fn(&H) -> candle_core::Result<Tensor>,
) -> Result<Vec<Vec<f64>>> {
    let tensor = |(name, own): (String, nmr_checkpoint::Array)| {
        Ok((name, Tensor::from_vec(own.values, own.shape, &candle_core::Device::Cpu)?))
    };
    let parameters =
        Parameters::with_values(0, model.weights()?.into_iter().map(tensor).collect::<Result<HashMap<_, _>>>()?)?;
    let network =
        H::BUILD(device, model.manifest().config.clone(), model.manifest().fitted.clone(), parameters.builder())?;
    let all = forward(&network)?.sqr()?.sum_all()?.backward()?;
    let values = |own: &Tensor| Ok(own.flatten_all()?.to_vec1::<f32>()?.into_iter().map(f64::from).collect());
    parameters.variables().iter().map(|own| all.get(&own.1).map_or(Ok(Vec::new()), values)).collect()
}
