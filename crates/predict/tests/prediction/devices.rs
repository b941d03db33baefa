//! One body for each device that is present. The CPU also runs the operations that a GPU would.

use nmr_predict::{Device, Model, Options, TensorModel};

use crate::sample::{Atoms, MODEL, difference, edited, file, input, ubiquitin};

/// Frames that differ, so that a mix-up between them would show.
fn frames() -> Vec<Atoms> {
    let stretched = |factor: f64| edited(ubiquitin(8), |_, position| position.x *= factor);
    [1.0, 1.08, 0.92].map(stretched).into()
}

#[test]
fn every_device_gives_each_frames_shifts() {
    let file = file(&frames(), 3);
    for model in [MODEL.clone(), Model::fast().unwrap()] {
        let predict = |device: &Device| {
            let mut shifts = Vec::new();
            let model = model.clone().on(device).unwrap();
            let rows = model.predict_frames(input(&file).open().unwrap(), &Options::default(), |frame| {
                shifts.extend(frame.values.iter().copied());
                Ok(())
            });
            (rows.unwrap().rows, shifts)
        };
        let (rows, shifts) = predict(&Device::default());
        assert!(rows.iter().any(|row| row.spread > 0.05));
        for device in Device::all() {
            let (own_rows, own) = predict(&device);
            assert!(difference(&own_rows, &rows) < 1e-3, "{device:?}");
            assert!(
                own.len() == shifts.len() && own.iter().zip(&shifts).all(|(a, b)| (a - b).abs() < 1e-3),
                "{device:?}"
            );
        }
    }
}

#[test]
fn every_device_gives_each_frames_tensors() {
    let file = file(&frames(), 3);
    let predict = |device: &Device| {
        let (model, mut components) = (TensorModel::shipped().unwrap().on(device).unwrap(), Vec::new());
        let observe = |frame: nmr_predict::FrameValues| {
            components.extend(frame.values.iter().copied());
            Ok(())
        };
        model.predict_frames(input(&file).open().unwrap(), &Options::default(), observe).unwrap();
        components
    };
    let expected = predict(&Device::default());
    for device in Device::all() {
        let found = predict(&device);
        assert!(
            found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.01),
            "{device:?}"
        );
    }
}
