//! Residue numbers and labels as people write them.

/// A number with any insertion code, as in `-3` and `52A`, or `52.0` from a spreadsheet.
pub(super) fn number(text: &str) -> Option<(i32, Option<char>)> {
    let code = text.chars().next_back().filter(char::is_ascii_alphabetic);
    let digits = &text[..text.len() - usize::from(code.is_some())];
    let digits = digits.strip_suffix(".0").or(digits.strip_suffix(",0")).unwrap_or(digits);
    Some((digits.trim_end().replace('−', "-").parse().ok()?, code))
}

/// The name, the number and the rest of a label such as `Q2N`, `Gln 2` or `GLN-2`.
pub(super) fn residue(text: &str) -> Option<(&str, i32, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic())?);
    // After one letter, a hyphen is a minus sign, as in the tag G-1.
    let rest = rest.strip_prefix([' ', '_']).or(rest.strip_prefix('-').filter(|_| name.len() > 1)).unwrap_or(rest);
    let digits = rest.char_indices().find(|&(k, c)| !(c.is_ascii_digit() || k == 0 && c == '-'));
    let (number, rest) = rest.split_at(digits.map_or(rest.len(), |end| end.0));
    matches!(name.len(), 1 | 3 | 4).then_some((name, number.parse().ok()?, rest))
}

/// As [`residue`], and also with the number first, as in `2Gln`, where nothing follows.
pub(super) fn name_and_number(text: &str) -> Option<(&str, i32)> {
    let reversed = || {
        let (number, name) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
        Some((name, number.trim_end().parse().ok()?))
    };
    residue(text).filter(|label| label.2.is_empty()).map(|label| (label.0, label.1)).or_else(reversed)
}
