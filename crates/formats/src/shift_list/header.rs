//! What a column's header says: a name and, often in brackets, a unit, a residue's offset or a state of the sample.

/// Remarks that say nothing of which shift a column holds.
const UNITS: [&str; 3] = ["ppm", "i", "δ"];
/// Remarks that make a column something other than a shift.
const NO_SHIFTS: [&str; 15] = [
    "hz",
    "err",
    "error",
    "sd",
    "std",
    "stdev",
    "σ",
    "sigma",
    "±",
    "uncertainty",
    "diff",
    "difference",
    "csp",
    "secondary",
    "width",
];

/// A header, taken apart.
#[derive(Debug, PartialEq)]
pub(super) struct Header {
    /// In lower case, with no blanks, hyphens or underscores.
    pub name: String,
    /// How many residues after its row's the column is for.
    pub offset: i32,
    /// What else it says, such as `apo`.
    pub state: String,
}

impl Header {
    pub fn new(text: &str) -> Self {
        let text = text.to_lowercase().replace(['−', '–'], "-").replace(['（', '{'], "(").replace(['）', '}'], ")");
        let start = text.find(['(', '[', '/']).or(text.rfind("ppm")).filter(|&start| start > 0).unwrap_or(text.len());
        let (name, remarks) = text.split_at(start);
        let (name, mut offset) = without_offset(name.trim_end());
        let mut states = Vec::new();
        for remark in remarks.split(['(', ')', '[', ']', '/', ',', ';']).map(str::trim) {
            match offset_of(remark) {
                Some(own) => offset = own,
                None if remark.is_empty() || UNITS.contains(&remark) => {}
                None => states.push(remark),
            }
        }
        Self { name: name.replace([' ', '-', '_'], ""), offset, state: states.join(", ") }
    }

    /// Whether its letters and digits are those of `alias`.
    pub fn is(&self, alias: &str) -> bool {
        self.name.chars().filter(|c| c.is_alphanumeric()).eq(alias.chars())
    }

    pub fn holds_shifts(&self) -> bool {
        !self.state.split(", ").any(|remark| NO_SHIFTS.contains(&remark))
    }

    /// The atom that it names.
    pub fn atom(&self) -> Option<&str> {
        let name = self.name.trim_start_matches('δ').trim_end_matches("shift");
        let place = name.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['h', 'c', 'n'])?;
        let numbers = place.strip_prefix(|c| "abgdezhαβγδεζη".contains(c)).unwrap_or(place);
        let known = ["hn", "1hn", "co", "13co"].contains(&name) || numbers.chars().all(|c| "123xy%*#'′’".contains(c));
        known.then_some(name)
    }
}

/// The offset in `i-1`, `i + 1`, `-1` or `prev`.
fn offset_of(text: &str) -> Option<i32> {
    match text.replace(' ', "").trim_start_matches(['i', '_']) {
        "prev" | "previous" | "preceding" | "m1" => Some(-1),
        "next" => Some(1),
        signed @ ("-1" | "+1" | "-2" | "+2") => signed.parse().ok(),
        _ => None,
    }
}

/// A name less an offset that has no brackets, as in `ca i-1`, `cam1` and `co-1`. A proton's `-1` is its own number.
fn without_offset(text: &str) -> (&str, i32) {
    let split = |start: usize| {
        let (name, rest) = text.split_at_checked(start)?;
        let is_plain = rest.contains('i') || ["ca", "cb", "co", "c", "c'", "n", "h", "hn"].contains(&name);
        let offset = if matches!(rest, "_i" | " i") { Some(0) } else { offset_of(rest) };
        Some((name, offset.filter(|_| is_plain)?))
    };
    (1..text.len().min(8)).find_map(split).unwrap_or((text, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_header_says_is_lost() {
        for (text, name, offset, state) in [
            ("CA (ppm)", "ca", 0, ""),
            ("CA_ppm", "ca", 0, ""),
            ("CA(i)", "ca", 0, ""),
            ("CO(i−1)", "co", -1, ""),
            ("CB [i - 1] / ppm", "cb", -1, ""),
            ("CO（i-1）", "co", -1, ""),
            ("CA-1", "ca", -1, ""),
            ("CAm1", "ca", -1, ""),
            ("HA i-1", "ha", -1, ""),
            ("N(i+1, bound)", "n", 1, "bound"),
            ("HB-2", "hb2", 0, ""),
            ("H (25 °C)", "h", 0, "25 °c"),
        ] {
            assert_eq!(Header::new(text), Header { name: name.into(), offset, state: state.into() }, "{text}");
        }
    }
}
