//! Tells a hetero atom's element, and how long its bonds can be.

use smol_str::SmolStr;

use crate::ListedAtom;
use crate::names::{Particle, particle};

/// The elements that are not metals, with their covalent radii in Å (Cordero and others, Dalton Trans. 2008, 2832).
#[rustfmt::skip]
const NON_METALS: [(&str, f64); 20] = [
    ("C", 0.76), ("N", 0.71), ("O", 0.66), ("S", 1.05), ("P", 1.07), ("SE", 1.2), ("F", 0.57), ("CL", 1.02), ("BR", 1.2),
    ("I", 1.39), ("B", 0.84), ("SI", 1.11), ("AS", 1.19), ("TE", 1.38), ("XE", 1.4), ("KR", 1.16), ("AR", 1.06),
    ("HE", 0.28), ("NE", 0.58), ("X", 0.76),
];
/// In Å: how much longer than the sum of its radii a bond may be.
const TOLERANCE: f64 = 0.45;
/// In Å: the longest bond of a metal. Potassium's are the longest that are common.
pub(super) const LONGEST_BOND: f64 = 3.0;
/// In Å: a double bond from carbon to oxygen is shorter, and that of a phenol longer.
pub(super) const LONGEST_CARBONYL: f64 = 1.31;
/// In Å: the longest bond from a metal to carbon, as in a carbonyl or a cobalamin.
const LONGEST_TO_CARBON: f64 = 2.15;
/// CHARMM's names for ions.
#[rustfmt::skip]
const IONS: [(&str, &str); 8] = [
    ("SOD", "NA"), ("POT", "K"), ("CAL", "CA"), ("LIT", "LI"), ("RUB", "RB"), ("CES", "CS"), ("BAR", "BA"), ("CLA", "CL"),
];
/// The elements of two letters that start an atom's name in a molecule. CA, NA, CO and NI would be carbon or nitrogen.
const TWO_LETTERS: [&str; 8] = ["FE", "MG", "MN", "ZN", "CU", "CL", "BR", "SE"];

pub(super) fn is_metal(element: &str) -> bool {
    radius(element).is_none()
}

fn radius(element: &str) -> Option<f64> {
    NON_METALS.iter().find(|own| own.0 == element).map(|own| own.1)
}

/// The element that the file states, or else the one that the atom's name gives. A lone atom is an ion, and an unknown
/// element is X. Hydrogens and virtual sites have none.
pub(super) fn of(atom: &ListedAtom, is_alone: bool) -> Option<SmolStr> {
    if !atom.element.is_empty() {
        return Some(atom.element.clone()).filter(|element| element != "H" && element != "D");
    }
    let letters = atom.name.chars().skip_while(char::is_ascii_digit).take_while(char::is_ascii_alphabetic);
    let name = letters.collect::<String>().to_ascii_uppercase();
    let ion = IONS.iter().find(|ion| ion.0 == name).map(|ion| ion.1).or(name.get(..name.len().min(2)));
    let symbol = ion.filter(|_| is_alone).or(TWO_LETTERS.into_iter().find(|own| name.starts_with(own)));
    let initial = name.get(..1).filter(|letter| !is_metal(letter)).unwrap_or("X");
    symbol.or((particle(atom) == Particle::Heavy).then_some(initial)).map(Into::into)
}

/// The longest bond between two elements, in Å. Two metals have none.
pub(super) fn longest_bond(elements: [&str; 2]) -> f64 {
    match elements.map(radius) {
        // Many crystal structures leave a haem's thioether bonds unrestrained.
        _ if matches!(elements, ["S", "C"] | ["C", "S"]) => 2.4,
        [Some(first), Some(second)] => first + second + TOLERANCE,
        [None, None] => 0.0,
        _ if elements.contains(&"C") || elements.contains(&"P") => LONGEST_TO_CARBON,
        // A transition metal would otherwise take the far oxygen of a carboxylate too.
        _ if elements.iter().any(|own| ["K", "RB", "CS", "BA", "S", "SE"].contains(own)) => LONGEST_BOND,
        _ => 2.7,
    }
}
