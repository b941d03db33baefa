//! The weights of a frame network, and its one definition, which serves prediction, training and forces.

use std::sync::Arc;

use candle_core::{Device, Result, Tensor, bail};
use candle_nn::{Init, VarBuilder};
use nmr_encoder::{Activation, Dropout, Form, Picks, Wiring, grouped_layer};
use nmr_graph::{CONTACT_DESCRIPTORS, Contacts, Label, ModelBatch, Rows};
use nmr_inputs::FittedInputs;

use super::layout::{Layout, RESIDUE_LABELS};
use super::settings::FrameSettings;
use crate::groups::Group;
use crate::layers::table;

/// What the sum of a residue's messages is multiplied by.
const MESSAGE_SHARE: f32 = 1.0 / 3.0;

/// What every member reads of a batch.
pub(crate) struct FrameInputs {
    /// A row for each atom.
    pub moments: Tensor,
    /// A row for each atom: its normalised scalars, and the norms of its vectors and tensors.
    pub measured: Tensor,
    /// A row for each residue.
    pub residues: Tensor,
    contacts: Option<ContactInputs>,
}

struct ContactInputs {
    descriptors: Tensor,
    /// For each contact, its receiver's first row and its sender's second, where each residue has two.
    ends: Picks,
    /// For each residue, its contacts.
    sums: Picks,
}

impl FrameInputs {
    pub fn new(fitted: &FittedInputs, batch: ModelBatch, device: &Device) -> Result<Self> {
        let ModelBatch {
            mut measurements, contacts: Contacts { residues: ends, weights, descriptors }, extras, ..
        } = batch;
        let (features, count) = (fitted.features(&measurements, &extras)?, measurements.residues);
        let measured =
            Tensor::cat(&[vec![features.scalars.clone()], features.norms()?].concat(), 1)?.to_device(device)?;
        let residues = fitted.residue_features(&measurements, |_| true)?.to_device(device)?;
        let Some((_, [moments, ..])) = measurements.blocks.iter_mut().find(|own| own.0.rows == Rows::Sites) else {
            bail!("a frame network needs a batch with moments")
        };
        let shape = (measurements.atoms, moments.len() / measurements.atoms.max(1));
        let moments = Tensor::from_vec(std::mem::take(moments), shape, device)?;
        let contacts = (!ends.is_empty()).then(|| {
            let first = |residue: usize| ends.partition_point(|own| (own[0] as usize) < residue);
            let received =
                |residue| (first(residue)..first(residue + 1)).map(|k| (k as u32, MESSAGE_SHARE * weights[k]));
            Ok::<_, candle_core::Error>(ContactInputs {
                descriptors: Tensor::from_vec(descriptors, (ends.len(), CONTACT_DESCRIPTORS), device)?,
                ends: Picks::new(ends.iter().map(|[receiver, sender]| [2 * receiver, 2 * sender + 1])),
                sums: Picks::weighted((0..count).map(received)),
            })
        });
        Ok(Self { moments, measured, residues, contacts: contacts.transpose()? })
    }
}

/// A matrix for each group, with the biases of a layer that does not add to another's sums.
#[derive(Clone, Debug)]
struct Biased {
    matrix: Tensor,
    table: Tensor,
}

/// One step along the chain and, if there are any, along the contacts.
#[derive(Clone, Debug)]
struct ResidueLayer {
    window: Biased,
    /// What each end adds to a message, what the descriptors add, and how the messages' sum is read.
    contacts: Option<(Biased, [Tensor; 2])>,
    update: Tensor,
}

#[derive(Clone, Debug)]
pub(crate) struct FrameNetwork {
    form: Form,
    measured: Biased,
    moments: Tensor,
    residues: Biased,
    pools: Tensor,
    layers: Vec<ResidueLayer>,
    from_residue: Biased,
    from_atom: Tensor,
    hidden: Biased,
    /// The shift is linear in the measured scalars, as it is in a ring current, and in the hidden values.
    shift: [Tensor; 2],
    /// The logarithm of the error is linear in the residue's features, and in the hidden values.
    error: [Tensor; 2],
    /// Those of both, for each residue:atom pair.
    biases: [Tensor; 2],
}

impl FrameNetwork {
    pub fn new(
        settings: &FrameSettings,
        width: usize,
        fitted: &FittedInputs,
        form: Form,
        vb: VarBuilder,
    ) -> Result<Self> {
        let &FrameSettings { atom_width, residue_width, contact_width, .. } = settings;
        let count = |rows, rank| fitted.normalisers(rows, rank).count();
        let scalars = (0..3).map(|rank| count(Rows::Atoms, rank) + fitted.extras[rank].len()).sum();
        let (pairs, all, read) = (fitted.rows(Label::Pair), Group::COUNT, Group::WITH_SHIFTS);
        let matrix = |name: &str, shape: [usize; 3]| {
            let bound = (shape[1] as f64).sqrt().recip();
            vb.pp(name).get_with_hints(&shape[..], "matrix", Init::Uniform { lo: -bound, up: bound })
        };
        let biased = |name: &str, shape: [usize; 3], rows: usize| -> Result<_> {
            Ok(Biased { matrix: matrix(name, shape)?, table: table((rows, shape[2]), "table", &vb.pp(name))? })
        };
        let output = |name: &str, inputs: usize| -> Result<_> {
            let weights = |inputs: usize, own| table((read, inputs), own, &vb.pp(name))?.unsqueeze(2);
            Ok([weights(inputs, "direct")?, weights(width, "weight")?])
        };
        let bias = |name: &str| table(pairs, "bias", &vb.pp(name))?.unsqueeze(1);
        let layer = |index: usize| {
            let name = |part: &str| format!("layers.{index}.{part}");
            let contacts = || -> Result<_> {
                let descriptors = matrix(&name("descriptors"), [1, CONTACT_DESCRIPTORS, contact_width])?;
                let messages = matrix(&name("messages"), [1, contact_width, residue_width])?;
                Ok((biased(&name("ends"), [1, residue_width, 2 * contact_width], 1)?, [descriptors, messages]))
            };
            Ok(ResidueLayer {
                window: biased(&name("window"), [1, 3 * residue_width, residue_width], 1)?,
                contacts: (contact_width > 0).then(contacts).transpose()?,
                update: matrix(&name("update"), [1, residue_width, residue_width])?,
            })
        };
        let labels = RESIDUE_LABELS.iter().map(|&label| fitted.rows(label)).sum();
        Ok(Self {
            form,
            measured: biased("measured", [all, scalars, 2 * atom_width], pairs + all)?,
            moments: matrix("moments", [all, count(Rows::Sites, 0), 2 * atom_width])?,
            residues: biased("residues", [1, count(Rows::Residues, 0), residue_width], labels)?,
            pools: matrix("pools", [1, Group::POOLS * atom_width, residue_width])?,
            layers: (0..settings.layers).map(layer).collect::<Result<_>>()?,
            from_residue: biased("from_residue", [read, residue_width, width], pairs + read)?,
            from_atom: matrix("from_atom", [read, atom_width, width])?,
            hidden: biased("hidden", [read, width, width], pairs + read)?,
            shift: output("shift", scalars)?,
            error: output("error", residue_width)?,
            biases: [bias("shift")?, bias("error")?],
        })
    }

    /// Gives what [`Self::forward`]'s outputs are departures from. A shift's bias can be a hundred times its departure,
    /// so adding the two in single precision would blur the small changes that forces are tested by.
    pub fn biases(&self, layout: &Layout) -> Result<Tensor> {
        layout.pairs.sum(&Tensor::cat(&self.biases, 1)?, self.form)
    }

    /// Gives `[atoms, 2]`, less the [biases](Self::biases): the normalised shift, and the logarithm of the mean size of its
    /// error.
    pub fn forward(&self, inputs: &FrameInputs, layout: &Layout, dropout: &mut Dropout) -> Result<Tensor> {
        let (Layout { sites, read, .. }, form) = (layout, self.form);
        let of_sites = |added| Wiring { ends: &sites.ends, inputs: Some(&sites.atoms), added };
        let sums = self.linear(&inputs.measured, &self.measured, of_sites(Some(&sites.labels)))?;
        let atoms = grouped_layer([&inputs.moments, &self.moments, &sums], of_sites(None), Activation::Gated, form)?;
        drop(sums);
        let residues = self.residues(inputs, layout, &atoms, dropout)?;

        let of_read = |inputs: Option<&'_ Arc<[u32]>>, added: Option<&'_ Picks>, tensors: [&Tensor; 3], activation| {
            grouped_layer(tensors, Wiring { ends: &read.ends, inputs, added }, activation, form)
        };
        let biased = |input, rows, added, own: &Biased, activation| {
            of_read(rows, Some(added), [input, &own.matrix, &own.table], activation)
        };
        let hidden = {
            let sums =
                biased(&residues, Some(&layout.read_residues), &read.labels, &self.from_residue, Activation::None)?;
            dropout.apply(of_read(
                Some(&layout.read_sites),
                None,
                [&atoms, &self.from_atom, &sums],
                Activation::Silu,
            )?)?
        };
        let hidden = biased(&hidden, None, &read.labels, &self.hidden, Activation::Silu)?;
        let zeros = Tensor::zeros((read.atoms.len(), 1), hidden.dtype(), hidden.device())?;
        let output = |input, rows, [direct, weights]: &[Tensor; 2]| {
            let sums = of_read(Some(rows), None, [input, direct, &zeros], Activation::None)?;
            of_read(None, None, [&hidden, weights, &sums], Activation::None)
        };
        let outputs = [
            output(&inputs.measured, &read.atoms, &self.shift)?,
            output(&residues, &layout.read_residues, &self.error)?,
        ];
        layout.places.sum(&Tensor::cat(&outputs, 1)?, form)
    }

    fn linear(&self, input: &Tensor, Biased { matrix, table }: &Biased, wiring: Wiring) -> Result<Tensor> {
        grouped_layer([input, matrix, table], wiring, Activation::None, self.form)
    }

    /// Each residue's features, from those of its `atoms`.
    fn residues(&self, inputs: &FrameInputs, layout: &Layout, atoms: &Tensor, dropout: &mut Dropout) -> Result<Tensor> {
        let (count, form) = (layout.bias.rows(), self.form);
        let ends = [count];
        let plain = |added| Wiring { ends: &ends, inputs: None, added };
        let side_by_side = |picks: &Picks, rows: &Tensor| picks.sum(rows, form)?.reshape((count, ()));
        let sums = self.linear(&inputs.residues, &self.residues, plain(Some(&layout.residue_labels)))?;
        let pools = dropout.apply(side_by_side(&layout.pools, atoms)?)?;
        let mut features = grouped_layer([&pools, &self.pools, &sums], plain(None), Activation::None, form)?;
        for ResidueLayer { window, contacts, update } in &self.layers {
            let (mut table, mut added) = (window.table.clone(), Some(&layout.bias));
            if let Some(((of_ends, [descriptors, read]), contacts)) = contacts.as_ref().zip(inputs.contacts.as_ref()) {
                let of_ends = self.linear(&features, of_ends, plain(added))?.reshape((2 * count, ()))?;
                let wiring = Wiring { ends: &[contacts.ends.rows()], inputs: None, added: Some(&contacts.ends) };
                let messages =
                    grouped_layer([&contacts.descriptors, descriptors, &of_ends], wiring, Activation::Silu, form)?;
                let received = contacts.sums.sum(&messages, form)?;
                (table, added) =
                    (grouped_layer([&received, read, &table], plain(added), Activation::None, form)?, None);
            }
            let windows = side_by_side(&layout.windows, &features)?;
            let hidden = grouped_layer([&windows, &window.matrix, &table], plain(added), Activation::Silu, form)?;
            features =
                grouped_layer([&dropout.apply(hidden)?, update, &features], plain(None), Activation::None, form)?;
        }
        Ok(features)
    }
}
