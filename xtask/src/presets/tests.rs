//! Each preset on three residues of ubiquitin, with made-up values for the inputs of other programs.

use candle_core::{Device, Tensor};
use nmr_graph::{ElectronicPair, Extras, ModelBatch};
use nmr_molecule::{Frame, Listing, Preparation, Protein};
use nmr_shift::Dropout;

use super::*;
use crate::verify_params::TOTALS;

fn made_up(count: usize, start: usize) -> Vec<f32> {
    (start..start + count).map(|k| ((k * k % 997) as f32).sin()).collect()
}

fn case(preset: Preset) -> (Protein, FittedInputs, ModelBatch) {
    let structure = nmr_formats::read_structure(&nmr_formats::Source::Path("../testdata/1ubi.pdb".into())).unwrap();
    let count = structure.listing.atoms.iter().take_while(|atom| atom.residue.number <= 3).count();
    let listing = Listing { atoms: structure.listing.atoms[..count].to_vec(), ..Listing::default() };
    let frame = Frame { positions: structure.frame.unwrap().positions[..count].to_vec(), cell: None };
    let protein = Protein::prepare(listing.into(), &frame, &Preparation::default()).unwrap();
    let (topology, conformation) = (protein.topology(), protein.conformation(&frame).unwrap());

    let atoms = topology.atoms().len();
    let pair = |receiver| ElectronicPair {
        receiver,
        sender: (receiver + atoms / 2) % atoms,
        descriptors: made_up(11, receiver).try_into().unwrap(),
        block: made_up(16, 3 * receiver).try_into().unwrap(),
    };
    let extras = Extras {
        atoms: [0, 1, 2].map(|rank| made_up(atoms * (2 * rank + 1) * preset.condition.channels()[rank], rank)),
        pairs: (0..atoms).filter(|_| preset.condition.has_mopac()).map(pair).collect(),
        residues: made_up(3 * ResidueEmbedding::OPENFOLD.width, 5),
    };
    let graph = EncoderSettings::published(preset.condition).graph;
    let batch = ShiftConfig::published(preset.condition, None).featuriser(topology).batch_with(
        &conformation,
        Some(&graph),
        extras,
    );
    let inputs = preset.inputs(&FittedInputs::new(&[topology], &[&batch.measurements]).vocabularies);
    (protein, inputs, batch)
}

fn outputs(preset: Preset, parameters: &Parameters, edit: impl Fn(&mut ModelBatch)) -> Result<Tensor> {
    let (protein, inputs, mut batch) = case(preset);
    edit(&mut batch);
    let atoms = 0..protein.topology().atoms().len();
    if preset.kind == Kind::Shielding {
        let model = preset.shielding(inputs, parameters)?;
        return model.forward(
            &model.fitted().labels(protein.topology())?,
            batch,
            &atoms.collect::<Vec<_>>(),
            &mut Dropout::default(),
        );
    }
    let model = preset.shift(inputs, parameters)?;
    let labels = model.fitted().labels(protein.topology())?;
    model.forward(
        &labels,
        batch,
        &atoms.filter(|&atom| labels.observable[atom]).collect::<Vec<_>>(),
        &mut Dropout::default(),
    )
}

fn largest(tensor: &Tensor) -> Result<f32> {
    tensor.abs()?.max_all()?.to_scalar()
}

#[test]
fn every_tensor_of_every_preset_takes_part() -> Result<()> {
    for (kind, condition, total) in TOTALS {
        let parameters = Parameters::seeded(1);
        let outputs = outputs(Preset { kind, condition }, &parameters, |_| ())?.flatten_all()?;
        let mixture = Tensor::new(made_up(outputs.elem_count(), 1), &Device::Cpu)?;
        let (gradients, variables) = ((outputs * mixture)?.sum_all()?.backward()?, parameters.variables());
        assert_eq!(variables.iter().map(|(_, tensor)| tensor.elem_count()).sum::<usize>(), total);
        for (name, variable) in variables {
            let size =
                gradients.get(&variable).map_or(Ok(0.0), |gradient| gradient.sqr()?.sum_all()?.to_scalar::<f32>())?;
            assert!(size.is_finite() && size > 0.0, "{kind:?}, {condition:?}: the gradient of {name} has size {size}");
        }
    }
    Ok(())
}

#[test]
fn the_peptide_term_passes_the_encoder_by_and_changes_only_the_traceless_part() -> Result<()> {
    let (preset, parameters) = (Preset { kind: Kind::Shielding, condition: Condition::Mopac }, Parameters::seeded(2));
    let channels = preset.condition.channels()[2];
    let change = || {
        let add_one = |batch: &mut ModelBatch| {
            batch.extras.atoms[2].iter_mut().skip(channels - 1).step_by(channels).for_each(|v| *v += 1.0)
        };
        outputs(preset, &parameters, add_one)? - outputs(preset, &parameters, |_| ())?
    };
    // The factors start at zero.
    assert_eq!(largest(&change()?)?, 0.0);
    let (_, factors) = parameters.variables().into_iter().find(|(name, _)| name == "peptide.weight").unwrap();
    factors.set(&(factors.ones_like()? * 0.5)?)?;
    let change = change()?;
    assert_eq!(largest(&change.narrow(1, 0, 1)?)?, 0.0);
    assert!(largest(&(change.narrow(1, 1, 5)? - 0.5)?)? < 1e-4);
    Ok(())
}

#[test]
fn a_batch_that_lacks_a_models_inputs_is_refused() {
    for (kind, condition) in [(Kind::Shielding, Condition::Aimnet), (Kind::StaticShift, Condition::Structure)] {
        let bare =
            outputs(Preset { kind, condition }, &Parameters::seeded(3), |batch| batch.extras = Extras::default());
        assert!(bare.unwrap_err().to_string().contains("the model reads"));
    }
}
