//! Measured shifts as a force on a structure.

use std::collections::HashMap;
use std::io::{self, Write};

use nmr_formats::ShiftList;
use nmr_formats::table::inert;
use nmr_predict::{DVec3, Differentiable, Frame, IntoStream, Listing, Model, Options, Prediction};
use rayon::prelude::*;

use crate::energy::Energy;
use crate::{Comparison, Error};

/// Maps coordinates to the energy of [`Comparison::energy`], and to its forces.
pub struct Restraint {
    shifts: Differentiable,
    energy: Energy,
    /// That of the frame that it was prepared with.
    pub prediction: Prediction,
    /// How that prediction met the list. It decided once which shifts count.
    pub comparison: Comparison,
}

impl Restraint {
    /// Prepares for the first selected frame of `input`. The model must have derivatives, as [`Model::fast`] does.
    /// # Errors
    /// Fails as [`Differentiable::new`] and [`Comparison::new`] do.
    pub fn new(model: &Model, input: impl IntoStream, list: &ShiftList, options: &Options) -> Result<Self, Error> {
        let (shifts, prediction) = Differentiable::new(model, input.into_stream()?, options)?;
        let comparison = Comparison::new(&prediction, list)?;
        let (mut energy, places) =
            (Energy::new(&prediction, &comparison), HashMap::<_, _>::from_iter(shifts.sites().iter().zip(0..)));
        let place = |row: &nmr_predict::Row| {
            places
                .get(&row.site)
                .copied()
                .ok_or_else(|| Error::Restraint(format!("{} is not alike in all models", row.site.residue)))
        };
        energy.reorder(&prediction.rows.iter().map(place).collect::<Result<Vec<_>, _>>()?);
        Ok(Self { shifts, energy, prediction, comparison })
    }

    /// The file's atoms, which every frame has a position for, and the frame that it was prepared with.
    pub fn structure(&self) -> (&Listing, &Frame) {
        self.shifts.structure()
    }

    /// The number of measured shifts that count.
    pub fn peaks(&self) -> usize {
        self.energy.peaks()
    }

    /// The energy of the mean shifts of one or more replicas, and for each replica the force on each atom, per Å.
    /// # Errors
    /// Fails if there is no frame, or one has other atoms or is unusable.
    pub fn evaluate(&self, replicas: &[Frame]) -> Result<(f64, Vec<Vec<DVec3>>), Error> {
        if replicas.is_empty() {
            return Err(Error::Restraint("a restraint needs the coordinates of at least one replica".into()));
        }
        let evaluated = replicas.par_iter().map(|frame| self.shifts.evaluate(frame)).collect::<Result<Vec<_>, _>>()?;
        let share = (replicas.len() as f64).recip();
        let mean = |site: usize| share * evaluated.iter().map(|own| own.shifts[site]).sum::<f64>();
        let (energy, mut slopes) = self.energy.of(&Vec::from_iter((0..self.shifts.sites().len()).map(mean)));
        slopes.iter_mut().for_each(|slope| *slope *= -share);
        Ok((energy, evaluated.par_iter().map(|own| own.gradient(&slopes)).collect::<Result<_, _>>()?))
    }

    /// Writes one replica's forces as CSV, with a row for each heavy atom of the file under the file's names. An atom
    /// with several conformers has one row, for the conformer that is used.
    /// # Errors
    /// Fails if `output` does.
    pub fn write_forces(&self, forces: &[DVec3], output: impl Write) -> io::Result<()> {
        let (mut rows, mut alternatives) = (Vec::<(_, DVec3)>::new(), HashMap::new());
        for (atom, &force) in self.structure().0.atoms.iter().zip(forces).filter(|own| own.0.is_heavy()) {
            let row = atom.conformer.map_or(rows.len(), |_| {
                *alternatives.entry((&atom.residue, &atom.residue_name, &atom.name)).or_insert(rows.len())
            });
            match rows.get_mut(row) {
                Some(known) => known.1 += force,
                None => rows.push((atom, force)),
            }
        }
        let mut writer = csv::Writer::from_writer(output);
        writer.write_record("chain residue_number insertion_code residue_name atom fx fy fz".split(' '))?;
        for (atom, force) in rows {
            let (id, code) = (&atom.residue, atom.residue.insertion.map(String::from).unwrap_or_default());
            let chain = if id.chain.is_empty() { &id.segment } else { &id.chain };
            let names = [inert(chain), id.number.to_string(), code, inert(&atom.residue_name), inert(&atom.name)];
            writer.write_record(names.into_iter().chain(force.to_array().map(|own| format!("{:.6}", own + 0.0))))?;
        }
        writer.flush()
    }
}
