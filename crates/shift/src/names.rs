//! The names of a model's tensors, for training to set or copy them.

use crate::{Nucleus, Role};

pub(crate) const SHARED: &str = "shared";
pub(crate) const ENCODER: &str = "encoder";
pub(crate) const FRAMES: &str = "frames";
const MEMBER: &str = "member";

pub(crate) fn readout_name(role: Role) -> String {
    format!("{}.readouts.{}", role.nucleus().name(), role.name().replace(' ', "_"))
}

pub(crate) fn member_name(member: usize) -> Option<String> {
    (member > 0).then(|| format!("{MEMBER}{member}"))
}

/// The name that a tensor has once `earlier` members are put before those of its model.
pub fn after_members(name: &str, earlier: usize) -> String {
    let numbered = name.strip_prefix(MEMBER).and_then(|rest| rest.split_once('.'));
    let (member, rest) = numbered.and_then(|(member, rest)| Some((member.parse().ok()?, rest))).unwrap_or((0, name));
    member_name(earlier.saturating_add(member)).map_or(rest.into(), |member| format!("{member}.{rest}"))
}

/// The names in each of `members` of what the first member calls `name`.
pub fn in_members(name: &str, members: usize) -> impl Iterator<Item = String> {
    (0..members).map(move |member| after_members(name, member))
}

/// A role's biases for each residue:atom pair: of the normalised shift, and of the logarithm of its error.
pub fn biases(role: Role) -> [String; 2] {
    ["by_pair", "error"].map(|table| format!("{}.{table}.bias", readout_name(role)))
}

/// The same two tables of a frame network, which all roles share.
pub fn frame_biases() -> [String; 2] {
    ["shift", "error"].map(|table| format!("{FRAMES}.{table}.bias"))
}

/// The name that the shared encoder has for the tensor that any [`nmr_encoder::Encoder`] calls `name`.
pub fn in_shared_encoder(name: &str) -> String {
    format!("{SHARED}.{ENCODER}.{name}")
}

/// The names that a tensor of a shared branch has in the three branches, or `None` for any other tensor.
pub fn in_branches(name: &str) -> Option<[String; 3]> {
    let (member, rest) = name.split_once(SHARED)?;
    Some(Nucleus::ALL.map(|nucleus| format!("{member}{}{rest}", nucleus.name())))
}
