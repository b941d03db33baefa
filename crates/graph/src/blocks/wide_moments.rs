//! The moments of the heavy atoms within 8.5 Å, in six shells and with the 16 harmonics up to rank 3.

use crate::block::{Block, Measure, PullBack, Rows, SharedPreparation};
use crate::moments::{Moments, Shell};

pub const BLOCK: Block =
    Block::new("wide_moments", Rows::Sites, || Own::columns(SHELLS), prepare).with_backward(differentiate);
const SHELLS: [Shell; 6] =
    [[1.4, 0.9, 0.8], [2.2, 1.0, 0.9], [3.0, 1.1, 0.75], [3.9, 1.4, 0.6], [5.1, 1.8, 0.4], [6.7, 1.8, 0.25]];
type Own = Moments<6, 2>;

fn prepare(shared: &SharedPreparation) -> Measure {
    let moments = Own::new(SHELLS, shared.topology, shared.protein_residues());
    Box::new(move |frame| [moments.measure(frame.positions), Vec::new(), Vec::new()])
}

fn differentiate(shared: &SharedPreparation) -> PullBack {
    let moments = Own::new(SHELLS, shared.topology, shared.protein_residues());
    Box::new(move |frame, upstream, slopes| moments.add_slopes(frame.positions, upstream, slopes))
}
