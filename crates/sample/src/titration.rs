//! How much of each group has left its standard state, by Henderson and Hasselbalch.

use nmr_molecule::{Attachment, End, Monomer, Ph, ResidueKind, State};

use crate::steps::{self, AMINE, CARBOXYL, Titration, USUAL_DELTA};

/// What is known of a share of the molecules.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Share {
    pub mean: f64,
    pub variance: f64,
}

impl Share {
    pub fn exactly(mean: f64) -> Self {
        Self { mean, variance: 0.0 }
    }
}

/// A group of a residue that can gain or lose a proton.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Group {
    SideChain,
    Amine,
    Carboxyl,
}

/// How a structure moves a group's pKa, and the standard deviation of the result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Perturbation {
    pub shift: f64,
    pub sigma: f64,
}

impl Default for Perturbation {
    /// That in a disordered chain.
    fn default() -> Self {
        Self { shift: 0.0, sigma: 0.2 }
    }
}

impl Group {
    pub const ALL: [Self; 3] = [Self::SideChain, Self::Amine, Self::Carboxyl];

    /// Its titration, if the residue has this group free. A chain that stops with no OXT may have a carboxyl group.
    pub fn of(self, residue: &Monomer) -> Option<&'static Titration> {
        let is_linked = |atom: &str| residue.cross_links.iter().any(|link| link.atom == atom);
        match (self, residue.ends) {
            _ if residue.kind.is_cap() => None,
            (Self::SideChain, _) => {
                let is_free = residue.attachment.is_none() && !residue.is_oxidised();
                steps::side_chain(residue.kind).filter(|_| is_free && !is_linked("CG") && !is_linked("CD"))
            }
            (Self::Amine, [End::Terminus { .. }, _]) if !is_linked("N") => Some(&AMINE),
            (Self::Carboxyl, [_, End::Terminus { .. } | End::Open]) if !is_linked("C") => Some(&CARBOXYL),
            _ => None,
        }
    }

    /// The share that is not in its standard state.
    pub fn changed(self, residue: &Monomer, ph: Ph, Perturbation { shift, sigma }: Perturbation) -> Share {
        let Some(titration) = self.of(residue) else { return Share::default() };
        let at = |pka: f64| {
            let protonated = (1.0 + 10f64.powf(ph.value() - pka)).recip();
            if titration.is_protonated { 1.0 - protonated } else { protonated }
        };
        let stated = match (self, residue.ends) {
            (Self::SideChain, _) => residue.stated.map(|own| matches!(own, State::Protonated | State::Deprotonated)),
            // An end that is not in the majority state of its pH is so because the file says it.
            (Self::Amine, [End::Terminus { charged }, _]) | (Self::Carboxyl, [_, End::Terminus { charged }]) => {
                Some(!charged).filter(|&changed| changed != (at(titration.pka) > 0.5))
            }
            _ => None,
        };
        if let Some(changed) = ph.unless_given(stated) {
            return Share::exactly(changed.into());
        }
        // Three points give the moments over a normal pKa.
        let [low, middle, high] = [-1.732, 0.0, 1.732].map(|sigmas| at(titration.pka + shift + sigmas * sigma));
        let mean = (low + 4.0 * middle + high) / 6.0;
        let variance = (low * low + 4.0 * middle * middle + high * high) / 6.0 - mean * mean;
        Share { mean, variance: variance.max(0.0) }
    }
}

/// The share of a histidine that has its one proton on ND1, less that which the titration's steps hold already.
///
/// `evidence` is the logarithm of the factor by which its hydrogen bonds favour that tautomer, if it has a structure.
pub(crate) fn excess_delta(residue: &Monomer, protonated: f64, evidence: Option<f64>) -> Share {
    let known = match (residue.kind, residue.attachment, residue.stated) {
        // A metal takes the bare nitrogen, and any other group takes the proton's place.
        (ResidueKind::His, Some((attachment, atom)), _) => Some((atom == "NE2") == (attachment == Attachment::Metal)),
        (ResidueKind::His, _, Some(state @ (State::Standard | State::DeltaTautomer))) => {
            Some(state == State::DeltaTautomer)
        }
        (ResidueKind::His, ..) => None,
        _ => return Share::default(),
    };
    let odds = USUAL_DELTA / (1.0 - USUAL_DELTA) * evidence.unwrap_or_default().exp();
    let delta = known.map_or(odds / (1.0 + odds), f64::from);
    // A folded protein tends to hold one tautomer, so a mixture there is partly ignorance.
    let variance = if evidence.is_some() { 0.6 } else { 0.02 } * delta * (1.0 - delta);
    let neutral = 1.0 - protonated;
    Share { mean: neutral * (delta - USUAL_DELTA), variance: neutral * neutral * variance }
}
