//! The shift model with random weights, on the first residues of ubiquitin.

use std::collections::HashMap;

use candle_core::{Device, Result, Tensor};
use nmr_encoder::Parameters;
use nmr_formats::{Source, read_structure};
use nmr_graph::ModelBatch;
use nmr_molecule::{Frame, Listing, Preparation, Protein};
use nmr_shift::{Dropout, Encoders, Fitted, Labels, ResidueEmbedding, ShiftConfig, ShiftModel};

struct Case {
    fitted: Fitted,
    labels: Labels,
    batch: ModelBatch,
    atoms: Vec<usize>,
}

impl Case {
    fn new() -> Self {
        let structure = read_structure(&Source::Path("../../testdata/1ubi.pdb".into())).unwrap();
        let count = structure.listing.atoms.iter().take_while(|atom| atom.residue.number <= 4).count();
        let listing = Listing { atoms: structure.listing.atoms[..count].to_vec(), ..Listing::default() };
        let frame = Frame { positions: structure.frame.unwrap().positions[..count].to_vec(), cell: None };
        let protein = Protein::prepare(listing.into(), &frame, &Preparation::default()).unwrap();
        let (topology, config) = (protein.topology(), ShiftConfig { bond_frames: true, ..ShiftConfig::default() });
        let mut batch = config.featuriser(topology).batch(&protein.conformation(&frame).unwrap(), config.graph());
        batch.extras.residues = (0..4 * 5).map(|k| (k as f32).sin()).collect();
        let fitted = Fitted::to_inputs(&[topology], &[&batch.measurements]);
        let labels = fitted.labels(topology).unwrap();
        let atoms = (0..topology.atoms().len()).filter(|&atom| labels.observable[atom]).collect();
        Self { fitted, labels, batch, atoms }
    }

    fn model(&self, encoders: Encoders, parameters: &Parameters) -> Result<ShiftModel> {
        self.model_on(&nmr_encoder::Device::default(), encoders, parameters)
    }

    fn model_on(
        &self,
        device: &nmr_encoder::Device,
        encoders: Encoders,
        parameters: &Parameters,
    ) -> Result<ShiftModel> {
        let config = ShiftConfig {
            encoders,
            members: 2,
            channels: 3,
            radial_width: 5,
            bypass_width: 6,
            readout_width: 7,
            bond_frames: true,
            residue_embedding: Some(ResidueEmbedding { width: 5, projected: 2 }),
            ..Default::default()
        };
        ShiftModel::on(device, config, self.fitted.clone(), parameters.builder())
    }

    fn outputs(&self, model: &ShiftModel, atoms: &[usize]) -> Result<Tensor> {
        model.forward(&self.labels, self.batch.clone(), atoms, &mut Dropout::default())
    }
}

fn largest(tensor: &Tensor) -> Result<f32> {
    tensor.abs()?.max_all()?.to_scalar()
}

#[test]
fn every_parameter_gets_a_gradient_that_matches_finite_differences() -> Result<()> {
    let (case, parameters) = (Case::new(), Parameters::seeded(1));
    let model = case.model(Encoders::Independent, &parameters)?;
    let mixture = Tensor::arange(0.0, 4.0 * case.atoms.len() as f32, &Device::Cpu)?.cos()?.reshape((2, (), 2))?;
    let loss = || (case.outputs(&model, &case.atoms)? * &mixture)?.sum_all();
    let gradients = loss()?.backward()?;
    for (name, variable) in parameters.variables() {
        let gradient = gradients.get(&variable).unwrap_or_else(|| panic!("{name} has no gradient"));
        let norm = f64::from(gradient.sqr()?.sum_all()?.sqrt()?.to_scalar::<f32>()?);
        assert!(norm.is_finite() && norm > 0.0, "the gradient of {name} has norm {norm}");
        let (start, step) = (variable.copy()?.detach(), 1e-2);
        let at = |distance: f64| {
            variable.set(&(&start + gradient * (distance / norm))?)?;
            loss()?.to_scalar::<f32>().map(f64::from)
        };
        let slope = (at(step)? - at(-step)?) / (2.0 * step);
        variable.set(&start)?;
        assert!(
            (slope - norm).abs() < 0.02 * norm + 2e-4,
            "{name}: {slope} by differences, {norm} by the backward pass"
        );
    }
    Ok(())
}

#[test]
fn a_subset_of_atoms_gets_the_values_of_the_whole() -> Result<()> {
    let case = Case::new();
    for encoders in [Encoders::Off, Encoders::Shared, Encoders::Independent] {
        let model = case.model(encoders, &Parameters::seeded(2))?;
        let some: Vec<_> = case.atoms.iter().copied().step_by(5).collect();
        let rows = Tensor::arange_step(0, case.atoms.len() as u32, 5, &Device::Cpu)?;
        assert!(
            largest(&(case.outputs(&model, &case.atoms)?.index_select(&rows, 1)? - case.outputs(&model, &some)?)?)?
                < 1e-5
        );
    }
    Ok(())
}

#[test]
fn copying_a_shared_encoder_into_the_branches_keeps_the_function() -> Result<()> {
    let (case, parameters) = (Case::new(), Parameters::seeded(3));
    let shared = case.model(Encoders::Shared, &parameters)?;
    let mut values = HashMap::new();
    for (name, variable) in parameters.variables() {
        let names = nmr_shift::names::in_branches(&name).map_or_else(|| vec![name], Vec::from);
        values.extend(names.into_iter().map(|name| (name, variable.as_tensor().clone())));
    }
    let branched = case.model(Encoders::Independent, &Parameters::with_values(4, values)?)?;
    assert!(largest(&(case.outputs(&shared, &case.atoms)? - case.outputs(&branched, &case.atoms)?)?)? < 1e-5);
    Ok(())
}

#[test]
fn every_device_gives_the_same_outputs_and_gradients() -> Result<()> {
    let case = Case::new();
    let results = |device: &nmr_encoder::Device| {
        let parameters = Parameters::seeded(5);
        let outputs = case.outputs(&case.model_on(device, Encoders::Independent, &parameters)?, &case.atoms)?;
        let gradients = outputs.sin()?.sum_all()?.backward()?;
        let gradients =
            parameters.variables().into_iter().map(|(_, variable)| gradients.get(&variable).unwrap().clone());
        gradients.chain([outputs]).map(|tensor| tensor.to_device(&Device::Cpu)).collect::<Result<Vec<_>>>()
    };
    let expected = results(&nmr_encoder::Device::default())?;
    for device in nmr_encoder::Device::all() {
        for (found, expected) in results(&device)?.iter().zip(&expected) {
            assert!(largest(&(found - expected)?)? < 1e-3 * largest(expected)? + 1e-6, "{device:?}");
        }
    }
    Ok(())
}

#[test]
fn the_prepared_model_gives_the_shifts_of_the_plain_one() -> Result<()> {
    let case = Case::new();
    for encoders in [Encoders::Off, Encoders::Shared, Encoders::Independent] {
        // Many tensors start at zero, which would hide their terms.
        let (seeded, mut values) = (Parameters::seeded(6), HashMap::new());
        let fitted = case.model(encoders, &seeded)?;
        for (name, variable) in seeded.variables() {
            let noise =
                Tensor::arange(0.0, variable.elem_count() as f32, &Device::Cpu)?.sin()?.reshape(variable.shape())?;
            values.insert(name, (variable.detach() + noise * 0.1)?.detach());
        }
        let weights = candle_nn::VarBuilder::from_tensors(values, candle_core::DType::F32, &Device::Cpu);
        let model = ShiftModel::new(fitted.config().clone(), case.fitted.clone(), weights)?;
        let expected = model.predict(&case.labels, case.batch.clone(), &case.atoms)?;
        let found =
            model.predict_prepared(&case.labels, &model.prepare(&case.labels, &case.atoms)?, case.batch.clone())?;
        assert!(
            found.iter().zip(&expected).all(|(a, b)| (a.shift.0 - b.shift.0).abs() + (a.sigma - b.sigma).abs() < 1e-4),
            "{encoders:?}"
        );
    }
    Ok(())
}
