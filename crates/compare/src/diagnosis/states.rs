//! Residues whose shifts show another state than the structure's: cysteine, histidine and proline.

use nmr_molecule::{Monomer, ResidueKind, State};

use crate::{Finding, Residual};

/// In ppm: a cysteine's CB is reduced below the first and oxidised above the second, with a margin around the overlap
/// that Sharma and Rajarathnam found (J. Biomol. NMR 18, 165, 2000).
const CYSTEINE_CB: [f64; 2] = [32.0, 36.0];

/// In ppm: a proline's CB less its CG is under the first after a trans bond and over the second after a cis one. The means
/// are 4.5 and 9.6 (Schubert, Labudde, Oschkinat and Schmieder, J. Biomol. NMR 24, 149, 2002).
const PROLINE: [f64; 2] = [6.5, 7.25];
/// In ppm: a histidine's CD2 is under the first with the proton on NE2, and over the second with it on ND1 alone
/// (Sudmeier and others, J. Am. Chem. Soc. 125, 8430, 2003).
const HISTIDINE_CD2: [f64; 2] = [121.0, 122.5];
/// In ppm: a ring nitrogen has a proton under the first, and has none over the second.
const RING_NITROGEN: [f64; 2] = [195.0, 225.0];

/// One residue's residuals, which are less their roles' offsets.
struct Sites<'a>(&'a [Residual]);

impl Sites<'_> {
    fn get(&self, site: &str) -> Option<&Residual> {
        self.0.iter().find(|own| own.site == site && own.set_aside.is_none())
    }

    fn shift(&self, site: &str) -> Option<f64> {
        self.get(site).map(|own| own.measured - own.explained)
    }

    /// The error in ppm, or 0 for a site that has none.
    fn error(&self, site: &str) -> f64 {
        self.get(site).map_or(0.0, Residual::unexplained)
    }
}

/// `residuals` are those of one residue, with their roles' offsets counted as explained.
pub(crate) fn of_residue(residue: &Monomer, residuals: &[Residual]) -> Option<Finding> {
    match residue.kind {
        // A thioether or a metal moves CB as a disulfide does.
        ResidueKind::Cys if residue.attachment.is_none() => cysteine(residue, &Sites(residuals)),
        ResidueKind::Pro if residue.attachment.is_none() => proline(residue, &Sites(residuals)),
        ResidueKind::His => {
            histidine(&Sites(residuals)).map(|state| Finding::Histidine { residue: residue.id.clone(), state })
        }
        _ => None,
    }
}

fn cysteine(residue: &Monomer, sites: &Sites) -> Option<Finding> {
    let (shift, disulfide) = (sites.shift("CB")?, residue.is_oxidised());
    let disagrees = if disulfide { shift < CYSTEINE_CB[0] } else { shift > CYSTEINE_CB[1] };
    disagrees.then(|| Finding::Redox { residue: residue.id.clone(), disulfide, shift })
}

fn proline(residue: &Monomer, sites: &Sites) -> Option<Finding> {
    // The two carbons share their referencing, which their roles' offsets only estimate.
    let (beta, gamma) = (sites.get("CB")?, sites.get("CG")?);
    let difference = beta.measured - gamma.measured;
    let is_cis = (PROLINE[1]..13.0).contains(&difference) && sites.error("CB") - sites.error("CG") > 2.0;
    let disagrees = if residue.cis { (1.0..PROLINE[0]).contains(&difference) } else { is_cis };
    disagrees.then(|| Finding::Proline { residue: residue.id.clone(), cis: !residue.cis })
}

/// The state that the shifts show, where the prediction is far from it.
fn histidine(sites: &Sites) -> Option<State> {
    let is_bare = |site| {
        sites.shift(site).filter(|shift| (150.0..270.0).contains(shift)).and_then(|shift| {
            (!(RING_NITROGEN[0]..RING_NITROGEN[1]).contains(&shift)).then_some(shift > RING_NITROGEN[0])
        })
    };
    let by_nitrogens = match ["ND1", "NE2"].map(is_bare) {
        [Some(false), Some(false)] => Some(State::Protonated),
        [Some(true), Some(false)] => Some(State::Standard),
        [Some(false), Some(true)] => Some(State::DeltaTautomer),
        _ => None,
    };
    if by_nitrogens.is_some() {
        return by_nitrogens.filter(|_| sites.error("ND1").abs().max(sites.error("NE2").abs()) > 35.0);
    }
    let [delta, carbon, proton] = ["CD2", "CE1", "HE1"].map(|site| sites.shift(site));
    // A charge moves HE1 up by 0.9 ppm and CE1 down by 2.6, where a ring current would move both alike.
    let charge = carbon.and(proton).map(|_| [sites.error("HE1") / 0.9, -sites.error("CE1") / 2.6]);
    let moves =
        |sign: f64| charge.is_some_and(|own| own.iter().all(|own| sign * own > 0.3) && sign * (own[0] + own[1]) > 1.2);
    match delta {
        Some(shift) if (HISTIDINE_CD2[1]..131.0).contains(&shift) => {
            (sites.error("CD2") > 2.5).then_some(State::DeltaTautomer)
        }
        _ if moves(1.0) && proton > Some(8.1) => Some(State::Protonated),
        Some(shift) if shift < HISTIDINE_CD2[0] && (sites.error("CD2") < -5.0 || moves(-1.0)) => Some(State::Standard),
        _ => None,
    }
}
