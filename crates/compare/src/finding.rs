//! What a comparison shows to be wrong with a list, or to differ between the sample and the structure.

use std::fmt;

use nmr_molecule::{ResidueId, State, brief_list};
use nmr_predict::stretches;
use nmr_shift::{Nucleus, Role};

use crate::Offset;

/// Something wrong with a list, or between it and the structure.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Finding {
    /// All of a role's shifts are moved by the same amount.
    Misreferenced { role: Role, offset: Offset },
    /// A role's shifts fall as the predictions rise. `centre` is the ppm that they are reflected about.
    Mirrored { role: Role, centre: f64 },
    /// A role's shifts belong to the residue `step` further along the chain.
    OutOfRegister { role: Role, step: i32 },
    /// A cysteine's CB, in ppm, is of the other state than the structure's.
    Redox { residue: ResidueId, disulfide: bool, shift: f64 },
    /// Peaks from outside a spectrum are listed where they appear in it: whole multiples of its `width` in ppm away.
    Aliased { nucleus: Nucleus, width: f64, peaks: Vec<AliasedPeak> },
    /// The errors are the pseudocontact shifts of a centre near `residue`. `size` is their RMS at 10 Å, in ppm.
    Paramagnetic { residue: ResidueId, size: f64 },
    /// The carbons show that this share of the hydrogens on them are deuterons.
    Deuterated { level: f64 },
    /// A histidine's ring is in another state than was predicted for.
    Histidine { residue: ResidueId, state: State },
    /// A proline's carbons show the other peptide bond than the structure has. `cis` is the sample's.
    Proline { residue: ResidueId, cis: bool },
    /// A stretch has the shifts of a disordered chain, and not those of its structure.
    Disordered { residues: Vec<ResidueId> },
}

/// One aliased shift.
#[derive(Clone, Debug, PartialEq)]
pub struct AliasedPeak {
    /// Its residue in the structure.
    pub residue: ResidueId,
    /// Its site.
    pub site: &'static str,
    /// In ppm: where the list has it.
    pub listed: f64,
    /// In ppm: where it belongs.
    pub unfolded: f64,
}

impl Finding {
    /// A word for its kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Misreferenced { .. } => "misreferenced",
            Self::Mirrored { .. } => "mirrored",
            Self::OutOfRegister { .. } => "out_of_register",
            Self::Redox { .. } => "redox",
            Self::Aliased { .. } => "aliased",
            Self::Paramagnetic { .. } => "paramagnetic",
            Self::Deuterated { .. } => "deuterated",
            Self::Histidine { state: State::Protonated, .. } => "histidine_charge",
            Self::Histidine { .. } => "histidine_tautomer",
            Self::Proline { cis: true, .. } => "cis_proline",
            Self::Proline { .. } => "trans_proline",
            Self::Disordered { .. } => "disordered",
        }
    }

    /// The role that it concerns as a whole.
    pub fn role(&self) -> Option<Role> {
        match *self {
            Self::Misreferenced { role, .. } | Self::Mirrored { role, .. } | Self::OutOfRegister { role, .. } => {
                Some(role)
            }
            _ => None,
        }
    }

    /// The role whose shifts no offset can mend.
    pub fn spoils(&self) -> Option<Role> {
        self.role().filter(|_| !matches!(self, Self::Misreferenced { .. }))
    }

    /// The residues that it names.
    pub fn residues(&self) -> Vec<&ResidueId> {
        let mut residues = match self {
            Self::Redox { residue, .. } | Self::Paramagnetic { residue, .. } => vec![residue],
            Self::Histidine { residue, .. } | Self::Proline { residue, .. } => vec![residue],
            Self::Aliased { peaks, .. } => peaks.iter().map(|peak| &peak.residue).collect(),
            Self::Disordered { residues } => residues.iter().collect(),
            _ => Vec::new(),
        };
        residues.dedup();
        residues
    }
}

/// Whether a role is neither mirrored nor out of register.
pub(crate) fn is_sound(findings: &[Finding], role: Role) -> bool {
    findings.iter().all(|finding| finding.spoils() != Some(role))
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.role().map_or("", Role::name);
        match self {
            Self::Misreferenced { offset: Offset { offset, interval }, .. } => {
                write!(
                    f,
                    "{name} is misreferenced: its shifts are {offset:+.2} ± {interval:.2} ppm from the predictions"
                )
            }
            Self::Mirrored { centre, .. } => {
                write!(f, "{name} is mirrored about {centre:.1} ppm: its shifts fall as the predictions rise")
            }
            Self::OutOfRegister { step, .. } => {
                write!(f, "{name} is out of register: the shift listed for residue i fits residue i{step:+}")
            }
            Self::Redox { residue, disulfide, shift } => {
                let [structure, list] =
                    if *disulfide { ["in a disulfide", "reduced"] } else { ["reduced", "oxidised"] };
                write!(f, "Cys {residue} is {structure} in the structure, ")?;
                write!(f, "but its CB at {shift:.1} ppm says that it is {list}")
            }
            Self::Aliased { nucleus, width, peaks } => {
                let names = brief_list(peaks.iter().map(|peak| format!("{} {}", peak.residue, peak.site)));
                let (count, nucleus) = (peaks.len(), nucleus.name());
                let shifts = if count == 1 { "shift is" } else { "shifts are" };
                write!(f, "{count} {nucleus} {shifts} aliased, by a spectral width of {width:.1} ppm: {names}")
            }
            Self::Paramagnetic { residue, size } => write!(
                f,
                "the sample is paramagnetic: unpaired electrons near {residue} move shifts 10 Å away by about {size:.1} ppm"
            ),
            Self::Deuterated { level } => {
                write!(f, "the sample is deuterated: its carbons fit a deuteration of {level:.1}")
            }
            Self::Histidine { residue, state } => f.write_str(&match state {
                State::Protonated => format!("His {residue} is charged in the sample"),
                State::DeltaTautomer => format!("His {residue} is neutral in the sample, with its proton on ND1"),
                _ => format!("His {residue} is neutral in the sample, with its proton on NE2"),
            }),
            Self::Proline { residue, cis } => {
                let [sample, structure] = if *cis { ["cis", "trans"] } else { ["trans", "cis"] };
                write!(f, "Pro {residue} is {structure} in the structure, but its carbons say that it is {sample}")
            }
            Self::Disordered { residues } => {
                let stretch = stretches(residues).unwrap_or_default();
                write!(
                    f,
                    "residues {stretch} are disordered in the sample: their shifts fit a coil, and not the structure"
                )
            }
        }
    }
}
