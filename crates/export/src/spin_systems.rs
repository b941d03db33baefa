//! Writes each shift tensor as a lone spin, for the programs that simulate solid-state spectra.

use std::f64::consts::{PI, TAU};
use std::io::{self, Write};

use nmr_predict::{Principal, TensorPrediction, TensorRow};
use serde_json::json;

use crate::PROGRAM;
use crate::magres::label;

/// A shift tensor in Haeberlen's convention.
struct Spin {
    label: String,
    isotope: &'static str,
    /// In ppm.
    shift: f64,
    /// In ppm: σzz − σiso, which is the opposite of the shift's reduced anisotropy.
    zeta: f64,
    eta: f64,
    /// In radians, from the principal axes to the file's frame.
    angles: [f64; 3],
}

fn spins(prediction: &TensorPrediction) -> io::Result<Vec<Spin>> {
    let spin = |TensorRow { site, tensor, summary, .. }: &TensorRow| {
        let isotope = ["1H", "13C", "15N"].into_iter().find(|own| site.atom.starts_with(&own[own.len() - 1..]))?;
        let shift = summary.shift?;
        let own = Principal { values: shift.principal.map(|own| -own), ..tensor.principal() };
        let (zeta, eta, angles) = (own.anisotropy() / 1.5, own.asymmetry(), own.haeberlen_angles());
        Some(Spin { label: label(site), isotope, shift: shift.isotropic.shift.0, zeta, eta, angles })
    };
    let spins: Vec<_> = prediction.rows.iter().filter_map(spin).collect();
    let refusal = "none of these atoms has a shift tensor: choose others, or write csv or magres";
    if spins.is_empty() { Err(io::Error::new(io::ErrorKind::InvalidInput, refusal)) } else { Ok(spins) }
}

/// A `spinsys` block for each atom.
pub(crate) fn write_simpson(prediction: &TensorPrediction, out: &mut impl Write) -> io::Result<()> {
    let spins = spins(prediction)?;
    writeln!(out, "# From {PROGRAM}. A SIMPSON input takes one of these blocks.")?;
    for Spin { label, isotope, shift, zeta, eta, angles } in spins {
        let [alpha, beta, gamma] = angles.map(f64::to_degrees);
        writeln!(out, "\n# {label}\nspinsys {{\n  channels {isotope}\n  nuclei {isotope}")?;
        writeln!(out, "  shift 1 {shift:.3}p {:.3}p {eta:.4} {alpha:.2} {beta:.2} {gamma:.2}\n}}", -zeta)?;
    }
    Ok(())
}

/// The list of spin systems that mrsimulator's `load_spin_systems` reads.
pub(crate) fn write_mrsimulator(prediction: &TensorPrediction, out: &mut impl Write) -> io::Result<()> {
    for (index, Spin { label, isotope, shift, zeta, eta, angles }) in spins(prediction)?.into_iter().enumerate() {
        // Its angles turn the tensor, where SIMPSON's turn the axes.
        let turned = [(PI - angles[0]).rem_euclid(TAU), angles[1], (PI - angles[2]).rem_euclid(TAU)];
        let [alpha, beta, gamma] = turned.map(|own| format!("{own:.5} rad"));
        let tensor = json!({"zeta": format!("{zeta:.3} ppm"), "eta": (eta * 1e4).round() / 1e4, "alpha": alpha, "beta": beta, "gamma": gamma});
        let shift = format!("{shift:.3} ppm");
        let site = json!({"label": label, "isotope": isotope, "isotropic_chemical_shift": shift, "shielding_symmetric": tensor});
        write!(out, "{}\n{}", if index == 0 { "[" } else { "," }, json!({"name": label, "sites": [site]}))?;
    }
    writeln!(out, "\n]")
}
