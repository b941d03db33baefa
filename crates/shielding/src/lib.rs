//! The shielding model: an encoder, and two equivariant readouts whose sum is each atom's symmetric tensor. It knows
//! nothing of files.
//!
//! ```
//! use nmr_inputs::{EncoderSettings, FittedInputs};
//! use nmr_molecule::{Preparation, Protein};
//! use nmr_shielding::{Fitted, ShieldingModel, TargetNormaliser};
//! use nmr_units::Shielding;
//!
//! let structure = nmr_formats::read_structure(&nmr_formats::Source::Path("../../testdata/1ubi.pdb".into()))?;
//! let frame = structure.frame.unwrap();
//! let protein = Protein::prepare(structure.listing.into(), &frame, &Preparation::default())?;
//! let (topology, settings) = (protein.topology(), EncoderSettings::default());
//! let batch = settings.featuriser(topology).batch(&protein.conformation(&frame)?.positions, Some(&settings.graph));
//!
//! // With one label for an alanine's CA, the model predicts that class alone.
//! let targets = TargetNormaliser::fit([("ALA:CA".to_owned(), Shielding([150.0, 0.0, 0.0, 140.0, 0.0, 120.0]))]);
//! let fitted = Fitted { inputs: FittedInputs::new(&[topology], &[&batch.measurements]), targets };
//! let labels = fitted.labels(topology)?;
//! let untrained = ShieldingModel::new(settings, fitted, nmr_encoder::Parameters::seeded(0).builder())?;
//! assert_eq!(untrained.predict(&labels, batch, &labels.predicted_atoms())?.len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fitted;
mod model;
mod targets;

pub use fitted::{Fitted, Labels};
pub use model::ShieldingModel;
pub use targets::{COMPONENTS, TargetNormaliser};
