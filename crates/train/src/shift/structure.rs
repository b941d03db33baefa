//! An entry's structure, prepared once for training.

use nmr_graph::{Extras, Featuriser, GraphConfig, Measurements, ModelBatch, Producer, Rows};
use nmr_molecule::{Conformation, DVec3, Protein, Sample, View};
use nmr_shift::ShiftConfig;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

use super::thermal;
use crate::corpus::Entry;
use crate::{Error, TrainingConfig};

/// The most models of an ensemble that one step takes the mean of.
const DRAWN: usize = 8;
/// The thermal copies of a structure that one step takes the mean of.
const THERMAL_FRAMES: usize = 3;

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
        let mut measurements = self.featuriser.batch(&self.conformations[0], None).measurements;
        // Moments have no normalisers to fit, and a corpus's would not fit in memory.
        measurements
            .blocks
            .iter_mut()
            .filter(|own| own.0.rows == Rows::Sites)
            .for_each(|own| own.1 = Default::default());
        measurements
    }

    /// Measures one of its own conformations, or one near it.
    pub fn batch(&self, conformation: &Conformation, graph: Option<&GraphConfig>) -> ModelBatch {
        self.featuriser.batch_with(conformation, graph, self.extras.clone())
    }

    /// The conformations whose mean one step fits.
    pub fn drawn(&self, config: &TrainingConfig, random: &mut ChaCha8Rng) -> Vec<Conformation> {
        let (topology, share) = (self.protein.topology(), config.thermal_share);
        let drawn = match &self.conformations[..] {
            [only] if share > 0.0 && random.random_bool(share) => {
                return thermal::frames(topology, only, THERMAL_FRAMES, random);
            }
            all if all.len() <= DRAWN => Vec::from_iter(all),
            all => all.choose_multiple(random, DRAWN).collect(),
        };
        drawn.iter().map(|own| self.shaken(own, config.coordinate_noise, random)).collect()
    }

    /// Most residues move little and a few far, so that the error bars also learn what poor geometry looks like.
    fn shaken(&self, conformation: &Conformation, noise: f64, random: &mut ChaCha8Rng) -> Conformation {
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
