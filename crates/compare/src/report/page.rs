//! What the pages of shifts and of tensors share.

use nmr_molecule::{ResidueId, ResidueKind};
use nmr_shift::Role;
use serde_json::{Value, json};

use crate::json::rounded;

/// They share one scope with a page's own, and each uses only those before it.
const SCRIPTS: [&str; 6] = [
    include_str!("elements.js"),
    include_str!("state.js"),
    include_str!("plot.js"),
    include_str!("table.js"),
    include_str!("peaks.js"),
    include_str!("parts.js"),
];

/// A page that draws this object with its `own` scripts.
pub(super) fn page(mut data: Value, own: &[&str]) -> String {
    (data["program"], data["roles"]) = (json!(concat!("nmr ", env!("CARGO_PKG_VERSION"))), json!(Role::ALL));
    // With no `<`, nothing in the data can end its element.
    let (data, scripts) = (rounded(data).to_string().replace('<', "\\u003c"), [&SCRIPTS, own].concat().concat());
    format!(include_str!("page.html"), style = include_str!("page.css"), data = data, scripts = scripts)
}

/// `is_bonded` is whether it follows on from the residue before.
pub(super) fn residue(id: &ResidueId, kind: ResidueKind, is_bonded: bool) -> Value {
    let label = format!("{}{}{}", kind.letter(), id.number, id.insertion.map(String::from).unwrap_or_default());
    json!({"chain": id.chain.as_str(), "number": id.number, "name": kind.code(), "label": label, "bonded": is_bonded})
}
