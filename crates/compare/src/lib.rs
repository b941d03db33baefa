#![doc = include_str!("../README.md")]

mod align;
mod annotate;
mod assignment;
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
mod unfolded;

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
pub use unfolded::coil_of_list;
