//! The weighted mean and spread of each site's values over frames, in constant memory.

use std::collections::HashMap;

use nmr_molecule::{Flags, SmolStr};

use crate::Site;
use crate::network::{Network, Values};
use crate::system::System;

/// One site's result over all frames.
pub(crate) struct Mean {
    pub site: Site,
    /// The index of the site's residue, which orders the rows.
    pub residue: usize,
    pub listed_name: Option<SmolStr>,
    pub numbers: Vec<f64>,
    /// The standard deviation of the first number.
    pub spread: f64,
    pub frames: usize,
    pub flags: Flags,
}

struct Running {
    mean: Mean,
    weight: f64,
    /// The weighted sum of the first number's squared departures from its mean, by West's update.
    squares: f64,
}

impl Running {
    fn new<N: Network>(system: &System<N>, index: usize) -> Self {
        let (site, listed_name) = (system.sites[index].clone(), system.listed_names[index].clone());
        let mean = Mean {
            site,
            residue: system.residues[index],
            listed_name,
            numbers: vec![0.0; N::WIDTH],
            spread: 0.0,
            frames: 0,
            flags: Flags::default(),
        };
        Self { mean, weight: 0.0, squares: 0.0 }
    }

    fn add(&mut self, numbers: &[f64], flags: Flags, weight: f64) {
        let departure = numbers[0] - self.mean.numbers[0];
        self.weight += weight;
        for (mean, number) in self.mean.numbers.iter_mut().zip(numbers) {
            *mean += (number - *mean) * (weight / self.weight);
        }
        self.squares += weight * departure * (numbers[0] - self.mean.numbers[0]);
        self.mean.frames += 1;
        self.mean.flags |= flags;
    }
}

pub(crate) struct Average(Vec<Running>);

impl Average {
    pub(crate) fn new<N: Network>(system: &System<N>) -> Self {
        Self((0..system.sites.len()).map(|index| Running::new(system, index)).collect())
    }

    /// Adds a frame. `other` is its own system, where its atoms are not those that the average started with.
    pub(crate) fn add<N: Network>(&mut self, other: Option<&System<N>>, values: &Values, weight: f64) {
        let rows = other.map_or_else(|| (0..values.flags.len()).collect(), |system| self.rows_of(system));
        let of_sites = values.numbers.chunks(N::WIDTH).zip(&values.flags);
        for (row, (numbers, &flags)) in rows.into_iter().zip(of_sites).filter(|_| weight > 0.0) {
            self.0[row].add(numbers, flags, weight);
        }
    }

    /// The row of each of a system's sites. A proton that earlier frames lacked gets a new one.
    fn rows_of<N: Network>(&mut self, system: &System<N>) -> Vec<usize> {
        let key = |residue: usize, site: &Site| (residue, site.atom.clone());
        let known: HashMap<_, _> =
            self.0.iter().enumerate().map(|(k, row)| (key(row.mean.residue, &row.mean.site), k)).collect();
        let row = |index: usize| {
            known.get(&key(system.residues[index], &system.sites[index])).copied().unwrap_or_else(|| {
                self.0.push(Running::new(system, index));
                self.0.len() - 1
            })
        };
        (0..system.sites.len()).map(row).collect()
    }

    pub(crate) fn into_means(mut self) -> Vec<Mean> {
        self.0.sort_by_key(|row| row.mean.residue);
        let finish =
            |Running { mean, weight, squares, .. }| Mean { spread: (squares / weight).max(0.0).sqrt(), ..mean };
        self.0.into_iter().filter(|row| row.mean.frames > 0).map(finish).collect()
    }
}
