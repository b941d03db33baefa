//! The weighted mean and spread of each site's shift over frames, in constant memory.

use std::collections::HashMap;

use nmr_molecule::Flags;
use nmr_units::Shift;

use crate::system::System;
use crate::{Row, Site};

struct Running {
    site: Site,
    /// The index of the site's residue, which orders the rows.
    residue: usize,
    weight: f64,
    mean: f64,
    /// The weighted sum of squared departures from the mean, by West's update.
    squares: f64,
    frames: usize,
    flags: Flags,
}

impl Running {
    fn new((site, &residue): (&Site, &usize)) -> Self {
        Self { site: site.clone(), residue, weight: 0.0, mean: 0.0, squares: 0.0, frames: 0, flags: Flags::default() }
    }

    fn add(&mut self, Shift(value): Shift, flags: Flags, weight: f64) {
        let departure = value - self.mean;
        self.weight += weight;
        self.mean += departure * (weight / self.weight);
        self.squares += weight * departure * (value - self.mean);
        self.frames += 1;
        self.flags |= flags;
    }
}

pub(crate) struct Average(Vec<Running>);

impl Average {
    pub(crate) fn new(system: &System) -> Self {
        Self(system.sites.iter().zip(&system.residues).map(Running::new).collect())
    }

    /// Adds a frame. `other` is its own system, where its atoms are not those that the average started with.
    pub(crate) fn add(&mut self, other: Option<&System>, shifts: &[Shift], flags: &[Flags], weight: f64) {
        let rows = other.map_or_else(|| (0..shifts.len()).collect(), |system| self.rows_of(system));
        for (row, (&shift, &flags)) in rows.into_iter().zip(shifts.iter().zip(flags)).filter(|_| weight > 0.0) {
            self.0[row].add(shift, flags, weight);
        }
    }

    /// The row of each of a system's sites. A proton that earlier frames lacked gets a new one.
    fn rows_of(&mut self, system: &System) -> Vec<usize> {
        let key = |residue: usize, site: &Site| (residue, site.atom.clone());
        let known: HashMap<_, _> = self.0.iter().enumerate().map(|(k, row)| (key(row.residue, &row.site), k)).collect();
        let row = |(site, residue): (&Site, &usize)| {
            known.get(&key(*residue, site)).copied().unwrap_or_else(|| {
                self.0.push(Running::new((site, residue)));
                self.0.len() - 1
            })
        };
        system.sites.iter().zip(&system.residues).map(row).collect()
    }

    pub(crate) fn into_rows(mut self) -> Vec<Row> {
        self.0.sort_by_key(|row| row.residue);
        let row = |Running { site, weight, mean, squares, frames, flags, .. }| Row {
            site,
            shift: Shift(mean),
            spread: (squares / weight).max(0.0).sqrt(),
            frames,
            flags,
        };
        self.0.into_iter().filter(|row| row.frames > 0).map(row).collect()
    }
}
