//! The benchmark's timings from inside a process, on one thread, as JSON.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Context, Result};
use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use nmr_encoder::{Encoder, Form, Parameters};
use nmr_export::Format;
use nmr_formats::{Source, read_structure};
use nmr_graph::Condition;
use nmr_inputs::{EncoderSettings, FittedInputs};
use nmr_molecule::{Frame, Preparation, Protein};
use nmr_predict::{Input, Model, Options};
use serde_json::json;

/// The shortest time in seconds of as many runs as fit in about a second, and the last result.
fn time<T, E: Into<anyhow::Error>>(mut work: impl FnMut() -> Result<T, E>) -> Result<(f64, T)> {
    let (started, mut best) = (Instant::now(), f64::INFINITY);
    let mut runs = 0;
    loop {
        let start = Instant::now();
        let result = work().map_err(Into::into)?;
        (best, runs) = (best.min(start.elapsed().as_secs_f64()), runs + 1);
        if runs == 20 || started.elapsed().as_secs() >= 1 {
            return Ok((best, result));
        }
    }
}

fn prepare(path: &str) -> Result<(Protein, Frame)> {
    let structure = read_structure(&Source::Path(path.into()))?;
    let frame = structure.frame.context("the file has no coordinates")?;
    Ok((Protein::prepare(structure.listing.into(), &frame, &Preparation::default())?, frame))
}

/// The published encoder with random weights, forward and with its backward pass.
pub fn encoder(path: &str) -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let ((protein, frame), settings) = (prepare(path)?, EncoderSettings::published(Condition::Structure));
    let batch = settings.featuriser(protein.topology()).batch(&protein.conformation(&frame)?, Some(&settings.graph));
    let fitted = FittedInputs::new(&[protein.topology()], &[&batch.measurements]);
    let (config, labels) = (fitted.encoder_config(&settings)?, fitted.label_rows(protein.topology())?);
    let measured = fitted.features(&batch.measurements, &batch.extras)?;
    let edges = nmr_inputs::edges(&settings, batch.graph.unwrap_or_default(), &[])?;

    let parameters = Parameters::seeded(0);
    let trainable = Encoder::new(&config, parameters.builder())?;
    let weights = parameters.variables().into_iter().map(|(name, variable)| (name, variable.detach())).collect();
    let fixed = Encoder::new(&config, VarBuilder::from_tensors(weights, DType::F32, &Device::Cpu))?;
    let encode = |encoder: &Encoder| encoder.forward(&encoder.embed(&labels.tables, &measured)?, &edges, Form::Fused);
    let (forward, both) =
        (time(|| encode(&fixed))?.0, time(|| encode(&trainable)?.invariants()?.sum_all()?.backward())?.0);
    Ok(writeln!(io::stdout(), "{}", json!({"atoms": labels.pairs.len(), "forward": forward, "both": both}))?)
}

/// The steps of `nmr shift`, each by itself.
pub fn stages(path: &str, name: &str) -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let (loading, model) = time(|| Model::named(name.as_ref()))?;
    let (network, (reading, (protein, frame))) = (model.network(), time(|| prepare(path))?);
    let (planning, (featuriser, labels, prepared)) = time(|| {
        let labels = network.fitted().labels(protein.topology())?;
        let prepared = network.prepare(&labels, &network.fitted().predicted_atoms(&labels))?;
        anyhow::Ok((network.config().featuriser(protein.topology()), labels, prepared))
    })?;
    let (completing, conformation) = time(|| protein.conformation(&frame))?;
    let (measuring, mut batch) = time(|| anyhow::Ok(featuriser.batch(&conformation, None)))?;
    let graph = network.config().graph();
    let graph =
        graph.map(|config| time(|| anyhow::Ok(featuriser.graph(&featuriser.positions(&conformation), config, &[]))));
    let (searching, graph) = graph.transpose()?.unzip();
    batch.graph = graph;
    let running = time(|| network.predict_prepared(&labels, &prepared, batch.clone()))?.0;
    let table = Model::fast()?.predict(&Input::structure(Source::Path(path.into())), &Options::default())?;
    let stages = [
        ("once: load the model", loading),
        ("once: read and prepare", reading),
        ("once: labels and their share", planning),
        ("each frame: checks and hydrogens", completing),
        ("each frame: measurements", measuring),
        ("each frame: neighbour graph", searching.unwrap_or(0.0)),
        ("each frame: network", running),
        ("once: write the table", time(|| Format::Csv.write(&table, false, io::sink()))?.0),
    ];
    Ok(writeln!(io::stdout(), "{}", json!(stages))?)
}
