//! The shift model: an encoder branch for each of H, C and N, a readout for each of nine roles, and rotamer
//! corrections. It knows nothing of files.
//!
//! ```
//! use nmr_molecule::{Preparation, Protein};
//! use nmr_shift::{Fitted, ShiftConfig, ShiftModel};
//!
//! let structure = nmr_formats::read_structure(&nmr_formats::Source::Path("../../testdata/1ubi.pdb".into()))?;
//! let frame = structure.frame.unwrap();
//! let protein = Protein::prepare(structure.listing.into(), &frame, &Preparation::default())?;
//! let (topology, config) = (protein.topology(), ShiftConfig::default());
//! let batch = config.featuriser(topology).batch(&protein.conformation(&frame)?.positions, config.graph());
//!
//! let fitted = Fitted::to_inputs(&[topology], &[&batch.measurements]);
//! let labels = fitted.labels(topology)?;
//! let untrained = ShiftModel::new(config, fitted, nmr_encoder::Parameters::seeded(0).builder())?;
//! let alpha_carbon = topology.find(0, "CA").unwrap();
//! assert!(untrained.predict(&labels, batch, &[alpha_carbon])?[0].shift.0.is_finite());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod branch;
mod config;
mod fitted;
mod folded;
mod labels;
mod layers;
mod member;
mod model;
pub mod names;
mod prepared;
mod projection;
mod readout;
mod roles;
mod rotamer;

pub use config::{Encoders, ResidueEmbedding, ShiftConfig};
pub use fitted::Fitted;
pub use labels::Labels;
pub use model::{Estimate, ShiftModel};
pub use nmr_encoder::Dropout;
pub use prepared::Prepared;
pub use roles::{Nucleus, Role};
