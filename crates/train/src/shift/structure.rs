//! An entry's structure, prepared once for training.

use nmr_graph::{Extras, Featuriser, GraphConfig, Measurements, ModelBatch, Producer};
use nmr_molecule::{Conformation, DVec3, Protein, Sample, View};
use nmr_shift::ShiftConfig;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

use crate::Error;
use crate::corpus::Entry;

pub(crate) struct Structure {
    pub protein: Protein,
    /// That of its first model or, for an ensemble, of each.
    pub conformations: Vec<Conformation>,
    featuriser: Featuriser,
    pub extras: Extras,
}

impl Structure {
    pub fn new(
        entry: &Entry,
        (sample, view): (Sample, View),
        config: &ShiftConfig,
        producers: &[Producer],
    ) -> Result<Self, Error> {
        let ((protein, first, later), place) = (entry.models(sample, view)?, entry.structure.display().to_string());
        let conformation = |frame| protein.conformation(&frame).map_err(nmr_predict::Error::molecule(&place));
        let mut conformations = vec![conformation(first)?];
        // Other programs' inputs are for the first model alone.
        for model in later.take_while(|_| entry.is_ensemble && producers.is_empty()) {
            let frame = Some(model?).filter(|model| model.listing.is_none()).map(|model| model.frame);
            conformations.push(conformation(frame.ok_or_else(|| Error::UnlikeModels(entry.structure.clone()))?)?);
        }
        let extras = entry.extras(producers, (protein.topology(), &conformations[0].positions), false)?;
        Ok(Self { featuriser: config.featuriser(protein.topology()), protein, conformations, extras })
    }

    pub fn measurements(&self) -> Measurements {
        self.featuriser.batch(&self.conformations[0], None).measurements
    }

    /// Measures one of its own conformations, or one near it.
    pub fn batch(&self, conformation: &Conformation, graph: Option<&GraphConfig>) -> ModelBatch {
        self.featuriser.batch_with(conformation, graph, self.extras.clone())
    }

    /// Most residues move little and a few far, so that the error bars also learn what poor geometry looks like.
    pub fn shaken(&self, conformation: &Conformation, noise: f64, random: &mut ChaCha8Rng) -> Conformation {
        let (mut shaken, of_protein) = (conformation.clone(), random.sample::<f64, _>(Exp1));
        for residue in self.protein.topology().residues() {
            let size = noise * (of_protein * random.sample::<f64, _>(Exp1)).min(10.0);
            for position in &mut shaken.positions[residue.atoms.clone()] {
                *position += size * DVec3::from([(); 3].map(|()| random.sample(StandardNormal)));
            }
        }
        self.protein.topology().place_hydrogens(&mut shaken.positions);
        shaken
    }
}
