//! Finds each measured shift among the predicted atoms.

use std::collections::BTreeMap;

use nmr_formats::ShiftList;
use nmr_molecule::{Monomer, Named, ResidueKind};
use nmr_predict::Prediction;
use nmr_shift::Role;

use crate::listed::{self, ListedChain, ListedResidue};
use crate::{ChainMatch, Error, LeftOut, Observation, Origin, Peak, Reason, chains, left_out};

/// What a list and a structure have in common, and what they do not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matching {
    /// The list's chains that the structure has.
    pub chains: Vec<ChainMatch>,
    /// The shifts that are compared. There is at least one.
    pub observations: Vec<Observation>,
    /// Every other shift of the list.
    pub left_out: Vec<LeftOut>,
    /// The indices of the structure's residues where the list has another.
    pub substituted: Vec<usize>,
    /// The file's lists.
    pub lists: Vec<ListUse>,
}

/// One of a file's lists.
#[derive(Clone, Debug, PartialEq)]
pub struct ListUse {
    /// Its number, name and conditions, in words.
    pub description: String,
    /// Whether any of its chains is compared.
    pub is_used: bool,
}

/// For each residue of the structure, the sites and indices of its predicted atoms.
type Outputs = Vec<Vec<(&'static str, usize)>>;

impl Matching {
    /// Matches a list to the predicted `atoms`, each with the index of its residue in `sequence` and its PDB v3 name.
    /// # Errors
    /// Fails if the list is of another protein, contradicts itself, or has no shift of these atoms.
    pub fn new<'a>(
        list: &ShiftList,
        sequence: &[Monomer],
        atoms: impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<Self, Error> {
        Self::among(list, sequence, atoms, false)
    }

    fn among<'a>(
        list: &ShiftList,
        sequence: &[Monomer],
        atoms: impl Iterator<Item = (usize, &'a str)>,
        relatives: bool,
    ) -> Result<Self, Error> {
        let mut outputs: Outputs = vec![Vec::new(); sequence.len()];
        for (output, (residue, atom)) in atoms.enumerate() {
            if let Some(site) = sequence.get(residue).and_then(|residue| residue.kind.site_of(atom)) {
                outputs[residue].push((site, output));
            }
        }
        let (mut matching, listed) = (Self::default(), listed::chains(list)?);
        let assigned =
            chains::assign(&list.name, &listed, sequence, |residue| !outputs[residue].is_empty(), relatives)?;
        matching.lists.extend((0..list.count()).map(|own| ListUse { description: list.describe(own), is_used: false }));
        for (index, (chain, assigned)) in listed.iter().zip(assigned).enumerate() {
            match assigned {
                Ok((found, places)) => {
                    for (place, (own, places)) in chain.residues.iter().zip(places).enumerate() {
                        matching.add(own, [index, place], places, sequence, &outputs);
                    }
                    matching.chains.push(found);
                    matching.lists[chain.list].is_used = true;
                }
                Err(reason) => {
                    chain.residues.iter().for_each(|own| matching.leave(own, reason, &chain_label(list, chain, reason)))
                }
            }
        }
        let unassigned = |line| LeftOut { reason: Reason::Unassigned, label: format!("line {line}"), role: None };
        matching.left_out.extend(list.unassigned.iter().map(unassigned));
        match matching.observations.is_empty() {
            true => Err(Error::NothingInCommon { list: list.name.clone(), cause: matching.omissions().join("; ") }),
            false => Ok(matching),
        }
    }

    /// Matches a list to the rows of a prediction.
    /// # Errors
    /// Fails as [`Self::new`] does.
    pub fn to_prediction(list: &ShiftList, prediction: &Prediction) -> Result<Self, Error> {
        Self::new(list, &prediction.sequence, atoms_of(prediction))
    }

    /// Does the same for a list that may be a homologue's.
    pub(crate) fn to_relative(list: &ShiftList, prediction: &Prediction) -> Result<Self, Error> {
        Self::among(list, &prediction.sequence, atoms_of(prediction), true)
    }

    /// A line that names the file's lists and says which are used, if it has several.
    pub fn choice_of_lists(&self) -> Option<String> {
        let names = |used: bool| {
            Vec::from_iter(self.lists.iter().filter(|own| own.is_used == used).map(|own| &*own.description)).join(", ")
        };
        let others = Some(names(false)).filter(|names| !names.is_empty()).map(|names| format!(", and not {names}"));
        let count = Some(self.lists.len()).filter(|&count| count > 1)?;
        Some(format!("the file has {count} lists: used {}{}", names(true), others.unwrap_or_default()))
    }

    /// A line for the choice of lists, for each chain that matches, and for each reason that shifts were left out for.
    pub fn remarks(&self) -> Vec<String> {
        let chains = self.chains.iter().map(ToString::to_string);
        self.choice_of_lists().into_iter().chain(chains).chain(self.omissions()).collect()
    }

    /// A line for each reason that shifts were left out for.
    pub fn omissions(&self) -> Vec<String> {
        left_out::summary(&self.left_out)
    }

    fn leave(&mut self, residue: &ListedResidue, reason: Reason, label: &str) {
        let role = |atom| listed::role(residue.kind?.resolve(atom)?).filter(|_| reason != Reason::LaterList);
        let roles = residue.shifts.iter().map(|shift| role(&shift.atom));
        self.left_out.extend(roles.map(|role| LeftOut { reason, label: label.into(), role }));
    }

    fn add(
        &mut self,
        residue: &ListedResidue,
        origin: Origin,
        mut places: Vec<usize>,
        sequence: &[Monomer],
        outputs: &Outputs,
    ) {
        let Some(found) = places.first().map(|&place| &sequence[place]) else {
            return self.leave(residue, Reason::Absent, &residue.label());
        };
        if residue.kind.is_none() && !residue.named.residue_name.is_empty() {
            return self.leave(residue, Reason::UnknownResidue, &residue.label());
        }
        let kind = residue.kind.unwrap_or(found.kind);
        self.substituted.extend(places.extract_if(.., |place| sequence[*place].kind != kind));
        let Some(&place) = places.first() else {
            return self.leave(residue, Reason::Substituted, &format!("{} is {}", residue.label(), found.kind.code()));
        };
        let peak = |sites: &[&'static str], shift| {
            let atoms = places.iter().flat_map(|&place| &outputs[place]).filter(|atom| sites.contains(&atom.0));
            let outputs: Vec<_> = atoms.clone().map(|atom| atom.1).collect();
            let complete = sites.iter().all(|site| atoms.clone().any(|atom| atom.0 == *site));
            Peak {
                site: sites[0],
                outputs: if complete { outputs } else { Vec::new() },
                shift,
                fold: 0.0,
                member: None,
            }
        };
        for peaks in grouped(kind, residue.sites(kind, &mut self.left_out), peak) {
            let Some(role) = Role::of_atom(peaks[0].site) else { continue };
            if peaks.iter().all(|peak| !peak.outputs.is_empty()) {
                self.observations.push(Observation { residue: place, origin, role, peaks });
            } else {
                let label = |peak: &Peak| format!("{} {}", residue.label(), peak.site);
                let (reason, role) = (Reason::NotPredicted, Some(role));
                self.left_out.extend(peaks.iter().map(|peak| LeftOut { reason, label: label(peak), role }));
            }
        }
    }
}

/// The peaks of one residue, with those of a geminal pair together.
fn grouped(
    kind: ResidueKind,
    mut shifts: BTreeMap<Named, f64>,
    peak: impl Fn(&[&'static str], f64) -> Peak,
) -> Vec<Vec<Peak>> {
    let mut groups = Vec::new();
    for pair in kind.geminal_pairs() {
        let both = shifts.remove(&Named::Pair(*pair));
        groups.extend(match pair.map(|site| shifts.remove(&Named::Site(site))) {
            // A pseudo-atom beside its two members says nothing more.
            [Some(one), Some(other)] => Some(vec![peak(&pair[..1], one), peak(&pair[1..], other)]),
            // A lone value is either member, or both: it is compared with their mean.
            [one, other] => {
                let member = both.is_none().then_some(usize::from(other.is_some()));
                both.or(one).or(other).map(|shift| vec![Peak { member, ..peak(pair, shift) }])
            }
        });
    }
    groups.extend(kind.sites().filter_map(|site| Some(vec![peak(&[site], *shifts.get(&Named::Site(site))?)])));
    groups
}

fn atoms_of(prediction: &Prediction) -> impl Iterator<Item = (usize, &str)> {
    prediction.rows.iter().map(|row| (row.residue, row.site.atom.as_str()))
}

fn chain_label(list: &ShiftList, chain: &ListedChain, reason: Reason) -> String {
    match reason {
        Reason::LaterList => list.describe(chain.list),
        _ if chain.name.is_empty() => format!("the chain of list {}", chain.list + 1),
        _ => format!("chain {}", chain.name),
    }
}
