//! Where a network runs.

use std::str::FromStr;

use crate::Form;

/// The CPU, or a GPU that has been opened. It is written `cpu`, `cuda` or `cuda:N`.
#[derive(Clone, Debug)]
pub struct Device {
    candle: candle_core::Device,
    form: Form,
}

/// Why a device cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum DeviceError {
    #[error("write cpu, cuda, or cuda:N for the GPU numbered N from 0")]
    Unknown,
    #[error("this nmr was built for the CPU alone, without the feature `cuda`")]
    NotBuilt,
    #[error("GPU {0} cannot be opened: {1}")]
    Unavailable(usize, String),
}

impl Default for Device {
    /// The CPU.
    fn default() -> Self {
        Self { candle: candle_core::Device::Cpu, form: Form::Fused }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.candle.same_device(&other.candle) && self.form == other.form
    }
}

impl Device {
    /// The GPU of this number.
    /// # Errors
    /// Fails if this build has no CUDA, or the device cannot be opened.
    pub fn cuda(number: usize) -> Result<Self, DeviceError> {
        if !candle_core::utils::cuda_is_available() {
            return Err(DeviceError::NotBuilt);
        }
        // `new_cuda` gives each thread its own stream, and nothing would order the work of two threads on one tensor.
        let candle = candle_core::Device::new_cuda_with_stream(number)
            .map_err(|cause| DeviceError::Unavailable(number, cause.to_string()))?;
        Ok(Self { candle, form: Form::Factorised })
    }

    /// For tests: the CPU, the CPU running the operations that a GPU would, and the first GPU if there is one.
    pub fn all() -> Vec<Self> {
        let processors = [Self::default(), Self { form: Form::Factorised, ..Self::default() }];
        processors.into_iter().chain(Self::cuda(0).ok()).collect()
    }

    /// Where its tensors live.
    pub fn candle(&self) -> &candle_core::Device {
        &self.candle
    }

    /// The fastest form that it can run.
    pub fn form(&self) -> Form {
        self.form
    }

    /// Whether it is best given many frames as one graph. The CPU is best given a frame for each thread.
    pub fn joins_frames(&self) -> bool {
        self.form != Form::Fused
    }
}

impl FromStr for Device {
    type Err = DeviceError;

    fn from_str(text: &str) -> Result<Self, DeviceError> {
        match text.trim().to_ascii_lowercase().as_str() {
            "cpu" => Ok(Self::default()),
            "cuda" => Self::cuda(0),
            other => Self::cuda(
                other.strip_prefix("cuda:").and_then(|number| number.parse().ok()).ok_or(DeviceError::Unknown)?,
            ),
        }
    }
}
