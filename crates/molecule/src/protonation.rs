//! Decides protonation and tautomers, from the pH, the file's hydrogens and the residues' names.

use std::collections::HashMap;
use std::ops::Range;

use crate::ResidueKind::{self, *};
use crate::found::{Found, is_backbone};
use crate::{End, Frame, Listing, Ph, Residue, State};

/// Model pKa values of the termini.
pub(crate) const AMINE_PKA: f64 = 8.0;
pub(crate) const CARBOXYL_PKA: f64 = 3.3;
/// In Å: the lengths that any program gives to a bond to hydrogen.
const BOND: Range<f64> = 0.75..1.4;
/// In Å. Nearer particles are Drude charges, and farther ones belong to an atom that the residue lacks.
pub(crate) const STRETCHED_BOND: Range<f64> = 0.5..1.7;

/// The hydrogens of a file, reduced to the heavy atoms that carry them.
pub(crate) struct Protons {
    /// For each residue, the carrier of each of its hydrogens.
    carriers: Vec<Vec<&'static str>>,
    /// Whether side-chain N–H are listed, so that an acid with no hydrogen is known to be charged.
    lists_polar: bool,
    /// Whether hydroxyl hydrogens are listed. Crystal structures with riding hydrogens often leave them out.
    lists_hydroxyl: bool,
}

impl Protons {
    pub(crate) fn new(residues: &[Found], listing: &Listing, frame: &Frame) -> Self {
        let mut partners: HashMap<usize, Vec<usize>> =
            residues.iter().flat_map(|residue| &residue.hydrogens).map(|&hydrogen| (hydrogen, Vec::new())).collect();
        for [a, b] in listing.bonds.iter().flatten().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            partners.entry(a as usize).and_modify(|partners| partners.push(b as usize));
        }
        let carrier = |residue: &Found, hydrogen: usize| {
            if listing.bonds.is_some() {
                return residue.heavy.iter().find(|atom| partners[&hydrogen].contains(&atom.1)).map(|atom| atom.0);
            }
            let distances = residue.heavy.iter().map(|&(name, atom)| (frame.distance(atom, hydrogen), name));
            let (length, nearest) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
            // The name counts only where the position is no bond's.
            let named = || named_carrier(residue, &listing.atoms[hydrogen].name).filter(|_| !BOND.contains(&length));
            named().or(STRETCHED_BOND.contains(&length).then_some(nearest))
        };
        let of_residue = |residue: &Found| residue.hydrogens.iter().filter_map(|&h| carrier(residue, h)).collect();
        let carriers: Vec<Vec<_>> = residues.iter().map(of_residue).collect();
        let any = |test: fn(&str) -> bool| carriers.iter().flatten().any(|name| test(name));
        let lists_polar = any(|name| name != "N" && name != "CA");
        let lists_hydroxyl = any(|name| matches!(name, "OG" | "OG1" | "OH" | "SG"));
        Self { carriers, lists_polar, lists_hydroxyl }
    }

    /// How many hydrogens the file puts on these atoms of a residue.
    pub(crate) fn on(&self, residue: usize, atoms: &[&str]) -> usize {
        self.carriers[residue].iter().filter(|name| atoms.contains(name)).count()
    }

    pub(crate) fn side_chain(&self, index: usize, residue: &Found, ph: Ph) -> State {
        let stated = self.stated(index, residue);
        let is_linked = residue.linked.iter().any(|name| !is_backbone(name));
        match (residue.kind, stated, at_ph(residue.kind, ph.value())) {
            // An amide or an ester has no charge.
            (Lys, ..) if is_linked => State::Deprotonated,
            (Asp | Glu, ..) if is_linked => State::Protonated,
            // A modification takes the place of the proton that would say otherwise.
            _ if is_linked || !residue.extra.is_empty() => State::Standard,
            (_, Some(state @ State::Disulfide), _) | (_, Some(state @ State::DeltaTautomer), State::Standard) => state,
            (_, _, majority) => ph.unless_given(stated).unwrap_or(majority),
        }
    }

    /// The state that the file gives a side chain, by its hydrogens or else by its name.
    pub(crate) fn stated(&self, index: usize, residue: &Found) -> Option<State> {
        self.by_hydrogens(index, residue).or(residue.named_state)
    }

    fn by_hydrogens(&self, index: usize, residue: &Found) -> Option<State> {
        // The absence of a proton means something only on an atom that is there, in a residue with hydrogens.
        let bare = |atom: &str| !self.carriers[index].is_empty() && residue.atom(atom).is_some();
        let acid = |oxygens: [&str; 2]| match self.on(index, &oxygens) {
            0 => (self.lists_polar && bare(oxygens[0]) && residue.named_state.is_none()).then_some(State::Standard),
            _ => Some(State::Protonated),
        };
        let hydroxyl = |atom: &str| match self.on(index, &[atom]) {
            0 => (self.lists_hydroxyl && bare(atom) && residue.named_state.is_none()).then_some(State::Deprotonated),
            _ => Some(State::Standard),
        };
        match residue.kind {
            Asp => acid(["OD1", "OD2"]),
            Glu => acid(["OE1", "OE2"]),
            Cys => hydroxyl("SG"),
            Tyr => hydroxyl("OH"),
            Lys => match self.on(index, &["NZ"]) {
                2 => Some(State::Deprotonated),
                3 => Some(State::Standard),
                _ => None,
            },
            Arg => (self.on(index, &["NE", "NH1", "NH2"]) == 5).then_some(State::Standard),
            His => match (self.on(index, &["ND1"]), self.on(index, &["NE2"])) {
                (0, 0) => None,
                (0, _) => Some(State::Standard),
                (_, 0) => Some(State::DeltaTautomer),
                _ => Some(State::Protonated),
            },
            _ => None,
        }
    }

    /// Whether a free N terminus is an ammonium.
    pub(crate) fn amine_is_charged(&self, index: usize, residue: &Found, ph: Ph) -> bool {
        let protons = self.on(index, &["N"]) + usize::from(residue.kind == Pro);
        let stated = matches!(protons, 2 | 3).then_some(protons == 3);
        !residue.linked.contains(&"N") && ph.unless_given(stated).unwrap_or(ph.value() <= AMINE_PKA)
    }

    /// Whether a free C terminus is a carboxylate.
    pub(crate) fn carboxyl_is_charged(&self, index: usize, ph: Ph) -> bool {
        let bare = self.on(index, &["O", "OXT"]) == 0;
        let stated = (!bare || (self.lists_polar && !self.carriers[index].is_empty())).then_some(bare);
        ph.unless_given(stated).unwrap_or(ph.value() >= CARBOXYL_PKA)
    }
}

/// The heavy atom that a hydrogen's name points to: `HZ2` and `2HZ` point to NZ.
fn named_carrier(residue: &Found, name: &str) -> Option<&'static str> {
    let place = name.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('H')?;
    let at = |place: &str| residue.heavy.iter().map(|atom| atom.0).find(|name| name.len() > 1 && name[1..] == *place);
    match place {
        "" | "N" | "1" | "2" | "3" | "T1" | "T2" | "T3" => Some("N"),
        _ => at(place).or_else(|| at(place.strip_suffix(['1', '2', '3'])?)),
    }
}

/// The majority state, by model pKa values.
pub(crate) fn at_ph(kind: ResidueKind, ph: f64) -> State {
    match kind {
        Asp if ph < 3.9 => State::Protonated,
        Glu if ph < 4.3 => State::Protonated,
        His if ph < 6.4 => State::Protonated,
        Cys if ph > 8.6 => State::Deprotonated,
        Tyr if ph > 9.8 => State::Deprotonated,
        Lys if ph > 10.4 => State::Deprotonated,
        Arg if ph > 13.8 => State::Deprotonated,
        _ => State::Standard,
    }
}

/// A residue's state and ends in the sample. A metal takes the place of a proton, and a whole chain ends in a carboxyl
/// group even where the file lacks its OXT.
pub(crate) fn in_sample(residue: &Residue, found: &Found, ph: Ph) -> (State, [End; 2]) {
    let state = match (residue.kind, &found.coordinated[..]) {
        (Cys | Tyr, [_, ..]) if residue.state != State::Disulfide => State::Deprotonated,
        (His, ["NE2", ..]) => State::DeltaTautomer,
        (His | Asp | Glu, [_, ..]) => State::Standard,
        _ => residue.state,
    };
    let after = if found.is_last { End::Terminus { charged: ph.value() >= CARBOXYL_PKA } } else { residue.after };
    (state, [residue.before, after])
}

/// Puts each group that can titrate into its standard state.
pub(crate) fn standardise(residue: &mut Residue, found: &Found) {
    if residue.state != State::Disulfide && found.linked.iter().all(|name| is_backbone(name)) {
        residue.state = State::Standard;
    }
    for (end, name) in [(&mut residue.before, "N"), (&mut residue.after, "C")] {
        if let End::Terminus { charged } = end {
            *charged = !found.linked.contains(&name);
        }
    }
}
