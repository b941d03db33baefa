//! Trainable tensors with reproducible starting values. Candle's own CPU generator cannot be seeded.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use candle_core::{DType, Device, Result, Shape, Tensor, Var, bail};
use candle_nn::init::NormalOrUniform;
use candle_nn::var_builder::SimpleBackend;
use candle_nn::{Init, VarBuilder};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Makes each trainable tensor when a model first asks for it, and gives the same one ever after. Clones share them.
///
/// A tensor's starting values depend only on the seed and its name, so adding a part to a model changes no other.
#[derive(Clone, Debug)]
pub struct Parameters {
    seed: u64,
    loaded: Arc<HashMap<String, Tensor>>,
    requested: Arc<Mutex<BTreeMap<String, Var>>>,
}

impl Parameters {
    /// Draws every tensor as its [`Init`] hint asks.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, loaded: Arc::default(), requested: Arc::default() }
    }

    /// Starts the named tensors from copies of `values`, and draws the rest.
    /// # Errors
    /// Fails if a value cannot be converted to single precision.
    pub fn with_values(seed: u64, values: HashMap<String, Tensor>) -> Result<Self> {
        let loaded = values.into_iter().map(|(name, tensor)| Ok((name, tensor.detach().to_dtype(DType::F32)?)));
        Ok(Self { loaded: Arc::new(loaded.collect::<Result<_>>()?), ..Self::seeded(seed) })
    }

    /// The builder to hand to a model.
    pub fn builder(&self) -> VarBuilder<'static> {
        VarBuilder::from_backend(Box::new(self.clone()), DType::F32, Device::Cpu)
    }

    /// The tensors that were asked for, sorted by name.
    pub fn variables(&self) -> Vec<(String, Var)> {
        self.requested().clone().into_iter().collect()
    }

    fn requested(&self) -> MutexGuard<'_, BTreeMap<String, Var>> {
        self.requested.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn starting_values(&self, shape: &Shape, name: &str, init: Init, device: &Device) -> Result<Tensor> {
        if let Some(tensor) = self.loaded.get(name) {
            return tensor.to_device(device);
        }
        let mut generator = ChaCha8Rng::seed_from_u64(self.seed);
        generator.set_stream(stable_hash(name));
        let values = (0..shape.elem_count()).map(|_| draw(init, shape, &mut generator) as f32);
        Tensor::from_vec(values.collect(), shape, device)
    }
}

impl SimpleBackend for Parameters {
    fn get(&self, shape: Shape, name: &str, init: Init, dtype: DType, device: &Device) -> Result<Tensor> {
        let known = self.requested().get(name).cloned();
        let variable = match known {
            Some(variable) => variable,
            None => Var::from_tensor(&self.starting_values(&shape, name, init, device)?)?,
        };
        if variable.shape() != &shape {
            bail!("the tensor `{name}` has shape {:?}, but the model needs {shape:?}", variable.shape());
        }
        self.requested().entry(name.to_owned()).or_insert(variable).to_dtype(dtype)
    }

    fn get_unchecked(&self, name: &str, dtype: DType, device: &Device) -> Result<Tensor> {
        let known = self.requested().get(name).map(|variable| variable.shape().clone());
        match known.or_else(|| self.loaded.get(name).map(|tensor| tensor.shape().clone())) {
            Some(shape) => self.get(shape, name, Init::default(), dtype, device),
            None => bail!("the tensor `{name}` cannot be made without a shape"),
        }
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.loaded.contains_key(name) || self.requested().contains_key(name)
    }
}

fn draw(init: Init, shape: &Shape, generator: &mut ChaCha8Rng) -> f64 {
    match init {
        Init::Const(value) => value,
        Init::Randn { mean, stdev } => mean + stdev * generator.sample::<f64, _>(StandardNormal),
        Init::Uniform { lo, up } => lo + (up - lo) * generator.random::<f64>(),
        Init::Kaiming { dist, fan, non_linearity } => {
            let stdev = non_linearity.gain() / (fan.for_shape(shape) as f64).sqrt();
            let init = match dist {
                NormalOrUniform::Normal => Init::Randn { mean: 0.0, stdev },
                NormalOrUniform::Uniform => Init::Uniform { lo: -stdev * 3f64.sqrt(), up: stdev * 3f64.sqrt() },
            };
            draw(init, shape, generator)
        }
    }
}

/// 64-bit FNV-1a. The standard library's hash may change between releases.
fn stable_hash(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
