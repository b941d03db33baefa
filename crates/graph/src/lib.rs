#![doc = include_str!("../README.md")]

mod anisotropy;
mod axes;
mod batch;
mod block;
mod blocks;
mod connectivity;
mod contacts;
mod differentiator;
mod dihedrals;
mod extras;
mod featuriser;
mod fields;
mod hydrogen_bonds;
mod labels;
mod lanes;
mod moments;
mod neighbours;
mod shared;
mod surroundings;

pub use batch::{Measurements, ModelBatch, side_by_side};
pub use block::{Block, Column, Rows, Scaling, Values};
pub use blocks::{BLOCKS, PUBLISHED_BLOCKS, block};
pub use connectivity::{CONNECTIVITY_DESCRIPTORS, kind_descriptors};
pub use contacts::{CONTACT_DESCRIPTORS, Contacts};
pub use differentiator::Differentiator;
pub use dihedrals::{PAIR_DESCRIPTORS, ROTAMER_DESCRIPTORS, SINGLE_DESCRIPTORS};
pub use extras::{Condition, ElectronicPair, Extras, PAIR_BLOCK, PAIR_EDGE_DESCRIPTORS, Producer, Program, Slot};
pub use featuriser::Featuriser;
pub use labels::{Chemistry, Label};
pub use neighbours::{EdgeWeights, GraphConfig, NeighbourGraph};
