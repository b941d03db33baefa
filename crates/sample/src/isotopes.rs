//! How far deuterons on carbon move the nuclei around them.

use std::collections::HashMap;
use std::sync::LazyLock;

use nmr_molecule::{Monomer, ResidueKind};

/// In ppm, for each deuteron one, two and three bonds from a carbon (Venters, Farmer, Fierke and Spicer, J. Mol. Biol.
/// 264, 1101, 1996). A carbonyl carbon hardly moves.
const CARBON: [f64; 3] = [-0.29, -0.13, -0.07];
const NITROGEN: [f64; 3] = [0.0, -0.07, -0.04];
/// For a deuteron on a proton's own carrier, and on one beside that.
const PROTON: [f64; 2] = [-0.02, -0.005];

/// Each site's step from the deuterons of its own residue.
static WITHIN: LazyLock<HashMap<(ResidueKind, &str), f64>> = LazyLock::new(|| {
    let sites = ResidueKind::amino_acids().flat_map(|kind| kind.sites().map(move |site| (kind, site)));
    sites.map(|(kind, site)| ((kind, site), within(kind, site))).collect()
});

fn within(kind: ResidueKind, site: &str) -> f64 {
    let carrier = kind.carrier_of(site);
    let atoms = kind.bonds_from(carrier.unwrap_or(site));
    let is_carbonyl = atoms.iter().any(|&(name, bonds, _)| bonds == 1 && name.starts_with('O')) && atoms[0].2 == 0;
    let steps: &[f64] = match &site[..1] {
        "H" => &PROTON,
        "N" => &NITROGEN,
        _ if is_carbonyl => &[],
        _ => &CARBON,
    };
    let step = |&(_, bonds, hydrogens): &(&str, usize, usize)| {
        let deuterons = hydrogens.saturating_sub(usize::from(bonds == 0 && carrier.is_some()));
        Some(steps.get(bonds)? * deuterons as f64)
    };
    atoms.iter().filter(|atom| atom.0.starts_with('C')).filter_map(step).sum()
}

/// How far a site moves, in ppm, when every other hydrogen on a carbon is a deuteron.
pub fn of_deuteration(sequence: &[Monomer], residue: usize, site: &str) -> f64 {
    let before = sequence[residue].neighbours()[0].filter(|_| site == "N");
    let alphas = before.map_or(0.0, |before| if sequence[before].kind == ResidueKind::Gly { 2.0 } else { 1.0 });
    WITHIN.get(&(sequence[residue].kind, site)).unwrap_or(&0.0) + alphas * NITROGEN[2]
}
