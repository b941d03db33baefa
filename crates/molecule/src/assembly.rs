//! Where the copies of a header's first assembly would touch the protein.

use glam::{DAffine3, DVec3};

use crate::found::Found;
use crate::{Flag, Frame, Grid, Listing};

/// The positions that the first assembly gives to copies of the protein's atoms, where they are near the file's own.
pub(crate) fn first_copies(listing: &Listing, residues: &[Found], frame: &Frame) -> Vec<DVec3> {
    let Some([first, copies @ ..]) = listing.assemblies.first().map(|assembly| &assembly.copies[..]) else {
        return Vec::new();
    };
    // An assembly may move the file's own atoms too, so each copy is taken as the first one sees it.
    let moved = copies.iter().map(|copy| (copy, first.operator.inverse() * copy.operator));
    let moved: Vec<_> = moved.filter(|own| own.1.is_finite() && !own.1.abs_diff_eq(DAffine3::IDENTITY, 1e-3)).collect();
    // A simulation that kept the header of its crystal has moved since.
    if moved.is_empty() || frame.cell.is_some() {
        return Vec::new();
    }
    let mut records: Vec<_> = residues.iter().flat_map(|residue| &residue.heavy).map(|atom| atom.1).collect();
    records.sort_unstable();
    // A hydrogen lies up to 1.1 Å nearer than its carrier.
    let reach = Flag::Interface.reach() + 1.1;
    let grid = Grid::new(records.iter().map(|&record| (record, frame.positions[record])), reach);
    let middle = records.iter().map(|&record| frame.positions[record]).sum::<DVec3>() / records.len() as f64;
    let radius = records.iter().map(|&record| frame.positions[record].distance(middle)).fold(0.0, f64::max);
    let mut near = Vec::new();
    for (copy, operator) in moved {
        if operator.transform_point3(middle).distance(middle) < 2.0 * radius + reach {
            let ranges =
                copy.records.iter().map(|own| [own.start, own.end].map(|end| records.partition_point(|&k| k < end)));
            let atoms = ranges.flat_map(|[start, end]| &records[start..end.max(start)]);
            let positions = atoms.map(|&record| operator.transform_point3(frame.positions[record]));
            near.extend(positions.filter(|&position| grid.any_near(position, reach, |_, _| true)));
        }
    }
    near
}
