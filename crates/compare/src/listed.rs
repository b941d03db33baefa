//! A list's shifts, gathered by chain and residue, and then by site.

use std::collections::BTreeMap;

use nmr_formats::{ListedShift, ShiftList};
use nmr_molecule::{Named, ResidueId, ResidueKind};
use nmr_shift::Role;

use crate::align::{Letter, Sequence};
use crate::{Error, LeftOut, Reason};

/// In ppm: how far two readings of one proton, or of one C or N, may lie apart.
const SCATTER: [f64; 2] = [0.1, 0.8];

pub(crate) struct ListedChain<'a> {
    pub list: usize,
    pub name: &'a str,
    /// By number.
    pub residues: Vec<ListedResidue<'a>>,
}

pub(crate) struct ListedResidue<'a> {
    /// Unknown if it has no name, or not an amino acid's.
    pub kind: Option<ResidueKind>,
    /// A row with its name, if any has one.
    pub named: &'a ListedShift,
    pub shifts: Vec<&'a ListedShift>,
}

pub(crate) fn chains(list: &ShiftList) -> Result<Vec<ListedChain<'_>>, Error> {
    let mut chains: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for shift in &list.shifts {
        chains.entry((shift.list, shift.chain.as_str())).or_default().entry(shift.number).or_default().push(shift);
    }
    let chain = |((number, name), residues): ((usize, _), BTreeMap<_, _>)| {
        let residues = residues.into_values().map(|shifts| ListedResidue::new(list, shifts));
        Ok(ListedChain { list: number, name, residues: residues.collect::<Result<_, _>>()? })
    };
    chains.into_iter().map(chain).collect()
}

impl ListedChain<'_> {
    pub(crate) fn sequence(&self) -> Sequence {
        let letter =
            |residue: &ListedResidue| Letter { number: residue.named.number, kind: residue.kind, bonded: false };
        Sequence::new(self.residues.iter().map(letter).collect())
    }
}

impl<'a> ListedResidue<'a> {
    fn new(list: &ShiftList, shifts: Vec<&'a ListedShift>) -> Result<Self, Error> {
        let mut named = shifts.iter().copied().filter(|shift| !shift.residue_name.is_empty());
        let first = named.next().unwrap_or(shifts[0]);
        let kind = ResidueKind::from_name(&first.residue_name);
        match named.find(|shift| ResidueKind::from_name(&shift.residue_name) != kind) {
            None => Ok(Self { kind, named: first, shifts }),
            Some(other) => Err(Error::TwoNames {
                list: list.name.clone(),
                line: other.line,
                number: place(other).to_string().into(),
                name: other.residue_name.as_str().into(),
                earlier: first.residue_name.as_str().into(),
                earlier_line: first.line,
            }),
        }
    }

    /// As the list has it.
    pub(crate) fn label(&self) -> String {
        format!("{} {}", place(self.named), self.kind.map_or(&*self.named.residue_name, |kind| kind.code()))
            .trim_end()
            .into()
    }

    /// One value for each site, or pair of sites, of a residue of this kind.
    pub(crate) fn sites(&self, kind: ResidueKind, left_out: &mut Vec<LeftOut>) -> BTreeMap<Named, f64> {
        let mut leave = |reason, atom: &str| {
            left_out.push(LeftOut { reason, label: format!("{} {atom}", self.label()), role: None })
        };
        let mut readings: BTreeMap<_, Vec<&ListedShift>> = BTreeMap::new();
        for &shift in &self.shifts {
            match kind.resolve(&shift.atom) {
                Some(named) if shift.value != 0.0 || role(named) == Some(Role::OtherHydrogen) => {
                    readings.entry(named).or_default().push(shift)
                }
                Some(_) => leave(Reason::Zero, &shift.atom),
                None => leave(Reason::UnknownAtom, &shift.atom),
            }
        }
        let mut sites = BTreeMap::new();
        for (named, mut shifts) in readings {
            shifts.sort_by(|a, b| a.value.total_cmp(&b.value));
            let (low, high) = (shifts[0], shifts[shifts.len() - 1]);
            let is_close = |a: &ListedShift, b: &ListedShift| {
                (a.value - b.value).abs() <= SCATTER[usize::from(!first(named).starts_with('H'))]
            };
            // The two sides of a ring that flips slowly differ, and the prediction is their mean.
            let are_sides = first(named).ends_with('%') && !kind.symmetric_pairs().is_empty() && low.atom != high.atom;
            match named {
                _ if is_close(low, high) && (shifts.len() != 2 || matches!(named, Named::Site(_))) || are_sides => {
                    sites.insert(named, shifts.iter().map(|shift| shift.value).sum::<f64>() / shifts.len() as f64);
                }
                // Both protons of a methylene, each under the name of the two.
                Named::Pair(pair) if shifts.len() == 2 => {
                    sites.extend([(Named::Site(pair[0]), low.value), (Named::Site(pair[1]), high.value)])
                }
                _ => shifts.iter().for_each(|shift| leave(Reason::Conflicting, &shift.atom)),
            }
        }
        sites
    }
}

pub(crate) fn place(shift: &ListedShift) -> ResidueId {
    ResidueId { chain: shift.chain.clone(), number: shift.number.0, insertion: shift.number.1, ..ResidueId::default() }
}

fn first(named: Named) -> &'static str {
    let (Named::Site(site) | Named::Pair([site, _])) = named;
    site
}

pub(crate) fn role(named: Named) -> Option<Role> {
    Role::of_atom(first(named))
}
