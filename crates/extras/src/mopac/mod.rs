//! Runs MOPAC on a conformer, and turns its density matrix into a model's inputs.

mod channels;
mod density;
mod electrons;
mod results;

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use nmr_checkpoint::Container;
use nmr_graph::{Extras, PAIR_EDGE_DESCRIPTORS, Producer, Program, Slot};
use nmr_molecule::{DVec3, Element};
use serde_json::json;

use crate::closure::formal_charge;
use crate::header::{self, RANKS};
use crate::{Conformer, Error};
use density::Nucleus;
use electrons::Electrons;

/// Against MOPAC's own cutoff and threshold, these take a third of the time, and move charges by a few thousandths.
const METHOD: &str = "PM7 MOZYME 1SCF CUTOFF=6 THRESH=1.D-10";
/// Every localised orbital, and no density or overlap matrix.
const OUTPUT: &str = "AUX(MOS=99999,PRECISION=1,XP,XS)";
/// The version of the channels' definitions.
const CHANNELS: u32 = 1;
/// In e: how far a charge from the density matrix may be from the one that MOPAC states.
const CHARGE_TOLERANCE: f64 = 1e-3;

/// The program MOPAC, version 22 or later.
#[derive(Clone, Debug)]
pub struct Mopac {
    /// Its path, or a name to look for on `PATH`.
    pub program: PathBuf,
}

impl Mopac {
    /// MOPAC writes each orbital in full, which at this size takes 1 GB of the temporary folder.
    pub const MOST_ATOMS: usize = 4000;

    /// What its files are signed with.
    pub fn producer() -> Producer {
        Producer { program: Program::Mopac, model: "PM7".into(), version: format!("channels {CHANNELS}") }
    }

    /// Runs it on one core, and gives the contents of a file of inputs.
    /// # Errors
    /// Fails if MOPAC cannot be run, does not converge, or gives a residue another charge than its state has.
    pub fn inputs(&self, conformer: &Conformer) -> Result<Vec<u8>, Error> {
        let (name, atoms) = (&conformer.name, conformer.topology.atoms());
        if atoms.len() > Self::MOST_ATOMS {
            return Err(Error::TooLarge { name: name.clone(), atoms: atoms.len(), most: Self::MOST_ATOMS });
        }
        let own = atoms.iter().zip(&conformer.positions).enumerate();
        let own = own.map(|(atom, (own, &position))| Nucleus { element: own.element, position, atom });
        let caps = conformer.caps().into_iter();
        let caps = caps.map(|cap| Nucleus { element: Element::H, position: cap.position, atom: cap.carrier });
        let nuclei: Vec<_> = own.chain(caps).collect();

        let folder = tempfile::tempdir().map_err(|cause| Error::Io { path: std::env::temp_dir(), cause })?;
        let results = self.run(folder.path(), conformer, &nuclei)?;
        let failed = |reason| Error::Mopac { name: name.clone(), reason };
        let results = results::read(BufReader::new(results), &nuclei).map_err(failed)?;
        let electrons = Electrons::new(&conformer.topology, &nuclei, &results);
        check_charges(conformer, &electrons, &results.charges).map_err(failed)?;

        let (Extras { atoms: ranks, pairs, .. }, mut file) = (channels::extras(&electrons), Container::default());
        header::add_points(&mut file, "positions", &conformer.positions);
        for (rank, values) in ranks.into_iter().enumerate() {
            file.add_floats(RANKS[rank], &Slot::Mopac.shape(atoms.len(), rank), values);
        }
        file.add_integers("pairs", &[pairs.len(), 2], pairs.iter().flat_map(|pair| [pair.sender, pair.receiver]));
        let descriptors = pairs.iter().flat_map(|own| own.descriptors);
        file.add_floats("pair_descriptors", &[pairs.len(), PAIR_EDGE_DESCRIPTORS], descriptors);
        file.add_floats("pair_blocks", &[pairs.len(), 16], pairs.iter().flat_map(|pair| pair.block));
        let notes = json!({ "mopac": results.version, "keywords": METHOD });
        header::write(&file, Some(Self::producer()), conformer.keys(), notes)
    }

    /// The auxiliary file of a run that converged.
    fn run(&self, folder: &Path, conformer: &Conformer, nuclei: &[Nucleus]) -> Result<File, Error> {
        // The centre keeps the coordinates within the width that MOPAC prints.
        let centre = nuclei.iter().map(|nucleus| nucleus.position).sum::<DVec3>() / nuclei.len() as f64;
        let line = |nucleus: &Nucleus| {
            let DVec3 { x, y, z } = nucleus.position - centre;
            format!("{} {x:.5} {y:.5} {z:.5}\n", nucleus.element.symbol())
        };
        let (job, atoms) = (folder.join("job.mop"), nuclei.iter().map(line).collect::<String>());
        let text = format!("{METHOD} CHARGE={} {OUTPUT}\n\n\n{atoms}", conformer.charge());
        fs::write(&job, text).map_err(|cause| Error::Io { path: job.clone(), cause })?;
        let ended = Command::new(&self.program).arg(&job).env("OMP_NUM_THREADS", "1").stdin(Stdio::null()).output();
        let ended = ended.map_err(|cause| Error::NoMopac { path: self.program.clone(), cause })?;

        let report = fs::read(job.with_extension("out")).unwrap_or_default();
        let reason = results::complaint(&String::from_utf8_lossy(&report));
        let said = || format!("it ended with {}: {}", ended.status, String::from_utf8_lossy(&ended.stderr).trim());
        match (reason, File::open(job.with_extension("aux"))) {
            (None, Ok(file)) if ended.status.success() => Ok(file),
            (reason, _) => Err(Error::Mopac { name: conformer.name.clone(), reason: reason.unwrap_or_else(said) }),
        }
    }
}

/// MOZYME finds its own bonds from the distances, so a clash can give it another molecule with the same net charge.
fn check_charges(conformer: &Conformer, electrons: &Electrons, stated: &[f64]) -> Result<(), String> {
    if electrons.centres.iter().zip(stated).any(|(own, stated)| (own.charge - stated).abs() > CHARGE_TOLERANCE) {
        return Err("its density matrix does not give its charges".into());
    }
    let mut residues = conformer.topology.residues().iter().zip(&electrons.residue_charges);
    match residues.find(|(residue, found)| (f64::from(formal_charge(residue)) - *found).abs() > 0.6) {
        Some((residue, found)) => Err(format!(
            "it gives {} {} a charge of {found:.1}, not {}: mend any clash there",
            residue.kind.code(),
            residue.id,
            formal_charge(residue)
        )),
        None => Ok(()),
    }
}
