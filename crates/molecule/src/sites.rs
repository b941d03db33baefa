//! The sites of each amino acid that give a peak of their own, and the many names that shift lists have for them.

use std::sync::LazyLock;

use smol_str::{SmolStr, format_smolstr};

use crate::ResidueKind::{self, *};

/// What an atom name in a shift list stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Named {
    /// One site.
    Site(&'static str),
    /// Both members of a geminal pair.
    Pair([&'static str; 2]),
}

impl ResidueKind {
    /// The one-letter code, or X for a cap.
    pub fn letter(self) -> char {
        b"ARNDCQEGHILKMFPSTWYVXXX"[self as usize].into()
    }

    /// The amino acid with this one-letter code, three-letter code or force-field name, in any letter case. A modified
    /// residue gives its parent.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.trim_end_matches('.');
        match crate::names::residue(name) {
            crate::names::Named::Standard(kind, _) | crate::names::Named::Modified(kind) => Some(kind),
            _ => Self::amino_acids().find(|kind| name.eq_ignore_ascii_case(kind.letter().encode_utf8(&mut [0; 4]))),
        }
    }

    /// Its H, C and N in any state, by PDB v3 name. Those that share a peak are one, with `%` for their last digit.
    pub fn sites(self) -> impl Iterator<Item = &'static str> + Clone {
        static SITES: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
            let of_kind = |kind: ResidueKind| {
                ["N", "H", "CA", "C"].into_iter().chain(kind.further_sites().split_whitespace()).collect()
            };
            ResidueKind::amino_acids().chain([Ace]).map(of_kind).collect()
        });
        SITES[(self as usize).min(SITES.len() - 1)].iter().copied()
    }

    fn further_sites(self) -> &'static str {
        match self {
            Ala => "HA CB HB%",
            Arg => "HA CB HB2 HB3 CG HG2 HG3 CD HD2 HD3 NE HE CZ NH% HH%",
            Asn => "HA CB HB2 HB3 CG ND2 HD21 HD22",
            Asp => "HA CB HB2 HB3 CG HD2",
            Cys | Ser => "HA CB HB2 HB3 HG",
            Gln => "HA CB HB2 HB3 CG HG2 HG3 CD NE2 HE21 HE22",
            Glu => "HA CB HB2 HB3 CG HG2 HG3 CD HE2",
            Gly => "HA2 HA3",
            His => "HA CB HB2 HB3 CG ND1 HD1 CD2 HD2 CE1 HE1 NE2 HE2",
            Ile => "HA CB HB CG1 HG12 HG13 CG2 HG2% CD1 HD1%",
            Leu => "HA CB HB2 HB3 CG HG CD1 HD1% CD2 HD2%",
            Lys => "HA CB HB2 HB3 CG HG2 HG3 CD HD2 HD3 CE HE2 HE3 NZ HZ%",
            Met => "HA CB HB2 HB3 CG HG2 HG3 CE HE%",
            Phe => "HA CB HB2 HB3 CG CD% HD% CE% HE% CZ HZ",
            Pro => "HA CB HB2 HB3 CG HG2 HG3 CD HD2 HD3",
            Thr => "HA CB HB HG1 CG2 HG2%",
            Trp => "HA CB HB2 HB3 CG CD1 HD1 CD2 NE1 HE1 CE2 CE3 HE3 CZ2 HZ2 CZ3 HZ3 CH2 HH2",
            Tyr => "HA CB HB2 HB3 CG CD% HD% CE% HE% CZ HH",
            Val => "HA CB HB CG1 HG1% CG2 HG2%",
            Ace | Nme | Nh2 => "",
        }
    }

    /// The pairs of sites that only their handedness, or their side of an amide, tells apart.
    pub fn geminal_pairs(self) -> &'static [[&'static str; 2]] {
        const BETA: [&str; 2] = ["HB2", "HB3"];
        const GAMMA: [&str; 2] = ["HG2", "HG3"];
        const DELTA: [&str; 2] = ["HD2", "HD3"];
        match self {
            Gly => &[["HA2", "HA3"]],
            Asp | Cys | Ser | Phe | Tyr | Trp | His => &[BETA],
            Asn => &[BETA, ["HD21", "HD22"]],
            Glu | Met => &[BETA, GAMMA],
            Gln => &[BETA, GAMMA, ["HE21", "HE22"]],
            Arg | Pro => &[BETA, GAMMA, DELTA],
            Lys => &[BETA, GAMMA, DELTA, ["HE2", "HE3"]],
            Ile => &[["HG12", "HG13"]],
            Val => &[["CG1", "CG2"], ["HG1%", "HG2%"]],
            Leu => &[BETA, ["CD1", "CD2"], ["HD1%", "HD2%"]],
            Ala | Thr | Ace | Nme | Nh2 => &[],
        }
    }

    /// The site of an atom with this PDB v3 name.
    pub fn site_of(self, atom: &str) -> Option<&'static str> {
        let shares = |stem: &str| atom.strip_prefix(stem).is_some_and(|rest| rest.bytes().all(|k| b"123".contains(&k)));
        self.sites().find(|site| *site == atom || site.strip_suffix('%').is_some_and(shares))
    }

    /// The PDB v3 names of the atoms of one of its sites.
    pub fn atoms_of(self, site: &str) -> Vec<SmolStr> {
        let Some(stem) = site.strip_suffix('%') else { return vec![site.into()] };
        let endings: &[_] = match self {
            Arg if stem == "HH" => &["11", "12", "21", "22"],
            Arg | Phe | Tyr => &["1", "2"],
            _ => &["1", "2", "3"],
        };
        endings.iter().map(|ending| format_smolstr!("{stem}{ending}")).collect()
    }

    /// The carbon or nitrogen site that carries a proton site.
    pub fn carrier_of(self, proton: &str) -> Option<&'static str> {
        let place = proton.strip_prefix('H')?.trim_end_matches('%');
        // N comes before C, and so carries the H whose place is empty.
        let at =
            |place: &str| self.sites().find(|site| !site.starts_with('H') && site[1..].trim_end_matches('%') == place);
        at(place).or_else(|| at(place.strip_suffix(['1', '2', '3'])?))
    }

    /// What a name means, in the conventions of IUPAC, the BMRB, NEF, CCPN, CYANA, X-PLOR, TALOS, Sparky and the old
    /// PDB.
    ///
    /// A member of a pair with no stereo assignment, such as `HBx`, is given as the first member, and `HBy` the second.
    pub fn resolve(self, name: &str) -> Option<Named> {
        let name = plain(name);
        if let Some(site) = self.site_of(&name) {
            return Some(Named::Site(site));
        }
        let starting = |stem: &str, only_groups: bool| {
            let fits = |site: &&str| stem.len() > 1 && site.starts_with(stem) && (site.ends_with('%') || !only_groups);
            match self.sites().filter(fits).collect::<Vec<_>>()[..] {
                [site] => Some(Named::Site(site)),
                [a, b] => self.geminal_pairs().contains(&[a, b]).then_some(Named::Pair([a, b])),
                _ => None,
            }
        };
        let stem = name.trim_end_matches(['%', '*', '#', '+']);
        if let Some(place) = stem.strip_prefix(['Q', 'M']) {
            let stem = format!("H{}", place.trim_start_matches('Q'));
            let group = self.site_of(&stem).filter(|site| site.ends_with('%')).map(Named::Site);
            return group.or_else(|| starting(&stem, name.starts_with('M'))).or_else(|| starting(&stem, true));
        }
        // X-PLOR numbers a methylene's protons 1 and 2, where IUPAC has 3 and 2.
        let (first, second) = (['X', 'A'], ['Y', 'B', '1']);
        let member = |endings: &[char], member: usize| {
            let group = stem.strip_suffix(endings)?;
            match starting(group, false)
                .or_else(|| self.site_of(group).filter(|site| site.ends_with('%')).map(Named::Site))?
            {
                Named::Pair(pair) => Some(Named::Site(pair[member])),
                site => (!stem.ends_with('1')).then_some(site),
            }
        };
        let exact = self.site_of(stem).map(Named::Site);
        exact.or_else(|| starting(stem, false)).or_else(|| member(&first, 0)).or_else(|| member(&second, 1))
    }
}

/// In Latin capitals, with no isotope, and with an old PDB name's leading digit at the end.
fn plain(name: &str) -> String {
    let latin = |c: char| "αβγδεζη".chars().position(|greek| greek == c).map_or(c, |k| b"ABGDEZH"[k].into());
    let name = name.chars().filter(|c| !matches!(c, ' ' | '_')).map(latin).collect::<String>().to_ascii_uppercase();
    let name = name.strip_prefix("13").or(name.strip_prefix("15")).unwrap_or(&name);
    match (name, name.split_at_checked(1)) {
        ("HN" | "1H" | "1HN" | "H(N)", _) => "H".into(),
        ("CO" | "C'" | "C′" | "C’" | "C=O", _) => "C".into(),
        (_, Some((digit @ ("1" | "2" | "3"), rest))) => format!("{rest}{digit}"),
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_convention_names_the_same_sites() {
        for (kind, site, names) in [
            (Ala, "H", "H HN hn 1H"),
            (Ala, "C", "CO C' 13C'"),
            (Ala, "CA", "Cα ca 13CA"),
            (Ala, "HB%", "HB HB1 HB3 HB* HB# QB MB 2HB Hβ"),
            (Ile, "CD1", "CD CD1"),
            (Ile, "HG2%", "HG2 HG21 QG2 MG 3HG2"),
            (Ile, "HG13", "HG13 HG11 HG1y"),
            (Thr, "HG1", "HG1"),
            (Thr, "HG2%", "HG2 HG2* MG QG2 QG"),
            (Leu, "HD1%", "HD1 HD12 QD1 MD1 HDx% HDa*"),
            (Leu, "CD2", "CD2 CDy CDb"),
            (Ser, "HB3", "HB3 HB1 HBy HBb 1HB"),
            (Gly, "HA3", "HA3 HA1 HAy 1HA"),
            (Asn, "HD21", "HD21 HD2x 1HD2"),
            (Phe, "HD%", "HD1 HD2 HD% QD HDx"),
            (Arg, "HH%", "HH11 HH22 HH1% QH1 HH1x HH2y HHx% HHy%"),
            (Arg, "NH%", "NH1 NH2 NHx NH%"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(kind.resolve(name), Some(Named::Site(site)), "{name}"));
        }
        for (kind, pair, names) in [
            (Ser, ["HB2", "HB3"], "HB HB% QB HB#"),
            (Gly, ["HA2", "HA3"], "HA QA HA*"),
            (Val, ["HG1%", "HG2%"], "QQG HG% HG*"),
            (Leu, ["CD1", "CD2"], "CD CD%"),
            (Gln, ["HE21", "HE22"], "QE2 HE2%"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(kind.resolve(name), Some(Named::Pair(pair)), "{name}"));
        }
    }

    #[test]
    fn a_name_that_is_ambiguous_or_of_another_residue_is_unknown() {
        for (kind, name) in [(Gly, "CB"), (Phe, "QR"), (Ile, "HG%"), (Trp, "HE"), (Ala, "O"), (Ala, "H%%x"), (Ala, "")]
        {
            assert_eq!(kind.resolve(name), None, "{name}");
        }
    }

    #[test]
    fn the_sites_are_those_of_the_templates() {
        for kind in ResidueKind::amino_acids() {
            for atom in kind.heavy_atoms().filter(|atom| atom.name.starts_with(['C', 'N'])) {
                let carried = kind.sites().any(|site| kind.carrier_of(site) == kind.site_of(atom.name));
                assert!(
                    kind.site_of(atom.name).is_some() && (carried || atom.hydrogens == 0),
                    "{kind:?} {}",
                    atom.name
                );
            }
            assert_eq!(ResidueKind::from_name(&kind.letter().to_lowercase().to_string()), Some(kind));
        }
    }
}
