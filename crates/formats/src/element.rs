//! Element symbols.

use nmr_molecule::SmolStr;

/// By atomic number, from 1.
const SYMBOLS: [&str; 103] = [
    "H", "HE", "LI", "BE", "B", "C", "N", "O", "F", "NE", "NA", "MG", "AL", "SI", "P", "S", "CL", "AR", "K", "CA",
    "SC", "TI", "V", "CR", "MN", "FE", "CO", "NI", "CU", "ZN", "GA", "GE", "AS", "SE", "BR", "KR", "RB", "SR", "Y",
    "ZR", "NB", "MO", "TC", "RU", "RH", "PD", "AG", "CD", "IN", "SN", "SB", "TE", "I", "XE", "CS", "BA", "LA", "CE",
    "PR", "ND", "PM", "SM", "EU", "GD", "TB", "DY", "HO", "ER", "TM", "YB", "LU", "HF", "TA", "W", "RE", "OS", "IR",
    "PT", "AU", "HG", "TL", "PB", "BI", "PO", "AT", "RN", "FR", "RA", "AC", "TH", "PA", "U", "NP", "PU", "AM", "CM",
    "BK", "CF", "ES", "FM", "MD", "NO", "LR",
];

/// The field in capitals if it is an element or D for deuterium, and otherwise empty.
pub(crate) fn from_symbol(field: &[u8]) -> SmolStr {
    let found = SYMBOLS.iter().chain(&["D"]).find(|symbol| field.eq_ignore_ascii_case(symbol.as_bytes()));
    SmolStr::new_inline(found.unwrap_or(&""))
}

/// The symbol, or empty for Amber's extra points, which are numbered 0 or -1.
pub(crate) fn from_atomic_number(number: i32) -> SmolStr {
    let index = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
    SmolStr::new_inline(index.and_then(|index| SYMBOLS.get(index)).unwrap_or(&""))
}
