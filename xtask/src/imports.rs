//! Checks that no two files of a crate import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;

/// A source file's text, less its comments, its tests and what it only passes on with `pub use`.
fn code(text: &str) -> Result<String> {
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    Ok(Regex::new(r"(?m)//.*|^pub(\(\w+\))? use [^;]*;")?.replace_all(text, "").into())
}

/// Finds the pairs of files that each use an item of the other. A file is given by its module's path, such as `a::b`.
fn mutual(files: &BTreeMap<String, String>) -> Result<Vec<[&str; 2]>> {
    let definition =
        Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|type|const fn|fn|const|static) (\w+)")?;
    let (path, word) = (Regex::new(r"\b(\w+)::((?:\w+::)*(?:\w+|\{[^;]*\}))")?, Regex::new(r"\w+")?);
    let defines = |module: &str, name: &str| definition.captures_iter(&files[module]).any(|own| &own[1] == name);
    let join = |base: &str, name: &str| format!("{base}::{name}");
    let mut imports = BTreeSet::new();
    for (module, text) in files {
        for found in path.captures_iter(text) {
            let base = match &found[1] {
                "crate" => "crate".into(),
                "super" => module.rsplit_once("::").unwrap_or_default().0.into(),
                child => join(module, child),
            };
            let mut scope = base.clone();
            for name in word.find_iter(&found[2]).map(|own| own.as_str()).filter(|_| files.contains_key(&base)) {
                let inner = [join(&scope, name), join(&base, name)].into_iter().find(|own| files.contains_key(own));
                // An item that a module only passes on belongs to the file below it that defines it.
                let below = files.keys().filter(|own| own.starts_with(&scope) && *own != module);
                let owner = inner
                    .clone()
                    .or_else(|| below.filter(|own| defines(own, name)).min_by_key(|own| own.len()).cloned());
                let is_prefix = inner.is_some() && found[2].contains(&format!("{name}::"));
                imports.extend(owner.filter(|_| !is_prefix).map(|owner| (module.clone(), owner)));
                scope =
                    inner.filter(|_| is_prefix).unwrap_or(if found[2].starts_with('{') { base.clone() } else { scope });
            }
        }
    }
    let pairs = files.keys().flat_map(|a| files.keys().map(move |b| [a, b])).filter(|[a, b]| a < b);
    let uses = |a: &String, b: &String| imports.contains(&(a.clone(), b.clone()));
    Ok(pairs.filter(|[a, b]| uses(a, b) && uses(b, a)).map(|pair| pair.map(String::as_str)).collect())
}

/// Checks the crate whose source is in `folder`.
pub fn check(folder: &Path) -> Result<()> {
    let mut files = BTreeMap::new();
    for path in glob::glob(&format!("{}/**/*.rs", glob::Pattern::escape(&folder.to_string_lossy())))? {
        let (path, mut module) = (path?, String::from("crate"));
        for part in path
            .strip_prefix(folder)?
            .with_extension("")
            .iter()
            .filter(|own| !["lib", "mod"].iter().any(|name| own == name))
        {
            module = format!("{module}::{}", part.display());
        }
        files.insert(module, code(&std::fs::read_to_string(&path)?)?);
    }
    let pairs = mutual(&files)?;
    ensure!(pairs.is_empty(), "in {}, these files import each other: {pairs:?}", folder.display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_is_found_through_any_kind_of_path() {
        let pairs = |a: &str, b: &str| {
            let files = [("crate", "pub use a::A;\npub use b::B;"), ("crate::a", a), ("crate::b", b)];
            mutual(&files.map(|(name, text)| (name.into(), code(text).unwrap())).into()).unwrap().len()
        };
        let a = "use crate::{B, Other};\npub struct A;";
        for import in ["use crate::A;", "use super::a::{self, A};", "use crate::a;", "const X: crate::a::A = 0;"] {
            assert_eq!(pairs(a, &format!("{import}\npub struct B;")), 1, "{import}");
        }
        assert_eq!(pairs(a, "/// As [`crate::A`].\npub struct B;"), 0);
    }
}
