//! The shipped models, from files to tables.

mod accuracy;
mod chains;
mod devices;
mod ensembles;
mod golden;
mod invariance;
mod sample;
mod tensors;
