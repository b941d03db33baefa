//! The moments of the heavy atoms within 6.2 Å, in three shells and with eight harmonics.

use crate::block::{Block, Measure, PullBack, Rows, SharedPreparation};
use crate::moments::{Moments, Shell};

pub const BLOCK: Block =
    Block::new("near_moments", Rows::Sites, || Own::columns(SHELLS), prepare).with_backward(differentiate);
const SHELLS: [Shell; 3] = [[1.9, 1.4, 1.0], [3.1, 1.5, 0.7], [4.4, 1.8, 0.5]];
type Own = Moments<3, 1>;

fn prepare(shared: &SharedPreparation) -> Measure {
    let moments = Own::new(SHELLS, shared.topology, shared.protein_residues());
    Box::new(move |frame| [moments.measure(frame.positions), Vec::new(), Vec::new()])
}

fn differentiate(shared: &SharedPreparation) -> PullBack {
    let moments = Own::new(SHELLS, shared.topology, shared.protein_residues());
    Box::new(move |frame, upstream, slopes| moments.add_slopes(frame.positions, upstream, slopes))
}
