//! The arguments that name measured shifts: the list to compare with, and references to borrow from.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use nmr_compare::{Reference, References, ShiftList, take_conditions};
use nmr_predict::{Input, Model, Options};

use crate::sources::{Sources, source};
use crate::terminal::tell;

#[derive(clap::Args)]
pub struct Measured {
    /// The measured shifts: NMR-STAR, NEF, TALOS, a peak list, CSV or Excel
    #[arg(long, value_name = "LIST")]
    pub shifts: PathBuf,
    /// Use only this one of the file's lists, counted from 1 [default: for each chain, the first that has it]
    #[arg(long, value_name = "N")]
    list: Option<NonZeroUsize>,
}

impl Measured {
    /// The list, and the options with the conditions that it states and they do not.
    pub fn read(&self, sources: &Sources) -> Result<(ShiftList, Options)> {
        let (mut list, mut options) = (ShiftList::read(&self.shifts)?, sources.options());
        self.list.map(|number| list.keep(number.get())).transpose()?;
        // Another program's inputs were computed without the list's pH.
        let open =
            [sources.conditions.ph.is_none() && sources.inputs.is_empty(), sources.conditions.temperature.is_none()];
        take_conditions(&list, &mut options.sample, open).into_iter().for_each(tell);
        Ok((list, options))
    }
}

#[derive(clap::Args)]
pub struct Lenders {
    /// Borrow from the measured shifts of the wild type, the free form or a homologue; once for each list
    #[arg(long, value_name = "LIST")]
    pub reference: Vec<PathBuf>,
    /// The reference's own structure; once for all references, or once for each in their order
    #[arg(long, value_name = "FILE", requires = "reference")]
    reference_structure: Vec<PathBuf>,
}

impl Lenders {
    /// Every file that is read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.reference.iter().chain(&self.reference_structure)
    }

    pub fn read(&self, model: &Model, options: &Options) -> Result<References> {
        let (lists, structures) = (self.reference.len(), self.reference_structure.len());
        ensure!(
            structures <= 1 || structures == lists,
            "{lists} references have {structures} structures: give one, or one for each"
        );
        let mut structures = self.reference_structure.iter().map(|file| Input::structure(source(file))).cycle();
        let read =
            |path: &PathBuf| Ok(Reference::new(ShiftList::read(path)?, structures.next().as_ref(), model, options)?);
        self.reference.iter().map(read).collect::<Result<_>>().map(References)
    }
}
