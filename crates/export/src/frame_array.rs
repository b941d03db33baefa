//! Keeps every frame's values until the rows of the averaged table are known.

use std::collections::HashMap;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use nmr_predict::Site;

/// The values of many frames, which may differ in their atoms, in a file or in memory.
#[derive(Debug)]
pub struct FrameArray<S: Write> {
    store: BufWriter<S>,
    /// The values of each site.
    width: usize,
    /// The different lists of atoms.
    layouts: Vec<Vec<Site>>,
    /// For each frame, the index of its list.
    frames: Vec<usize>,
}

impl<S: Read + Write + Seek> FrameArray<S> {
    /// Starts an array with no frames. `store` is empty, and each site has `width` values.
    pub fn new(store: S, width: usize) -> Self {
        Self { store: BufWriter::new(store), width, layouts: Vec::new(), frames: Vec::new() }
    }

    /// Appends a frame.
    /// # Errors
    /// Fails if the store does.
    pub fn push(&mut self, sites: &[Site], values: impl IntoIterator<Item = f64>) -> io::Result<()> {
        let known = self.layouts.iter().rposition(|layout| layout == sites);
        self.frames.push(known.unwrap_or(self.layouts.len()));
        self.layouts.extend(known.is_none().then(|| sites.to_vec()));
        self.store.write_all(&values.into_iter().flat_map(f64::to_ne_bytes).collect::<Vec<_>>())
    }

    /// How many frames it has.
    pub fn frames(&self) -> usize {
        self.frames.len()
    }

    /// Shows `visit` each frame's values of `sites`, with NaN for a site that the frame lacks.
    /// # Errors
    /// Fails if the store or `visit` does.
    pub fn replay(self, sites: &[&Site], mut visit: impl FnMut(&[f64]) -> io::Result<()>) -> io::Result<()> {
        let columns: HashMap<_, _> = sites.iter().copied().zip(0..).collect();
        let columns_of = |layout: &Vec<Site>| layout.iter().map(|site| columns.get(site).copied()).collect();
        let layouts: Vec<Vec<Option<usize>>> = self.layouts.iter().map(columns_of).collect();
        let mut store = BufReader::new(self.store.into_inner()?);
        store.rewind()?;
        for layout in self.frames.iter().map(|&layout| &layouts[layout]) {
            let mut bytes = vec![0; layout.len() * self.width * size_of::<f64>()];
            store.read_exact(&mut bytes)?;
            let mut row = vec![f64::NAN; sites.len() * self.width];
            for (column, stored) in layout.iter().zip(bytes.as_chunks().0.chunks(self.width)) {
                let cells = column.map_or(&mut [][..], |column| &mut row[column * self.width..]);
                cells.iter_mut().zip(stored).for_each(|(cell, &bytes)| *cell = f64::from_ne_bytes(bytes));
            }
            visit(&row)?;
        }
        Ok(())
    }
}
