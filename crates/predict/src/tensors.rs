//! Predicts shielding tensors, and brings every frame's into the frame of the structure.

use std::collections::BTreeMap;

use candle_nn::VarBuilder;
use nmr_graph::{Featuriser, ModelBatch};
use nmr_inputs::{EncoderSettings, FittedInputs};
use nmr_molecule::{
    AsListed, Conformation, DVec3, Flag, Flags, ListedConformation, Note, Placing, Protein, ResidueKind, Sample,
    SmolStr, State, Topology,
};
use nmr_sample::Magnetism;
use nmr_shielding::{Fitted, Labels, ShieldingModel};
use nmr_units::{Shielding, Superposition};
use rayon::prelude::*;

use crate::calibration::Kind;
use crate::network::{LabelledFrame, Mean, Names, Network, Part, Values};
use crate::{
    AnyRow, Device, Error, Head, Model, Moments, Prediction, Row, Site, Support, TensorProvenance, TensorSummary,
    Trained,
};

/// One atom's result.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorRow {
    /// The atom. Where the file has an atom of this name, it is that one.
    pub site: Site,
    /// The mean over frames, in the frame of the structure's first model.
    pub tensor: Shielding,
    /// The atom's mean position in that frame, in Å.
    pub position: [f64; 3],
    /// The atom's name in the file, unless it was built.
    pub file_atom: Option<SmolStr>,
    /// The standard deviation of the isotropic part over frames, in ppm. It is not an error bar.
    pub spread: f64,
    /// How many frames counted.
    pub frames: usize,
    /// The reasons for caution that hold in [`FLAG_SHARE`](crate::FLAG_SHARE) of their weight.
    pub flags: Flags,
    /// How well they support the isotropic part.
    pub support: Support,
    /// Its shift tensor, and what the single frames show.
    pub summary: TensorSummary,
    /// What the summary follows from.
    pub moments: Moments,
}

impl AnyRow for TensorRow {
    fn site_and_flags(&self) -> (&Site, Flags) {
        (&self.site, self.flags)
    }

    fn support(&self) -> &Support {
        &self.support
    }
}

/// A trained shielding model. It superposes each chain's backbone on the structure's before it averages the tensors.
pub type TensorModel = Trained<ShieldingModel>;

impl TensorModel {
    /// Gives it the model that predicts the isotropic part of its shift tensors. Without one, its rows have none.
    pub fn with_shifts(self, shifts: Model) -> Self {
        self.alongside(shifts)
    }
}

/// A table of tensors, and what the user should know about it.
pub type TensorPrediction = Prediction<TensorRow>;
/// The names of a tensor's isotropic part and its six components.
pub const TENSOR_COLUMNS: [&str; 7] = ["isotropic", "xx", "xy", "xz", "yy", "yz", "zz"];

/// Gives a tensor's values in the order of [`TENSOR_COLUMNS`].
pub fn tensor_numbers(tensor @ Shielding([xx, xy, xz, yy, yz, zz]): Shielding) -> [f64; 7] {
    [tensor.isotropic(), xx, xy, xz, yy, yz, zz]
}

impl Head for ShieldingModel {
    const KIND: &str = "shielding model";
    const FRAME_COLUMNS: &[&str] = &TENSOR_COLUMNS;
    type Config = EncoderSettings;
    type Fitted = Fitted;
    type Provenance = TensorProvenance;
    const BUILD: fn(&Device, EncoderSettings, Fitted, VarBuilder) -> candle_core::Result<Self> = Self::on;
}

/// An atom's numbers are its tensor and its position, and from this place on its moments.
const MOMENTS: usize = 9;

fn pack(tensor: Shielding, [x, y, z]: [f64; 3], moments: &[f64]) -> [f64; ShieldingModel::WIDTH] {
    let [a, b, c, d, e] = tensor.traceless();
    let first = [tensor.isotropic(), a, b, c, d, e, x, y, z];
    std::array::from_fn(|k| if k < MOMENTS { first[k] } else { moments[k - MOMENTS] })
}

fn unpack(numbers: &[f64]) -> (Shielding, [f64; 3]) {
    let tensor = Shielding::from_parts(numbers[0], std::array::from_fn(|k| numbers[1 + k]));
    (tensor, std::array::from_fn(|k| numbers[6 + k]))
}

pub struct Plan {
    labels: Labels,
    as_listed: AsListed,
    /// For each atom, the one in the first frame's conformation that has its name in the file.
    namesakes: Vec<usize>,
    is_calibrated: bool,
    /// What frames are superposed on.
    backbones: Backbones,
    notes: Vec<Note>,
}

/// For each residue, the positions of N, CA and C, unless it lacks one or is near a broken bond.
type Backbones = Vec<Option<[[f64; 3]; 3]>>;

fn backbones(topology: &Topology, conformation: &Conformation) -> Backbones {
    let spoiled = conformation.spoiled(topology);
    let backbone = |residue| {
        let atoms =
            topology.find_all(residue, ["N", "CA", "C"]).filter(|atoms| atoms.iter().all(|&atom| !spoiled[atom]));
        Some(atoms?.map(|atom| conformation.positions[atom].to_array()))
    };
    (0..topology.residues().len()).map(backbone).collect()
}

impl Network for ShieldingModel {
    const WIDTH: usize = MOMENTS + Moments::OF_FRAME;
    type Plan = Plan;
    type Row = TensorRow;

    fn row(Mean { site, names, numbers, spread, frames, flags, support, .. }: Mean, shift: Option<&Row>) -> TensorRow {
        let ((tensor, position), moments) = (unpack(&numbers), Moments::new(&numbers[MOMENTS..], shift));
        let (file_atom, summary) = (names.listed, moments.summary(tensor));
        TensorRow { site, tensor, position, file_atom, spread, frames, flags, support, summary, moments }
    }

    fn frame_values(numbers: &[f64]) -> impl IntoIterator<Item = f64> {
        tensor_numbers(unpack(numbers).0)
    }

    fn featuriser(&self, topology: &Topology) -> Featuriser {
        self.settings().featuriser(topology)
    }

    fn inputs(&self) -> &FittedInputs {
        &self.fitted().inputs
    }

    fn device(&self) -> &Device {
        self.device()
    }

    fn plan(
        &self,
        protein: &Protein,
        _: Sample,
        LabelledFrame { frame, place }: LabelledFrame,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<(Plan, Vec<usize>), Error> {
        let topology = protein.topology();
        let labels = self.fitted().labels(topology)?;
        let as_listed = AsListed::new(protein, frame).map_err(Error::molecule(place))?;
        let ListedConformation { conformation, namesakes } =
            as_listed.conformation(protein, frame, Placing::Rotation).map_err(Error::molecule(place))?;
        let (backbones, is_calibrated) = (backbones(topology, &conformation), self.fitted().calibrated);
        let unlabelled =
            topology.atoms().iter().zip(&labels.targets).enumerate().filter_map(|(index, (atom, target))| {
                let residue = &topology.residues()[atom.residue];
                (target.is_none() && wanted(index) && !residue.kind.is_cap())
                    .then(|| (residue.id.clone(), atom.name.clone()))
            });
        let unlabelled = Some(unlabelled.collect::<Vec<_>>()).filter(|atoms| !atoms.is_empty()).map(Note::Unlabelled);
        let notes = as_listed
            .note()
            .cloned()
            .into_iter()
            .chain(unlabelled)
            .chain((!is_calibrated).then_some(Note::Uncalibrated))
            .collect();
        let atoms = labels.predicted_atoms().into_iter().filter(|&atom| wanted(atom)).collect();
        Ok((Plan { labels, as_listed, namesakes, is_calibrated, backbones, notes }, atoms))
    }

    fn notes(plan: &Plan) -> &[Note] {
        &plan.notes
    }

    fn names(Part { protein, plan, .. }: &Part<Plan>, atom: usize) -> Names {
        let listed = plan.as_listed.listed(protein, atom).map(|own| own.name.clone());
        Names { listed, handed: protein.topology().atoms()[plan.namesakes[atom]].name.clone() }
    }

    fn predict(&self, part: &Part<Plan>, first: &Plan, frames: &[LabelledFrame]) -> Result<Vec<Values>, Error> {
        let measure = |&LabelledFrame { frame, place }: &LabelledFrame| -> Result<_, Error> {
            let listed = part.plan.as_listed.conformation(&part.protein, frame, Placing::Rotation);
            let listed = listed.map_err(Error::molecule(place))?;
            let mut computed: Vec<_> = part.atoms.iter().map(|&atom| listed.namesakes[atom]).collect();
            computed.sort_unstable();
            let positions = &listed.conformation.positions;
            let extras = part.supplied.at(part.protein.topology(), positions, true)?;
            let batch = part.featuriser.batch_with(&listed.conformation, Some(&self.settings().graph), extras);
            Ok((batch, (listed, computed)))
        };
        let measured: Vec<_> = frames.par_iter().map(measure).collect();
        let (batches, listed): (Vec<_>, Vec<_>) = measured.into_iter().collect::<Result<_, _>>()?;
        let (batch, atoms) = ModelBatch::join(batches.into_iter().zip(listed.iter().map(|frame| &frame.1[..])));
        let repeated = (frames.len() > 1).then(|| part.plan.labels.repeated(frames.len())).transpose()?;
        let tensors = self.predict(repeated.as_ref().unwrap_or(&part.plan.labels), batch, &atoms)?;
        let of_frame = |((listed, computed), tensors): (&(_, Vec<usize>), &[Shielding])| {
            let tensor = |atom| tensors[computed.partition_point(|&earlier| earlier < atom)];
            superposed(part, &first.backbones, listed, tensor)
        };
        Ok(listed.iter().zip(tensors.chunks(part.atoms.len())).map(of_frame).collect())
    }
}

/// One frame's rows, with each chain superposed by itself, as chains may drift apart.
fn superposed(
    Part { protein, plan, atoms, .. }: &Part<Plan>,
    references: &Backbones,
    ListedConformation { conformation, namesakes }: &ListedConformation,
    tensor: impl Fn(usize) -> Shielding,
) -> Values {
    let topology = protein.topology();
    let mut pairs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((residue, own), &reference) in
        topology.residues().iter().zip(backbones(topology, conformation)).zip(references)
    {
        let atoms = own.zip(reference).into_iter().flat_map(|(own, reference)| own.into_iter().zip(reference));
        pairs.entry(residue.chain).or_default().extend(atoms.map(<[_; 2]>::from));
    }
    let fits: BTreeMap<_, _> = pairs.into_iter().map(|(chain, pairs)| (chain, Superposition::fit(&pairs))).collect();
    let (mut values, spoiled) = (Values::of(topology, conformation), conformation.spoiled(topology));
    let magnetism = Magnetism::new(topology.hetero(), &conformation.hetero_positions);
    for atom in atoms.iter().map(|&atom| namesakes[atom]) {
        let fit = fits.get(&topology.residue_of(atom).chain).copied().unwrap_or_default();
        let mut flags = conformation.flags[atom];
        // The network does not see which oxygen of a neutral acid has the proton, and that turns the carboxyl's axes.
        let own = topology.residue_of(atom);
        let is_neutral_acid = matches!(own.kind, ResidueKind::Asp | ResidueKind::Glu) && own.state == State::Protonated;
        if is_neutral_acid || plan.labels.rows.untrained[topology.atoms()[atom].residue] {
            flags |= Flag::UntrainedState;
        }
        let position = conformation.positions[atom];
        if magnetism.paramagnetic(position).1 {
            flags |= Flag::Paramagnetic;
        }
        let (Shielding(own), (Shielding(added), _)) = (tensor(atom), magnetism.shielding(position));
        let tensor = Shielding(std::array::from_fn(|k| own[k] + added[k]));
        let (kind, residue) = (Kind::of(topology, &conformation.positions, atom), topology.atoms()[atom].residue);
        let (tensor, fitted) = (fit.tensor(tensor), |atom: usize| fit.position(conformation.positions[atom].into()));
        let bond = |(partner, axis)| {
            Some((DVec3::from(fitted(topology.find(residue, partner)?)) - DVec3::from(fitted(atom)), axis))
        };
        let moments =
            Moments::of_frame(tensor, if plan.is_calibrated { kind } else { Kind::Other }, kind.bond().and_then(bond));
        let numbers = pack(tensor, fitted(atom), &moments);
        values.push(numbers, flags, spoiled[atom]);
    }
    values
}
