//! Tells the axes of a peak list by their values, where they are not in the order of the assignments.

/// One peak: the atoms of its assignment, and its values.
pub(super) type Peak<'a> = (Vec<&'a str>, Vec<Option<f64>>);

/// Spectra have no more dimensions.
const MOST_AXES: usize = 5;

/// For each place in an assignment, the column that holds its value, if that is clearly not the one at the same place.
pub(super) fn reordering(peaks: &[Peak], axes: usize) -> Option<Vec<usize>> {
    if axes > MOST_AXES {
        return None;
    }
    let misfits_of = |place: usize, column: usize| {
        let misfits = |(atoms, values): &&Peak| Some(!is_possible(atoms.get(place)?, (*values.get(column)?)?));
        peaks.iter().filter(|peak| misfits(peak) == Some(true)).count()
    };
    let table: Vec<Vec<_>> =
        (0..axes).map(|place| (0..axes).map(|column| misfits_of(place, column)).collect()).collect();
    let misfits = |order: &[usize]| order.iter().zip(&table).map(|(&column, row)| row[column]).sum::<usize>();
    let moved = |order: &[usize]| order.iter().enumerate().filter(|(place, column)| place != *column).count();
    let mut orders = vec![Vec::new()];
    for _ in 0..axes {
        let extend = |order: &Vec<usize>| {
            let unused = (0..axes).filter(|column| !order.contains(column));
            Vec::from_iter(unused.map(|column| [&order[..], &[column]].concat()))
        };
        orders = orders.iter().flat_map(extend).collect();
    }
    let as_listed = misfits(&orders[0]);
    let best = orders.into_iter().min_by_key(|order| (misfits(order), moved(order)))?;
    (2 * misfits(&best) < as_listed).then_some(best)
}

/// Whether a diamagnetic protein's atom can have this shift in ppm, with room for misreferencing.
fn is_possible(atom: &str, shift: f64) -> bool {
    let atom = atom.to_ascii_uppercase();
    let range = match atom.strip_prefix("15").or(atom.strip_prefix("13")).or(atom.strip_prefix('1')).unwrap_or(&atom) {
        "N" => 90.0..150.0,
        "CA" => 35.0..80.0,
        "C" | "CO" | "C'" => 160.0..195.0,
        name if name.starts_with(['H', 'Q', 'M']) => -5.0..16.0,
        name if name.starts_with('N') && name != "NH" => 20.0..270.0,
        name if name.starts_with('C') => 8.0..195.0,
        _ => return true,
    };
    range.contains(&shift)
}
