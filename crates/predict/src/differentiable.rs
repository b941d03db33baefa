//! A structure's shifts as a function of its coordinates, which can be followed back.

use std::sync::Arc;

use nmr_graph::Differentiator;
use nmr_molecule::{Completion, Conformation, DVec3, Frame, Gradient, Listing};
use nmr_sample::Correction;
use nmr_shift::{Estimate, Linearised, ShiftModel};

use crate::network::{LabelledFrame, Part};
use crate::shifts::Plan;
use crate::system::{Setup, System};
use crate::{Error, Model, Options, Prediction, Site, Stream};

/// A model and a protein, prepared once. Its bonds, states and nearby hetero groups stay those of its first frame.
pub struct Differentiable {
    network: ShiftModel,
    system: System<ShiftModel>,
    /// One for each part of the system.
    differentiators: Vec<Differentiator>,
    listing: Arc<Listing>,
    frame: Frame,
    place: String,
}

/// The shifts of one frame, with what is needed to take slopes by them back to its coordinates.
pub struct Evaluated<'a> {
    /// In ppm, one for each of [`Differentiable::sites`].
    pub shifts: Vec<f64>,
    source: &'a Differentiable,
    parts: Vec<Pass>,
}

struct Pass {
    completed: (Conformation, Completion),
    linearised: Linearised,
    estimates: Vec<Estimate>,
    corrections: Vec<Correction>,
}

impl Differentiable {
    /// Prepares the first selected frame of a stream, and also gives its prediction.
    /// # Errors
    /// Fails as [`Model::predict`] does, and if the model reads a block that has no derivative.
    pub fn new(model: &Model, mut stream: Stream, options: &Options) -> Result<(Self, Prediction), Error> {
        let network = model.clone().on(&Default::default())?.network().clone();
        if let Some(block) = network.config().all_blocks().into_iter().find(|own| !own.is_differentiable()) {
            return Err(Error::NoDerivative(block.name));
        }
        let consensus = stream.consensus()?;
        let first = stream.frames.next()?.ok_or_else(|| stream.frames.none_selected())?;
        let (listing, frame) = (first.listing.unwrap_or(stream.listing), first.frame);
        let place = if frame == stream.reference { stream.place } else { first.place };
        let setup = Setup { network: &network, extras: &stream.extras, options, consensus };
        let system = System::new(&setup, listing.clone(), LabelledFrame { frame: &frame, place: &place })?;
        let differentiator = |own: &Part<Plan>| Differentiator::new(&own.featuriser, own.protein.topology());
        let differentiators = system
            .parts
            .iter()
            .map(differentiator)
            .collect::<Result<_, _>>()
            .map_err(|block| Error::NoDerivative(block.name))?;
        let alone = Stream::new(&place, Listing::clone(&listing), frame.clone(), [(0, frame.clone())].into_iter());
        Ok((Self { network, system, differentiators, listing, frame, place }, model.predict(alone, options)?))
    }

    /// The atoms that it gives shifts for.
    pub fn sites(&self) -> &[Site] {
        &self.system.sites
    }

    /// The file's atoms, and the frame that it was prepared with.
    pub fn structure(&self) -> (&Listing, &Frame) {
        (&self.listing, &self.frame)
    }

    /// Predicts a frame that has a position for each of the file's atoms.
    /// # Errors
    /// Fails if the frame has other atoms or is unusable.
    pub fn evaluate(&self, frame: &Frame) -> Result<Evaluated<'_>, Error> {
        let mut evaluated = Evaluated { shifts: Vec::new(), source: self, parts: Vec::new() };
        for Part { protein, featuriser, plan, .. } in &self.system.parts {
            let completed = protein.completion(frame).map_err(Error::molecule(&self.place))?;
            let (estimates, linearised) =
                self.network.linearise(&plan.labels, plan.on_cpu()?, featuriser.batch(&completed.0, None))?;
            let corrections = plan.corrector.corrections(protein, &completed.0);
            let shift = |&place: &u32| corrections[place as usize].apply(estimates[place as usize]).shift.0;
            evaluated
                .shifts
                .extend(plan.peaks.iter().map(|peak| peak.iter().map(shift).sum::<f64>() / peak.len() as f64));
            evaluated.parts.push(Pass { completed, linearised, estimates, corrections });
        }
        if evaluated.shifts.iter().all(|shift| shift.is_finite()) {
            Ok(evaluated)
        } else {
            Err(Error::NotFinite(self.place.clone()))
        }
    }
}

impl Evaluated<'_> {
    /// The slopes of some quantity by the position of each of the file's atoms, per Å, given those by each shift. The
    /// file's hydrogens have none, since they are placed anew.
    /// # Errors
    /// Fails if the network does.
    pub fn gradient(&self, upstream: &[f64]) -> Result<Vec<DVec3>, Error> {
        let Differentiable { network, system, differentiators, listing, .. } = self.source;
        let (mut slopes, mut upstream) = (vec![DVec3::ZERO; listing.atoms.len()], upstream.iter());
        for ((Part { protein, featuriser, plan, .. }, differentiator), pass) in
            system.parts.iter().zip(differentiators).zip(&self.parts)
        {
            let (conformation, mut atoms) =
                (&pass.completed.0, Vec::from_iter(pass.estimates.iter().map(|own| (0.0, own.shift))));
            for (peak, slope) in plan.peaks.iter().zip(&mut upstream) {
                peak.iter().for_each(|&place| atoms[place as usize].0 += slope / peak.len() as f64);
            }
            let by_network = Vec::from_iter(atoms.iter().zip(&pass.corrections).map(|(atom, own)| atom.0 * own.kept));
            let (by_blocks, mut gradient) =
                (network.slopes(plan.on_cpu()?, &pass.linearised, &by_network)?, Gradient::zeros(conformation));
            differentiator.add_slopes(featuriser, conformation, &by_blocks, &mut gradient);
            plan.corrector.add_slopes(protein, conformation, &atoms, &mut gradient);
            protein.add_listed_slopes(&pass.completed, gradient, &mut slopes);
        }
        Ok(slopes)
    }
}
