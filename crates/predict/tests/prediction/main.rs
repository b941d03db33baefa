//! The shipped model, from files to tables.

mod accuracy;
mod chains;
mod ensembles;
mod invariance;
mod sample;
