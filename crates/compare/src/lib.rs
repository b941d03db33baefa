//! Holds predicted shifts against measured ones: matches a list to a structure, sums up the errors, names faults of the
//! list, ranks structures, and writes the report. It knows nothing of terminals.
//!
//! ```
//! use nmr_compare::{Comparison, ShiftList};
//! use nmr_predict::{Input, Model, Options, Source};
//! use nmr_shift::Role;
//!
//! let input = Input::structure(Source::Path("../../testdata/1ubi.pdb".into()));
//! let prediction = Model::fast()?.predict(&input, &Options::default())?;
//! let list = ShiftList::read("../../testdata/ubiquitin_shifts.csv".as_ref())?;
//! let comparison = Comparison::new(&prediction, &list)?;
//! assert!(comparison.roles[&Role::AlphaCarbon].mae < 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod align;
mod annotate;
mod chains;
mod comparison;
mod error;
mod findings;
mod json;
mod left_out;
mod listed;
mod matching;
mod observation;
mod ranking;
mod report;
mod statistics;
mod stereo;

pub use annotate::annotated_pdb;
pub use chains::ChainMatch;
pub use comparison::{Comparison, OUTLIER};
pub use error::Error;
pub use findings::Finding;
pub use json::to_json;
pub use left_out::{LeftOut, Reason};
pub use matching::Matching;
pub use nmr_formats::ShiftList;
pub use observation::{Observation, Origin, Peak, Residual};
pub use ranking::{Rank, Ranking};
pub use report::Report;
pub use statistics::{Offset, RoleSummary};
pub use stereo::StereoAssignment;
