//! Predicts a protein's chemical shifts: a structure, an ensemble or a trajectory in, a table out.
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
mod frames;
mod model;
mod output;
mod range;
mod run;
mod summary;
mod system;

pub use error::Error;
pub use model::{Manifest, Model, Provenance};
pub use nmr_formats::{Source, Weights};
pub use nmr_molecule::{Flag, Flags, Note};
pub use output::{PerFrameFile, write_csv};
pub use range::FrameRange;
pub use run::{FrameShifts, Input, Options, Prediction, Row};
pub use system::Site;
