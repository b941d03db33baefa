//! The shipped models, from files to tables.

mod accuracy;
mod chains;
mod ensembles;
mod invariance;
mod sample;
mod tensors;
