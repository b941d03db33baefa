//! The table as JSON.

use std::io::{self, Write};

use serde_json::json;

use super::PROGRAM;
use crate::{Flag, Prediction, Row};

pub(super) fn write(prediction: &Prediction, secondary: bool, output: &mut impl Write) -> io::Result<()> {
    let ppm = |value: f64| format!("{value:.3}").parse::<f64>().ok();
    let (program, frames, warnings) = (json!(PROGRAM), prediction.frames, json!(prediction.warnings()));
    write!(output, r#"{{"program":{program},"frames":{frames},"warnings":{warnings},"shifts":["#)?;
    for (index, row @ Row { site, shift, sigma, spread, frames, flags, .. }) in prediction.rows.iter().enumerate() {
        let mut object = json!({
            "chain": site.residue.chain.as_str(),
            "residue_number": site.residue.number,
            "insertion_code": site.residue.insertion.map(String::from).unwrap_or_default(),
            "residue_name": site.residue_name,
            "atom": site.atom.as_str(),
            "shift": ppm(shift.0),
            "sigma": ppm(*sigma),
            "spread": ppm(*spread),
            "frames": frames,
            "flags": flags.iter().map(Flag::name).collect::<Vec<_>>(),
        });
        if secondary {
            object["secondary"] = json!(prediction.secondary(row).and_then(ppm));
        }
        write!(output, "{}\n{object}", if index > 0 { "," } else { "" })?;
    }
    writeln!(output, "\n]}}")
}
