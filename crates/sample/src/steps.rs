//! How far each site moves when a group changes its state.
//!
//! The titrations are those of Platzer, Okon and McIntosh, J. Biomol. NMR 60, 109 (2014).

use nmr_molecule::ResidueKind::{self, *};

/// Steps in ppm. A name such as `HB` stands for all of that carbon's protons.
pub(crate) type Steps = &'static [(&'static str, f64)];

pub(crate) fn step(steps: Steps, site: &str) -> f64 {
    let is_own = |name: &str| {
        site.strip_prefix(name).is_some_and(|rest| rest.is_empty() || (name.len() > 1 && "%23".contains(rest)))
    };
    steps.iter().find(|own| is_own(own.0)).map_or(0.0, |own| own.1)
}

/// A group's pKa in a disordered chain, and its steps as it loses its proton.
pub(crate) struct Titration {
    pub pka: f64,
    /// Whether its charged form is the protonated one.
    pub is_base: bool,
    /// Whether its standard state is the protonated one.
    pub is_protonated: bool,
    /// The atoms that carry its charge.
    pub atoms: &'static [&'static str],
    /// Those of the residue before, of its own, and of the residue after.
    pub steps: [Steps; 3],
}

#[rustfmt::skip]
pub(crate) fn side_chain(kind: ResidueKind) -> Option<&'static Titration> {
    Some(match kind {
        Asp => &Titration { pka: 3.86, is_base: false, is_protonated: false, atoms: &["OD1", "OD2"], steps: [
            &[("H", 0.02), ("HA", 0.01), ("C", -0.2), ("N", 0.3)],
            &[("H", -0.17), ("HA", -0.17), ("HB", -0.23), ("CA", 1.4), ("CB", 3.1), ("CG", 3.2), ("C", 1.1), ("N", 1.5)],
            &[("H", -0.03), ("HA", -0.01), ("CA", 0.1), ("C", 0.4), ("N", 0.1)],
        ] },
        Glu => &Titration { pka: 4.34, is_base: false, is_protonated: false, atoms: &["OE1", "OE2"], steps: [
            &[("HA", 0.01), ("C", 0.1), ("N", 0.2)],
            &[("H", 0.12), ("HA", -0.1), ("HB", -0.06), ("HG", -0.22), ("CA", 0.9), ("CB", 1.5), ("CG", 3.4), ("CD", 4.1),
                ("C", 0.5), ("N", 1.0)],
            &[("H", 0.02), ("C", 0.1), ("N", 0.1)],
        ] },
        His => &Titration { pka: 6.45, is_base: true, is_protonated: false, atoms: &["ND1", "NE2"], steps: [
            &[("H", -0.01), ("HA", -0.01), ("CA", -0.1), ("N", 0.3)],
            &[("H", -0.2), ("HA", -0.16), ("HB", -0.17), ("HD2", -0.33), ("HE1", -0.92), ("CA", 1.6), ("CB", 2.4), ("CG", 4.3),
                ("CD2", -0.3), ("CE1", 2.6), ("C", 1.4), ("N", 1.8), ("ND1", 55.5), ("NE2", 8.0)],
            &[("HA", -0.06), ("CA", 0.1), ("C", 0.6), ("N", 0.5)],
        ] },
        Cys => &Titration { pka: 8.49, is_base: false, is_protonated: true, atoms: &["SG"], steps: [
            &[("HA", -0.01), ("C", -0.4), ("N", 0.4)],
            &[("HA", -0.28), ("HB", -0.09), ("CA", 2.1), ("CB", 1.7), ("C", 1.9), ("N", 3.5)],
            &[("HA", -0.01), ("CA", 0.1), ("C", 0.5), ("N", 0.6)],
        ] },
        Tyr => &Titration { pka: 9.76, is_base: false, is_protonated: true, atoms: &["OH"], steps: [
            &[],
            &[("HA", -0.06), ("HB", -0.08), ("HD", -0.17), ("HE", -0.28), ("CA", 0.2), ("CB", 0.1), ("CG", -6.7), ("CD", -0.1),
                ("CE", 3.3), ("CZ", 10.4), ("C", 0.4), ("N", 0.6)],
            &[],
        ] },
        Lys => &Titration { pka: 10.34, is_base: true, is_protonated: true, atoms: &["NZ"], steps: [
            &[],
            &[("HA", -0.04), ("HB", -0.04), ("HG", -0.08), ("HD", -0.24), ("HE", -0.4), ("CA", 0.5), ("CB", 0.4), ("CG", 0.3),
                ("CD", 5.0), ("CE", 1.0), ("C", 0.5), ("N", 0.7), ("NZ", -7.5)],
            &[],
        ] },
        _ => return None,
    })
}

#[rustfmt::skip]
pub(crate) const AMINE: Titration = Titration { pka: 8.0, is_base: true, is_protonated: true, atoms: &["N"], steps: [
    &[], &[("HA", -0.59), ("HB", -0.27), ("CA", 0.7), ("CB", 3.6), ("C", 8.5)], &[],
] };
#[rustfmt::skip]
pub(crate) const CARBOXYL: Titration = Titration { pka: 3.3, is_base: false, is_protonated: false, atoms: &["C"], steps: [
    &[("C", -0.6)], &[("H", -0.41), ("HA", -0.21), ("CA", 2.3), ("CB", 1.3), ("C", 3.4), ("N", 5.2)], &[],
] };

/// From a residue inside a chain to one that ends it in a carboxylate: medians over the ends of BMRB entries.
pub(crate) const CHAIN_END: [Steps; 3] =
    [&[("C", -0.9)], &[("H", -0.37), ("HA", -0.16), ("CA", 1.25), ("CB", 0.9), ("C", 4.7), ("N", 5.4)], &[]];

/// The share of neutral histidine that has its proton on ND1, in a disordered chain.
pub(crate) const USUAL_DELTA: f64 = 0.2;
/// From the tautomer with its proton on NE2 to the other. A bare nitrogen lies near 248 ppm, and the other near 167.
pub(crate) const TAUTOMER: Steps = &[("ND1", -76.6), ("NE2", 83.6), ("CG", -8.0), ("CD2", 7.0), ("CB", -2.0)];

/// In ppm/K, for an N–H with a hydrogen bond inside the protein and for one in water. Baxter and Williamson, J. Biomol.
/// NMR 9, 359 (1997), put the line between them at −4.5 ppb/K.
pub(crate) fn temperature_slopes(kind: ResidueKind, site: &str) -> Option<[f64; 2]> {
    match (kind, site) {
        (_, "H") => Some([-0.0027, -0.0062]),
        (_, "N") => Some([0.0, -0.012]),
        (Asn, "HD21" | "HD22") | (Gln, "HE21" | "HE22") => Some([-0.0045; 2]),
        (Trp, "HE1") | (Arg, "HE") => Some([-0.003; 2]),
        _ => None,
    }
}
