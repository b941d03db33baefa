#![doc = include_str!("../README.md")]

/// Gives the checkpoint of a shipped `shift model` or `shielding model` by its name, in any letter case.
pub fn checkpoint(kind: &str, name: &str) -> Option<&'static [u8]> {
    match (kind, name.to_lowercase().as_str()) {
        ("shift model", "default" | "md") => Some(include_bytes!("../models/default.safetensors")),
        ("shift model", "fast") => Some(include_bytes!("../models/fast.safetensors")),
        ("shielding model", "default" | "shielding") => Some(include_bytes!("../models/shielding.safetensors")),
        _ => None,
    }
}
