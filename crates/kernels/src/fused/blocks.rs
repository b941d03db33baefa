//! Parallel sums that do not depend on the number of threads.
//!
//! Atoms are cut into blocks of a fixed size. A block's results go to its worker's own memory, and are added to the
//! totals in the order of the blocks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::simd::Buffer;

/// The atoms in a block. Changing this changes the rounding of every sum.
pub(super) const BLOCK: usize = 96;

struct Queue<Worker, Merge> {
    started: usize,
    merged: usize,
    finished: BTreeMap<usize, Worker>,
    idle: Vec<Worker>,
    merge: Merge,
}

/// Runs `work` on each block of `0..count` in parallel, and `merge` on each in order.
pub(super) fn for_each_block<Worker: Send>(
    count: usize,
    new_worker: impl Fn() -> Worker + Sync,
    work: impl Fn(&mut Worker, Range<usize>) + Sync,
    merge: impl FnMut(&mut Worker, Range<usize>) + Send,
) {
    let blocks = count.div_ceil(BLOCK);
    let range = |block: usize| block * BLOCK..count.min((block + 1) * BLOCK);
    let queue = Mutex::new(Queue { started: 0, merged: 0, finished: BTreeMap::new(), idle: Vec::new(), merge });
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    // Blocks start in order, so few wait to be merged.
    let take = || {
        let mut queue = lock();
        queue.started += 1;
        (queue.started <= blocks).then(|| (queue.started - 1, queue.idle.pop()))
    };
    (0..blocks.min(rayon::current_num_threads())).into_par_iter().for_each(|_| {
        while let Some((block, worker)) = take() {
            let mut worker = worker.unwrap_or_else(&new_worker);
            work(&mut worker, range(block));
            let queue = &mut *lock();
            queue.finished.insert(block, worker);
            while let Some(mut worker) = queue.finished.remove(&queue.merged) {
                (queue.merge)(&mut worker, range(queue.merged));
                queue.merged += 1;
                queue.idle.push(worker);
            }
        }
    });
}

/// One block's sums for the few rows of a large matrix that it touches.
pub(super) struct SparseRows {
    width: usize,
    /// For each row of the matrix, its place among `values`.
    places: Vec<Option<u32>>,
    touched: Vec<usize>,
    pub values: Buffer,
}

impl SparseRows {
    pub fn new(rows: usize, width: usize) -> Self {
        Self { width, places: vec![None; rows], touched: Vec::new(), values: Buffer::default() }
    }

    /// The place of a row, which starts as zeros.
    #[inline]
    pub fn place(&mut self, row: usize) -> u32 {
        *self.places[row].get_or_insert_with(|| {
            self.touched.push(row);
            self.values.grow(self.touched.len() * self.width);
            self.touched.len() as u32 - 1
        })
    }

    #[inline]
    pub fn row(&mut self, row: usize) -> &mut [f32] {
        let start = self.place(row) as usize * self.width;
        &mut self.values[start..start + self.width]
    }

    /// Hands over each touched row and forgets it.
    pub fn drain(&mut self, mut take: impl FnMut(usize, &[f32])) {
        for (place, row) in self.touched.drain(..).enumerate() {
            let values = &mut self.values[place * self.width..][..self.width];
            take(row, values);
            values.fill(0.0);
            self.places[row] = None;
        }
    }
}

/// Adds a block's sums to the totals and clears them.
pub(super) fn drain_into(totals: &mut [f32], sums: &mut [f32]) {
    for (total, sum) in totals.iter_mut().zip(sums) {
        *total += std::mem::take(sum);
    }
}
