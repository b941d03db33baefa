//! The geometries that training and scoring use, for other programs to be run on.

use std::path::{Path, PathBuf};

use nmr_predict::{Conformer, Input, Options, Sample, Source};
use rayon::prelude::*;

use crate::corpus::Entry;
use crate::shielding::labelled_conformer;
use crate::{Corpus, Error};

impl Corpus {
    /// For each entry, its file in `folder` and its conformer. With tensors, that is the one they were computed for.
    /// With shifts it is the first model, at the manifest's pH in the training split and at the default in the others.
    pub fn conformers(
        &self,
        folder: &Path,
    ) -> impl IndexedParallelIterator<Item = Result<(PathBuf, Conformer), Error>> {
        let conformer = |entry: &Entry| {
            if self.has_tensors {
                return labelled_conformer(entry);
            }
            let sample = if entry.split == "train" { entry.sample } else { Sample::default() };
            let options = Options { sample, ..Options::default() };
            Ok(Input::structure(Source::Path(entry.structure.clone())).open()?.conformer(&options)?.0)
        };
        self.entries.par_iter().with_max_len(1).map(move |entry| Ok((entry.file_in(folder)?, conformer(entry)?)))
    }
}
