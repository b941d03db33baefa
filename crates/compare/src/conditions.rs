//! The conditions that a list states.

use nmr_formats::ShiftList;
use nmr_predict::{Ph, Sample};

/// Gives `sample` the list's pH and temperature, where they are `open`. Also gives a line for each that it takes.
pub fn take_conditions(
    list: &ShiftList,
    sample: &mut Sample,
    [ph_is_open, temperature_is_open]: [bool; 2],
) -> Vec<String> {
    let (stated, name, mut lines) = (list.stated_conditions(), &list.name, Vec::new());
    if let Some(ph) = stated.ph.filter(|_| ph_is_open) {
        lines.push(format!("{name}: its pH of {ph} decides the charges that the structure leaves open"));
        sample.ph = Ph::Assumed(ph);
    }
    if let Some(temperature) = stated.temperature.filter(|_| temperature_is_open) {
        lines.push(format!("{name}: predicting at its temperature of {temperature} K"));
        sample.temperature = temperature;
    }
    if list.axes_reordered {
        lines.push(format!("{name}: its axes are not in the order of its atoms' names, and were told by their values"));
    }
    lines
}
