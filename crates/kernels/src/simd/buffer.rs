//! Working memory that starts on a cache line, so that no aligned vector straddles two.

use std::ops::{Deref, DerefMut};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([f32; LINE]);

const LINE: usize = 16;

/// A slice of `f32`, at least as long as was asked for.
#[derive(Clone, Default)]
pub(crate) struct Buffer(Vec<CacheLine>);

impl Buffer {
    pub fn zeros(length: usize) -> Self {
        let mut buffer = Self::default();
        buffer.grow(length);
        buffer
    }

    /// Appends zeros if the buffer is shorter than `length`.
    pub fn grow(&mut self, length: usize) {
        if length > self.len() {
            self.0.resize(length.div_ceil(LINE), CacheLine([0.0; LINE]));
        }
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        // SAFETY: a line is exactly `LINE` initialised values, with no padding.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() * LINE) }
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        // SAFETY: as in `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len() * LINE) }
    }
}
