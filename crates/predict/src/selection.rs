//! A choice of atoms by name, and of residues by number and type.

use std::str::FromStr;

use nmr_molecule::ResidueId;
use nmr_molecule::ResidueKind::{self, *};

const BACKBONE: [&str; 8] = ["H", "HA", "HA2", "HA3", "N", "CA", "CB", "C"];

/// The atoms that get rows, as in `backbone`, `H,N` or `CA,HB*`. The default is every atom.
///
/// Names are PDB v3, in any letter case. A final `*` or `%` stands for any ending, `HN` for `H`, and `HA` for
/// glycine's two as well. `backbone` is H, HA, N, CA, CB and C. `methyl` is every methyl group, `ilv` those of Leu and Val
/// and δ1 of Ile, and `aromatic` the atoms of the rings with their protons.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AtomSelection(Vec<String>);

impl AtomSelection {
    /// Whether an atom of this name is chosen in a residue of this kind.
    pub fn contains(&self, kind: ResidueKind, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|pattern| matches(pattern, kind, name))
    }

    /// The patterns that choose none of `atoms`.
    pub(crate) fn unused<'a>(&self, atoms: impl Iterator<Item = (ResidueKind, &'a str)> + Clone) -> Vec<String> {
        self.0.iter().filter(|pattern| !atoms.clone().any(|own| matches(pattern, own.0, own.1))).cloned().collect()
    }
}

fn matches(pattern: &str, kind: ResidueKind, name: &str) -> bool {
    let carbon = || kind.site_of(name).map(|site| kind.carrier_of(site).unwrap_or(site)).unwrap_or_default();
    match pattern {
        "ALL" => true,
        "BACKBONE" => BACKBONE.contains(&name),
        "ILV" => matches!((kind, carbon()), (Ile, "CD1") | (Leu, "CD1" | "CD2") | (Val, "CG1" | "CG2")),
        "METHYL" | "METHYLS" => {
            matches("ILV", kind, name) || matches!((kind, carbon()), (Ala, "CB") | (Ile | Thr, "CG2") | (Met, "CE"))
        }
        "AROMATIC" | "AROMATICS" => {
            matches!(kind, His | Phe | Trp | Tyr) && !matches!(carbon(), "" | "N" | "CA" | "CB" | "C" | "HH")
        }
        "HN" => name == "H",
        "HA" => matches!(name, "HA" | "HA2" | "HA3"),
        _ => pattern.strip_suffix(['*', '%']).map_or(name == pattern, |start| name.starts_with(start)),
    }
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', ' ']).filter(|part| !part.is_empty())
}

impl FromStr for AtomSelection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let patterns: Vec<_> = parts(text).map(str::to_uppercase).collect();
        if patterns.is_empty() {
            Err("write backbone, methyl, or names such as H,N,CA".into())
        } else {
            Ok(Self(patterns))
        }
    }
}

/// The residues that get rows: any that one of the parts of `10-20,35,B:40-50,GLY,L67` chooses. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ResidueSelection(Vec<Part>);

/// What is `None` is left open.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Part {
    text: String,
    chain: Option<String>,
    kind: Option<ResidueKind>,
    /// The first and the last. A number with no insertion code takes in those that have one.
    numbers: Option<[(i32, Option<char>); 2]>,
}

impl Part {
    fn parse(text: &str) -> Option<Self> {
        let (chain, rest) = text.rsplit_once(':').map_or((None, text), |(chain, rest)| (Some(chain.into()), rest));
        let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let kind = if name.is_empty() { None } else { Some(ResidueKind::from_name(name)?) };
        let number = |text: &str| {
            let digits = text.strip_suffix(|c: char| c.is_ascii_alphabetic());
            let code = digits.and(text.chars().next_back()).map(|code| code.to_ascii_uppercase());
            Some((digits.unwrap_or(text).parse().ok()?, code))
        };
        // A hyphen at the start is a minus sign.
        let ends =
            rest.match_indices('-').find(|own| own.0 > 0).map_or([rest; 2], |(k, _)| [&rest[..k], &rest[k + 1..]]);
        let numbers = if rest.is_empty() { None } else { Some([number(ends[0])?, number(ends[1])?]) };
        numbers.is_none_or(|[first, last]| first <= last).then(|| Self { text: text.into(), chain, kind, numbers })
    }

    fn contains(&self, id: &ResidueId, kind: ResidueKind) -> bool {
        let own = (id.number, id.insertion.map(|code| code.to_ascii_uppercase()));
        self.chain.as_ref().is_none_or(|chain| id.chain == chain)
            && self.kind.is_none_or(|wanted| wanted == kind)
            && self.numbers.is_none_or(|[first, last]| first <= own && own <= (last.0, last.1.or(Some(char::MAX))))
    }
}

impl ResidueSelection {
    /// Whether a residue is chosen.
    pub fn contains(&self, id: &ResidueId, kind: ResidueKind) -> bool {
        self.0.is_empty() || self.0.iter().any(|part| part.contains(id, kind))
    }

    /// The parts that choose none of `residues`.
    pub(crate) fn unused<'a>(
        &self,
        residues: impl Iterator<Item = (&'a ResidueId, ResidueKind)> + Clone,
    ) -> Vec<String> {
        let is_unused = |part: &&Part| !residues.clone().any(|(id, kind)| part.contains(id, kind));
        self.0.iter().filter(is_unused).map(|part| part.text.clone()).collect()
    }
}

impl FromStr for ResidueSelection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let advice = "write numbers, rising ranges and types, such as 10-20,35,B:40-50,GLY";
        let text = text.replace(['–', '−'], "-").replace(" - ", "-").replace("..", "-");
        let part = |part| Part::parse(part).ok_or_else(|| format!("{part:?} names no residues: {advice}"));
        let parts = parts(&text).map(part).collect::<Result<Vec<_>, _>>()?;
        // `10:20` would be residue 20 of a chain named 10.
        let is_slice =
            |part: &Part| part.chain.as_ref().is_some_and(|chain| chain.len() > 1 && chain.parse::<i32>().is_ok());
        if parts.is_empty() || parts.iter().any(is_slice) { Err(advice.into()) } else { Ok(Self(parts)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(text: &str, kind: ResidueKind) -> String {
        let selection: AtomSelection = text.parse().unwrap();
        let atoms = kind.sites().flat_map(|site| kind.atoms_of(site));
        Vec::from_iter(atoms.filter(|atom| selection.contains(kind, atom))).join(" ")
    }

    #[test]
    fn names_are_taken_as_people_type_them() {
        assert_eq!(chosen("hn, n,", Asn), "N H");
        assert_eq!(chosen("Backbone", Gly), "N H CA C HA2 HA3");
        assert_eq!(chosen("HA HB% c*", Asn), "CA C HA CB HB2 HB3 CG");
        assert_eq!("CA,CG,NX".parse::<AtomSelection>().unwrap().unused([(Asn, "CG")].into_iter()), ["CA", "NX"]);
    }

    #[test]
    fn a_set_depends_on_the_residue() {
        assert_eq!(chosen("ilv", Ile), "CD1 HD11 HD12 HD13");
        assert_eq!(chosen("methyl", Thr), "CG2 HG21 HG22 HG23");
        assert_eq!(chosen("methyl", Lys) + &chosen("ilv", Met) + &chosen("aromatic", Pro), "");
        assert_eq!(chosen("aromatic", Tyr), "CG CD1 CD2 HD1 HD2 CE1 CE2 HE1 HE2 CZ");
    }

    #[test]
    fn residues_are_chosen_by_number_type_and_chain() {
        let residues = [("A", -2, None, Gly), ("A", 10, None, Leu), ("A", 10, Some('A'), Gly), ("B", 12, None, Ala)];
        let chosen = |text: &str| {
            let selection: ResidueSelection = text.parse().unwrap();
            residues.map(|(chain, number, insertion, kind)| {
                u8::from(
                    selection
                        .contains(&ResidueId { chain: chain.into(), number, insertion, ..Default::default() }, kind),
                )
            })
        };
        assert_eq!(chosen("10 – 12"), [0, 1, 1, 1]);
        assert_eq!(chosen("-3--1, B:"), [1, 0, 0, 1]);
        assert_eq!(chosen("gly"), [1, 0, 1, 0]);
        assert_eq!(chosen("L10;A:12"), [0, 1, 0, 0]);
        assert_eq!(chosen("10a"), [0, 0, 1, 0]);
        ["20-10", "10:20", "XYZ", "1-", ""]
            .iter()
            .for_each(|text| assert!(text.parse::<ResidueSelection>().is_err(), "{text}"));
    }
}
