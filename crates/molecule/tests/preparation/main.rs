//! Preparation of ubiquitin, changed in the ways that real files differ.

mod as_listed;
mod chains;
mod damage;
mod flags;
mod hetero;
mod links;
mod local_faults;
mod names;
mod periodic;
mod protonation;
mod rebuilding;
mod refusals;
mod sample;
