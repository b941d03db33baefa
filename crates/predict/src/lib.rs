#![doc = include_str!("../README.md")]

mod average;
mod coil;
mod error;
mod frames;
mod input;
mod migration;
mod model;
mod network;
mod options;
mod prediction;
mod provenance;
mod range;
mod restored;
mod run;
mod sampling;
mod selection;
mod shifts;
#[cfg(feature = "shipped")]
mod shipped;
mod stream;
mod summary;
mod system;
mod tensors;
mod widening;

pub use error::Error;
pub use frames::Position;
pub use input::{Input, Stretch};
pub use migration::migrate;
pub use model::{Head, Manifest, RowOf, Trained, fixed_weights};
pub use nmr_encoder::{Device, DeviceError};
pub use nmr_extras::{Conformer, InputFiles};
pub use nmr_formats::{Bookmark, Sequences, Source, Weights};
pub use nmr_molecule::{Cell, DVec3, Flag, Flags, Frame, ListedAtom, Listing, Monomer, Note, Ph, ResidueId, Sample};
pub use nmr_sample::sigma_of_mean;
pub use nmr_units::{Estimate, Principal, Shielding, Shift};
pub use options::Options;
pub use prediction::{AnyRow, Borrowed, FLAG_SHARE, FrameValues, Prediction, Row, Site, Support, notable_drift};
pub use provenance::{Provenance, TensorErrors, TensorProvenance};
pub use range::FrameRange;
pub use sampling::{Block, Contribution, Sampler, Sampling, standard_error};
pub use selection::{AtomSelection, ResidueSelection};
pub use shifts::Model;
pub use stream::{IntoStream, Stream};
pub use summary::stretches;
pub use tensors::{TENSOR_COLUMNS, TensorModel, TensorPrediction, TensorRow, tensor_numbers};
