//! Reads MOPAC's report and its auxiliary file. The second grows as the square of the atoms, so it is streamed.

use std::io::BufRead;

use super::Nucleus;
use super::density::Density;

const CONVERGED: &str = "SCF FIELD WAS ACHIEVED";

pub(super) struct Results {
    pub version: String,
    pub charges: Vec<f64>,
    /// The Slater exponent of each orbital, per bohr.
    pub exponents: Vec<f64>,
    pub density: Density,
}

/// Why a run is of no use, in MOPAC's words where it has any. A run that left no report has none.
pub(super) fn complaint(report: &str) -> Option<String> {
    let framed = report.lines().skip_while(|line| !line.contains("Error and normal termination messages")).skip(1);
    let framed = framed.map_while(|line| line.trim().strip_prefix('*')).map(|line| line.trim_matches(['*', ' ']));
    let said: Vec<_> = framed.filter(|line| !line.is_empty() && *line != "JOB ENDED NORMALLY").collect();
    if !said.is_empty() {
        let hint = if report.contains("CHARGE SPECIFIED IS INCORRECT") {
            "; a clash can mislead it about the bonds"
        } else {
            ""
        };
        return Some(format!("\"{}\"{hint}", said.join(" ")));
    }
    (!report.is_empty() && !report.contains(CONVERGED)).then(|| format!("its report does not say \"{CONVERGED}\""))
}

pub(super) fn read(mut file: impl BufRead, nuclei: &[Nucleus]) -> Result<Results, String> {
    let density = Density::new(nuclei);
    let mut results = Results { version: String::new(), charges: Vec::new(), exponents: Vec::new(), density };
    let (mut line, mut section, mut orbital, mut unread) = (String::new(), String::new(), Vec::new(), None);
    let number = |word: &str| {
        word.parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| format!("it wrote {word} for a number"))
    };
    while unread != Some(0) && file.read_line(&mut line).map_err(|cause| cause.to_string())? > 0 {
        let words = line.split_ascii_whitespace();
        if let Some((name, value)) = line.trim().split_once('=') {
            section = name.split('[').next().unwrap_or(name).into();
            match section.as_str() {
                "MOPAC_VERSION" => results.version = value.into(),
                "NUM_ELECTRONS" => unread = value.parse().ok().map(|electrons: usize| electrons / 2),
                _ => {}
            }
        } else if !line.trim_start().starts_with('#') {
            match section.as_str() {
                "AO_ZETA" => results.exponents.extend(words.map(number).collect::<Result<Vec<_>, _>>()?),
                "ATOM_CHARGES" => results.charges.extend(words.map(number).collect::<Result<Vec<_>, _>>()?),
                // The occupied orbitals come first, and each starts a line.
                "LMO_VECTORS" => {
                    words.map(number).try_for_each(|value| value.map(|value| orbital.push(value)))?;
                    if orbital.len() == results.density.size() {
                        results.density.occupy(&std::mem::take(&mut orbital));
                        unread = unread.map(|count| count - 1);
                    }
                }
                _ => {}
            }
        }
        line.clear();
    }
    let Results { charges, exponents, density, .. } = &results;
    if charges.len() != nuclei.len() || exponents.len() != density.size() || unread != Some(0) {
        return Err("its auxiliary file is incomplete; the temporary folder may be full".into());
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_report_of_convergence_with_no_error_passes() {
        let boxed = |line: &str| {
            let title = " *  Error and normal termination messages reported in this calculation *";
            format!(" ***\n{title}\n *   *\n * {line} *\n * JOB ENDED NORMALLY *\n ***\n\n TOTAL JOB TIME")
        };
        assert_eq!(complaint(&boxed("THE SCF CALCULATION FAILED.")).unwrap(), "\"THE SCF CALCULATION FAILED.\"");
        assert!(complaint(" * JOB ENDED NORMALLY *").unwrap().contains(CONVERGED));
        assert_eq!(complaint(" SCF FIELD WAS ACHIEVED\n * JOB ENDED NORMALLY *"), None);
    }
}
