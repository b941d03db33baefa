//! NMRPipe's tables, as TALOS reads them and SPARTA+ writes them.

use super::list::{Fault, words};
use super::{ListedShift, ShiftList, label};
use crate::Cause;

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let (mut names, mut appendix) = (Vec::new(), false);
    for (line, words) in words(text) {
        let fault = |text: String| (Some(line), Cause::Damaged(text));
        match words[0] {
            "VARS" => names = words[1..].to_vec(),
            "DATA" if words.get(1) == Some(&"SEQUENCE") => {
                list.sequences.resize(1, Vec::new());
                list.sequences[0].extend(words[2..].concat().chars().map(|letter| letter.to_string().into()));
            }
            "DATA" | "FORMAT" | "NULLVALUE" | "NULLSTRING" => {}
            word if word.starts_with("REMARK") || word.starts_with('#') || names.is_empty() => {}
            // The TALOS database follows the shifts with short rows under one-word headings, such as S2 and pH.
            word if words.len() == 1 && word.starts_with(char::is_alphabetic) => appendix = true,
            _ if appendix && words.len() < names.len() => {}
            _ => {
                let cell = |name| words.get(names.iter().position(|own| *own == name)?).copied();
                let [Some(number), Some(atom), Some(value)] = ["RESID", "ATOMNAME", "SHIFT"].map(cell) else {
                    return Err(fault(
                        "a table of shifts needs RESID, ATOMNAME and SHIFT in VARS and in each row".into(),
                    ));
                };
                let number = label::number(number).ok_or_else(|| fault(format!("{number:?} is no residue number")))?;
                let shift = ListedShift::new(line, number, cell("RESNAME").unwrap_or_default(), atom);
                let chain = cell("SEGNAME").or(cell("CHAINID")).unwrap_or_default().into();
                list.add(ListedShift { chain, ..shift }, value)?;
            }
        }
    }
    Ok(())
}
