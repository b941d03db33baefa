//! The shipped models, from files to tables.

mod accuracy;
mod chains;
mod conditions;
mod devices;
mod ensembles;
mod golden;
mod hetero;
mod invariance;
mod sample;
mod sampling;
mod slopes;
mod tensors;
