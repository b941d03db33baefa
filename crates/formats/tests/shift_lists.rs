//! Lists of measured shifts, in every layout that is read.

use std::io::Cursor;

use nmr_formats::{Error, ShiftList};

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("../../testdata/lists/{name}")).unwrap()
}

fn parse(text: &str) -> Result<ShiftList, Error> {
    ShiftList::from_reader("list", Cursor::new(text.to_owned()))
}

fn rows(text: &str) -> String {
    let row = |shift: &nmr_formats::ListedShift| {
        let (letter, code) = (shift.residue_name.chars().take(1).collect::<String>(), shift.number.1.map(String::from));
        format!("{letter}{}{} {} {}", shift.number.0, code.unwrap_or_default(), shift.atom, shift.value).to_uppercase()
    };
    parse(text).unwrap().shifts.iter().map(row).collect::<Vec<_>>().join(", ")
}

const EXPECTED: &str = "A11 N 123.5, A11 H 8.25, G12 N 109, G12 H 8.5";

#[test]
fn every_format_gives_the_same_shifts() {
    for file in std::fs::read_dir("../../testdata/lists").unwrap() {
        let text = sample(file.unwrap().file_name().to_str().unwrap());
        assert_eq!(rows(&text), EXPECTED, "{text}");
        assert_eq!(rows(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), EXPECTED, "{text}");
        assert_eq!(rows(&text.replace("\r\n", "\n").replace('\n', "\r")), EXPECTED, "{text}");
    }
}

#[test]
fn tables_are_read_as_people_type_them() {
    for text in [
        "NUM,RES,ATOMNAME,SHIFT\n11,A,N,123.5\n11,A,H,8.25\n12,G,N,109\n12,G,H,8.5",
        "resid  resname  atom  ppm\n11  ALA  N  123.5\n11 ALA H 8.25\n12.0 GLY N 109\n12 GLY H 8.5\n",
        "residue\tN (ppm)\tδ H\n11Ala\t123,5\t8,25\nGly-12\t109\t8,5 ppm\n",
        "#,Residue,Type,N,H\n1,11,A,123.5,8.25\n2,12,G,109,8.5\n",
    ] {
        assert_eq!(rows(text), EXPECTED, "{text}");
    }
    assert_eq!(rows("resid,resname,CA\n52A,G,45\n-1,S,58\n"), "G52A CA 45, S-1 CA 58");
    assert_eq!(rows("residue,CA\n52A,51\nS-1,58\n"), "A52 CA 51, S-1 CA 58");
}

#[test]
fn what_is_unassigned_is_reported_by_line() {
    assert_eq!(parse(&sample("tiny.nef")).unwrap().unassigned, [16]);
    assert_eq!(parse(&sample("peaks.sparky")).unwrap().unassigned, [5]);
    assert_eq!(parse("residue,N\nA11,120\n?,121\nnotes,\n").unwrap().unassigned, [3]);
}

#[test]
fn authors_numbers_count_only_where_they_are_whole_and_in_order() {
    for (from, to) in [("8.5   A 12", "8.5   A ."), ("A 12", "A 11"), ("A 12", "A 3")] {
        assert_eq!(rows(&sample("tiny.star3").replace(from, to)), EXPECTED.replace("11", "1").replace("12 ", "2 "));
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let star = sample("tiny.star3");
    for (text, message) in [
        (star.replace("8.25", "8.2S"), "line 20: the shift is not a valid number: \"8.2S\""),
        (star.replace("ALA H", "H"), "line 23: a row in the loop of shifts that ends here has too few"),
        (star[..star.find("   stop_").unwrap()].into(), "cut short inside the loop of shifts"),
        (sample("tiny.talos").replace("  109.000", ""), "line 12: a table of shifts needs"),
        (sample("wide.csv").replace("123.5", "123500"), "line 2: 123500 is too large"),
        (sample("wide.csv").replace("8.25,", "8,25,1"), "line 2: there are more cells than the header"),
        ("atom,shift\nH,8\n".into(), "no row is a header with a residue number"),
        (sample("wide.csv")[..22].into(), "holds no assigned chemical shift"),
    ] {
        let found = parse(&text).unwrap_err().to_string();
        assert!(found.contains(message), "{found}");
    }
}

#[test]
fn lists_with_no_header_and_no_names_are_read_by_their_numbers() {
    for text in [
        "# made up\n1 123.500 0.000 N 11\n2 8.250 0.010 H 11\n3 999.000 0.000 HA 11\n4 109.0 0.0 N 12\n5 8.5 0.0 H 12\n",
        " 11.N 123.5 1\n 11.H 8.25 1\n A:12.N 109 1\n A:12.H 8.5 1\n",
    ] {
        assert_eq!(rows(text), EXPECTED.replace(['A', 'G'], ""));
        assert!(parse(&format!("{text}6 7\n")).unwrap_err().to_string().contains("not laid out as the first"));
    }
}

#[test]
fn excels_unicode_text_is_read_in_either_byte_order() {
    let text = format!("\u{feff}{}", sample("wide.csv").replace(',', "\t").replace('\n', "\r\n"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
        assert_eq!(ShiftList::from_reader("list", Cursor::new(bytes)).unwrap(), parse(&sample("wide.csv")).unwrap());
    }
}

#[test]
fn a_peak_with_no_assignment_is_reported() {
    for name in ["saved.sparky", "peaks.pipe", "peaks.xpk", "peaks.ccpn2", "peaks.ccpn3"] {
        assert_eq!(parse(&sample(name)).unwrap().unassigned.len(), 1, "{name}");
    }
}
