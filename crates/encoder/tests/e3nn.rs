//! A whole small encoder, with electronic pairs, against the same one in e3nn.

use std::collections::HashMap;

use candle_core::{Device, Tensor};
use nmr_encoder::{EdgeList, Edges, Encoder, Features, Form, PairBlock, Parameters};
use serde::de::DeserializeOwned;
use serde_json::Value;

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn tensor(value: &Value) -> Tensor {
    Tensor::from_vec(read::<Vec<f32>>(&value["values"]), read::<Vec<usize>>(&value["shape"]), &Device::Cpu).unwrap()
}

fn features(ranks: &Value) -> Features {
    let [scalars, vectors, rank2] = [0, 1, 2].map(|rank| tensor(&ranks[rank]));
    Features { scalars: scalars.squeeze(1).unwrap(), vectors: Some(vectors), rank2: Some(rank2) }
}

fn edges(value: &Value) -> Edges {
    let list = EdgeList {
        offsets: read(&value["offsets"]),
        senders: read(&value["senders"]),
        vectors: read(&value["vectors"]),
        weights: read(&value["weights"]),
        kinds: read(&value["kinds"]),
        kind_descriptors: read(&value["kind_descriptors"]),
    };
    let blocks: Vec<(usize, Vec<f32>)> = read(&value["blocks"]);
    Edges::with_pairs(list, blocks.into_iter().map(|(edge, values)| PairBlock { edge, values }).collect(), 0.0).unwrap()
}

fn values(features: Features) -> Vec<f32> {
    let ranks = [features.scalars, features.vectors.unwrap(), features.rank2.unwrap()];
    ranks.iter().flat_map(|tensor| tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap()).collect()
}

#[test]
fn every_form_matches_e3nn() {
    let fixture: Value = serde_json::from_str(include_str!("../../../testdata/e3nn/encoder.json")).unwrap();
    let weights: HashMap<String, Value> = read(&fixture["weights"]);
    let weights = weights.iter().map(|(name, value)| (name.clone(), tensor(value))).collect();
    let encoder =
        Encoder::new(&read(&fixture["config"]), Parameters::with_values(0, weights).unwrap().builder()).unwrap();
    let labels = Tensor::new(read::<Vec<u32>>(&fixture["labels"]), &Device::Cpu).unwrap();
    let input = encoder.embed(&[labels], &features(&fixture["measurements"])).unwrap();
    let expected = values(features(&fixture["output"]));
    for form in [Form::Literal, Form::Factorised, Form::Fused] {
        let found = values(encoder.forward(&input, &edges(&fixture["edges"]), form).unwrap());
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(&expected) {
            assert!((found - expected).abs() < 1e-4, "{form:?}: {found} is not {expected}");
        }
    }
}
