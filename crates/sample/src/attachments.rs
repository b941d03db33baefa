//! How far a bond to a hetero group or to another residue moves the sites of a side chain.
//!
//! Few of these were trained on, so the steps are those of modified peptides: Bienkiewicz and Lumb, J. Biomol. NMR 15,
//! 203 (1999); Theillet and others, J. Biomol. NMR 54, 217 (2012); and Conibear and others, J. Biomol. NMR 73, 587 (2019).

use nmr_molecule::Attachment::{self, *};
use nmr_molecule::Monomer;
use nmr_molecule::ResidueKind::{self, *};

use crate::steps::{Steps, step};

/// The share of a step that it is uncertain by.
const UNCERTAIN: f64 = 0.25;
/// In ppm: how far an attachment with no steps may move a heavy atom, and a proton on it, that is one or two bonds from
/// its atom. With steps, a quarter of that is left.
const UNKNOWN: [[f64; 2]; 2] = [[7.0, 0.5], [3.0, 0.2]];

#[rustfmt::skip]
fn steps(kind: ResidueKind, (attachment, atom): (Attachment, &str)) -> Option<Steps> {
    Some(match (kind, attachment, atom) {
        (His, Metal, "ND1") => &[("ND1", -32.0), ("NE2", 6.0)],
        (His, Metal, _) => &[("NE2", -32.0), ("ND1", 3.0)],
        (_, Metal, _) => &[],
        (Ser, Phosphate, _) => &[("H", 0.3), ("HB", 0.2), ("N", 1.5), ("CA", -0.3), ("CB", 2.2)],
        (Thr, Phosphate, _) => &[("H", 0.4), ("HA", -0.1), ("HB", 0.15), ("HG2", 0.1), ("N", 3.0), ("CA", 0.8), ("CB", 3.0)],
        (Tyr, Phosphate, _) => &[("HD", 0.04), ("HE", 0.3), ("CG", 2.5), ("CD", -0.4), ("CE", 5.0), ("CZ", -1.8)],
        (Lys, Acyl, _) => &[("HD", -0.17), ("HE", 0.15), ("CG", 0.3), ("CD", 1.5), ("CE", -0.2)],
        (Lys, Methyl(1), _) => &[("HE", 0.03), ("CD", -1.4), ("CE", 9.3)],
        (Lys, Methyl(2), _) => &[("HD", 0.05), ("HE", 0.12), ("CD", -2.8), ("CE", 18.1)],
        (Lys, Methyl(3), _) => &[("HD", 0.12), ("HE", 0.3), ("CD", -4.4), ("CE", 26.8)],
        (Arg, Methyl(_), "NH1" | "NH2") => &[],
        (Asn, Glycan, _) => &[("CB", 0.3), ("CG", -1.7)],
        (Ser | Thr, Glycan, _) => &[("HB", 0.1), ("CA", -1.7), ("CB", 7.0)],
        (Cys, Alkyl | Methyl(_), _) => &[("CA", -2.5), ("CB", 7.5)],
        (Pro, Other, "CG") => &[("HB", 0.1), ("HD", 0.15), ("CA", -1.3), ("CB", 7.8), ("CD", 7.5)],
        _ => return None,
    })
}

/// What a residue's attachment adds to the shift of one of its sites, in ppm, and the variance of that.
pub(crate) fn of_attachment(&Monomer { kind, attachment, .. }: &Monomer, site: &str) -> [f64; 2] {
    let Some(attachment @ (_, atom)) = attachment else { return [0.0; 2] };
    let (steps, carrier) = (steps(kind, attachment), kind.carrier_of(site));
    let is_own = |own: &(&str, usize, usize)| kind.site_of(own.0) == Some(carrier.unwrap_or(site));
    let bonds = kind.bonds_from(atom).into_iter().find(is_own).and_then(|own| own.1.checked_sub(1));
    let unknown = bonds.and_then(|bonds| UNKNOWN.get(bonds)).map_or(0.0, |own| own[usize::from(carrier.is_some())]);
    match steps.map(|steps| step(steps, site)) {
        Some(step) => [step, UNCERTAIN.powi(2) * (step.powi(2) + unknown.powi(2))],
        None => [0.0, unknown.powi(2)],
    }
}
