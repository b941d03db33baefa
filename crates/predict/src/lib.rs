//! Predicts a protein's chemical shifts and shielding tensors: a structure, an ensemble or a trajectory in, a table out.
//!
//! ```
//! use nmr_predict::{Input, Model, Options, Source};
//!
//! let input = Input::structure(Source::Path("../../testdata/1ubi.pdb".into()));
//! let prediction = Model::shipped()?.predict(&input, &Options::default())?;
//! let row = prediction.rows.iter().find(|row| row.site.residue.number == 46 && row.site.atom == "N").unwrap();
//! assert!((128.0..137.0).contains(&row.shift.0));
//! # Ok::<(), nmr_predict::Error>(())
//! ```

mod average;
mod error;
mod export;
mod frames;
mod magres;
mod model;
mod network;
mod output;
mod per_frame;
mod prediction;
mod random_coil;
mod range;
mod run;
mod selection;
mod shifts;
mod summary;
mod system;
mod tensor_model;
mod tensors;
mod weights;
mod widening;

pub use error::Error;
pub use export::Format;
pub use magres::write_magres;
pub use model::{Manifest, Model, Provenance};
pub use nmr_encoder::{Device, DeviceError};
pub use nmr_formats::{Source, Weights};
pub use nmr_molecule::{Flag, Flags, Note};
pub use nmr_units::{Principal, Shielding};
pub use output::{inert, write_tensor_csv};
pub use per_frame::PerFrameFile;
pub use prediction::{Prediction, Row};
pub use random_coil::random_coil;
pub use range::FrameRange;
pub use run::{Input, Options};
pub use selection::AtomSelection;
pub use shifts::FrameShifts;
pub use system::Site;
pub use tensor_model::{TensorErrors, TensorManifest, TensorModel, TensorProvenance};
pub use tensors::{FrameTensors, TensorPrediction, TensorRow};
pub use weights::fixed as fixed_weights;
