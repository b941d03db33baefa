//! What the shielding and shift models share in front of their encoders: vocabularies, input normalisers, and the
//! tensors that those make of a batch. It knows nothing of readouts or files.
//!
//! ```
//! use nmr_graph::{Condition, Featuriser, Label};
//! use nmr_inputs::{EncoderSettings, FittedInputs};
//! use nmr_molecule::{Preparation, Protein};
//!
//! let structure = nmr_formats::read_structure(&nmr_formats::Source::Path("../../testdata/1ubi.pdb".into()))?;
//! let frame = structure.frame.unwrap();
//! let protein = Protein::prepare(structure.listing.into(), &frame, &Preparation::default())?;
//! let batch = Featuriser::new(protein.topology()).batch(&protein.conformation(&frame)?.positions, None);
//!
//! let fitted = FittedInputs::new(&[protein.topology()], &[&batch.measurements]);
//! assert_eq!(fitted.rows(Label::Element), 5);
//! assert_eq!(fitted.encoder_config(&EncoderSettings::published(Condition::Structure))?.input_scalars(), 162);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod edges;
mod fitted;
mod labels;
mod settings;

pub use edges::edges;
pub use fitted::FittedInputs;
pub use labels::LabelRows;
pub use settings::{EncoderSettings, check_width};
