//! A choice of atoms by name.

use std::str::FromStr;

const BACKBONE: [&str; 8] = ["H", "HA", "HA2", "HA3", "N", "CA", "CB", "C"];

/// The atoms that get rows, as in `backbone`, `H,N` or `CA,HB*`. The default is every atom.
///
/// Names are PDB v3, in any letter case. A final `*` or `%` stands for any ending, `HN` for `H`, and `HA` for
/// glycine's two as well. `backbone` is H, HA, N, CA, CB and C.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AtomSelection(Vec<String>);

impl AtomSelection {
    /// Whether an atom of this name is chosen.
    pub fn contains(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|pattern| matches(pattern, name))
    }

    /// The patterns that choose none of `names`.
    pub(crate) fn unused<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
        self.0.iter().filter(|pattern| !names.clone().any(|name| matches(pattern, name))).cloned().collect()
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern {
        "ALL" => true,
        "BACKBONE" => BACKBONE.contains(&name),
        "HN" => name == "H",
        "HA" => matches!(name, "HA" | "HA2" | "HA3"),
        _ => pattern.strip_suffix(['*', '%']).map_or(name == pattern, |start| name.starts_with(start)),
    }
}

impl FromStr for AtomSelection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let patterns: Vec<_> =
            text.split([',', ';', ' ']).filter(|part| !part.is_empty()).map(str::to_uppercase).collect();
        if patterns.is_empty() { Err("write backbone, or names such as H,N,CA".into()) } else { Ok(Self(patterns)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_as_people_type_them() {
        let names = ["H", "HA", "HA2", "HB2", "N", "ND2", "C", "CG"];
        let chosen = |text: &str| {
            names
                .iter()
                .copied()
                .filter(|name| text.parse::<AtomSelection>().unwrap().contains(name))
                .collect::<Vec<_>>()
        };
        assert_eq!(chosen("hn, n,"), ["H", "N"]);
        assert_eq!(chosen("Backbone"), ["H", "HA", "HA2", "N", "C"]);
        assert_eq!(chosen("HA HB% c*"), ["HA", "HA2", "HB2", "C", "CG"]);
        assert_eq!("CA,CG,NX".parse::<AtomSelection>().unwrap().unused(names.into_iter()), ["CA", "NX"]);
    }
}
