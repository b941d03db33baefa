//! What preparation left out or decided, for the user to be told.

use std::fmt;

use smol_str::SmolStr;

use crate::ResidueId;

/// A fact about the input that changes no row's meaning, or that flags alone would not explain.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// This many atoms of water and bulk ions were left out.
    Solvent(usize),
    /// This many residues had alternative conformers.
    Conformers(usize),
    /// This many linker and dummy records were left out.
    Placeholders(usize),
    /// Residues that list an atom twice, and not as an alternative conformer.
    Repeats(Vec<ResidueId>),
    /// Atoms that were taken as missing because their bonds are impossible, by residue and name.
    Misplaced(Vec<(ResidueId, SmolStr)>),
    /// Residues that were given an insertion code because they repeat another's label.
    InsertionCodes(Vec<ResidueId>),
    /// The ends of chains that go on in the header's sequence.
    CutEnds(Vec<ResidueId>),
    /// The residues whose charge follows this pH, against the file's hydrogens or names.
    ChargesOverridden(f64, Vec<ResidueId>),
    /// Atoms that a modification replaces or is bonded to, by residue and name.
    Substituted(Vec<(ResidueId, SmolStr)>),
    /// This many models or joined files were read as the parts of one structure.
    Joined(usize),
    /// Atoms near a broken bond were left out of some frames.
    BrokenBonds {
        /// How many frames have such a bond.
        frames: usize,
        /// The first of those frames, and its bond.
        first: String,
        /// The residues with atoms that no frame gave a value for.
        lost: Vec<ResidueId>,
    },
    /// Ligands, metals and nucleotides that were left out: each name, and how often it occurs.
    Ignored(Vec<(SmolStr, usize)>),
    /// Those that count as the protein's surroundings, in the same form.
    Counted(Vec<(SmolStr, usize)>),
    /// Hetero groups that were left out because they lie on other atoms, by place and name.
    Overlapping(Vec<(ResidueId, SmolStr)>),
    /// The metals that are taken as diamagnetic but often are not, by place and element.
    Diamagnetic(Vec<(ResidueId, SmolStr)>),
    /// The metals that are taken as paramagnetic, by place and element.
    Paramagnetic(Vec<(ResidueId, SmolStr)>),
    /// The header's assembly of this name was built, which lacks this many of the file's atoms.
    Assembled(SmolStr, usize),
    /// The model has no correction for the sample's temperature or deuteration.
    ConditionsIgnored,
    /// The model learned tensors at a level of theory that has no calibration against experiment.
    Uncalibrated,
    /// Residues of a sequence that are not known.
    Unknown(Vec<ResidueId>),
    /// Amino acids that were left out because they lack N, CA or C.
    Incomplete(Vec<ResidueId>),
    /// The residues on either side of each gap.
    Gaps(Vec<[ResidueId; 2]>),
    /// Residues with rebuilt heavy atoms.
    Rebuilt(Vec<ResidueId>),
    /// Modified residues: the place, the file's name and the parent's.
    Modified(Vec<(ResidueId, SmolStr, &'static str)>),
    /// Names that were given to chains which the file's labels do not tell apart.
    ChainsNamed(Vec<SmolStr>),
    /// Pairs of chains that touch.
    ChainsTouch(Vec<[SmolStr; 2]>),
    /// Caps, by name and place.
    Caps(Vec<(&'static str, ResidueId)>),
    /// The file's hydrogens that have no atom in the prepared protein, such as an acid's proton, by residue and name.
    UnmatchedHydrogens(Vec<(ResidueId, SmolStr)>),
    /// Atoms of a class that a model had no labels for, by residue and name.
    Unlabelled(Vec<(ResidueId, SmolStr)>),
    /// Names that atoms were asked for by, and that no row has.
    NoSuchAtoms(Vec<String>),
    /// Parts of a selection of residues that chose none.
    NoSuchResidues(Vec<String>),
}

/// Joins as many items as fill about two lines, and adds a count of the rest.
pub fn brief_list(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let (mut items, mut shown) = (items.into_iter(), String::new());
    while shown.len() < 200
        && let Some(item) = items.next()
    {
        shown += &format!("{}{item}", if shown.is_empty() { "" } else { ", " });
    }
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

fn atom_list(atoms: &[(ResidueId, SmolStr)]) -> String {
    brief_list(atoms.iter().map(|(place, name)| format!("{place} {name}")))
}

fn count_list(names: &[(SmolStr, usize)]) -> String {
    brief_list(names.iter().map(|(name, n)| if *n > 1 { format!("{name} ×{n}") } else { name.to_string() }))
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Solvent(atoms) => write!(f, "left out water and bulk ions: {atoms} atoms"),
            Self::Conformers(residues) => {
                write!(f, "residues with alternative conformers, each taken in its most occupied: {residues}")
            }
            Self::Placeholders(records) => write!(f, "left out linkers and dummy atoms: {records} records"),
            Self::Repeats(places) => write!(f, "an atom that is listed twice counts once, in {}", brief_list(places)),
            Self::Misplaced(atoms) => {
                write!(f, "misplaced atoms, whose bonds are impossible, count as missing: {}", atom_list(atoms))
            }
            Self::InsertionCodes(places) => {
                write!(f, "some residues share a number; added the insertion codes of {}", brief_list(places))
            }
            Self::CutEnds(places) => write!(f, "the header's sequence goes on past {}", brief_list(places)),
            Self::ChargesOverridden(ph, places) => {
                write!(f, "pH {ph} overrides the file's hydrogens or names for the charge of {}", brief_list(places))
            }
            Self::Substituted(atoms) => {
                write!(f, "atoms that a modification replaces or is bonded to get no rows: {}", atom_list(atoms))
            }
            Self::Joined(parts) => write!(f, "the file's {parts} parts lie apart, and are taken as one structure"),
            Self::BrokenBonds { frames, first, lost } => {
                let plural = if *frames == 1 { "" } else { "s" };
                write!(f, "left the atoms near a broken bond out of {frames} frame{plural}, first in {first}")?;
                match lost.is_empty() {
                    true => Ok(()),
                    false => write!(f, "; that leaves no frame, and no row, for atoms of {}", brief_list(lost)),
                }
            }
            Self::Ignored(names) => write!(f, "left out, with their effect on the protein: {}", count_list(names)),
            Self::Counted(names) => write!(f, "hetero groups count but get no rows: {}", count_list(names)),
            Self::Overlapping(groups) => {
                write!(f, "left out hetero groups that lie on other atoms: {}", atom_list(groups))
            }
            Self::Diamagnetic(metals) => write!(f, "assumed to be diamagnetic: {}", atom_list(metals)),
            Self::Paramagnetic(metals) if metals.is_empty() => {
                write!(f, "the sample is said to be paramagnetic, but no metal counts, so no atom is flagged for it")
            }
            Self::Paramagnetic(metals) => {
                write!(f, "the shifts that unpaired electrons add are not predicted, for {}", atom_list(metals))
            }
            Self::Assembled(name, 0) => write!(f, "built the header's assembly {name}"),
            Self::Assembled(name, atoms) => {
                write!(f, "built the header's assembly {name}, without {atoms} other atoms")
            }
            Self::ConditionsIgnored => write!(f, "this model's values do not depend on temperature or deuteration"),
            Self::Uncalibrated => {
                write!(f, "this model has no calibration, so the delta columns have its anisotropies as they are")
            }
            Self::Unknown(places) => write!(f, "unknown residues get no rows: {}", brief_list(places)),
            Self::Incomplete(places) => write!(f, "left out for lack of N, CA or C: {}", brief_list(places)),
            Self::Gaps(gaps) => {
                let gaps = brief_list(gaps.iter().map(|[a, b]| format!("{a} and {b}")));
                write!(f, "the chain is broken between {gaps}")
            }
            Self::Rebuilt(places) => write!(f, "rebuilt the missing atoms of {}", brief_list(places)),
            Self::Modified(residues) => {
                let residues = residues.iter().map(|(place, name, parent)| match name == parent {
                    true => format!("{name} {place}"),
                    false => format!("{name} {place} as {parent}"),
                });
                write!(f, "modified residues get the rows of their parents: {}", brief_list(residues))
            }
            Self::ChainsNamed(names) => {
                write!(f, "the file's chain ids do not tell its chains apart; named them {}", brief_list(names))
            }
            Self::ChainsTouch(pairs) => {
                let name = |chain: &SmolStr| if chain.is_empty() { "(blank)".into() } else { chain.clone() };
                let pairs = brief_list(pairs.iter().map(|[a, b]| format!("{}–{}", name(a), name(b))));
                let caution = "though a crystal's neighbours may part in solution";
                write!(f, "chains touch and are predicted together, {caution}: {pairs}")
            }
            Self::UnmatchedHydrogens(atoms) => {
                write!(f, "hydrogens that are not modelled get no rows: {}", atom_list(atoms))
            }
            Self::Unlabelled(atoms) => {
                write!(f, "the model learned from no atoms like these, which get no rows: {}", atom_list(atoms))
            }
            Self::NoSuchResidues(parts) => write!(f, "no residue that is predicted is among {}", brief_list(parts)),
            Self::NoSuchAtoms(names) => write!(f, "no atom that is predicted is named {}", brief_list(names)),
            Self::Caps(caps) => {
                let caps = caps.iter().map(|(name, place)| format!("{name} {place}"));
                write!(f, "caps count as neighbours but get no rows: {}", brief_list(caps))
            }
        }
    }
}
