//! The weighted mean and spread of each site's values over frames, in constant memory.

use std::collections::{BTreeMap, HashMap};

use nmr_molecule::{Flag, Flags, Monomer, ResidueId};

use crate::network::{Mean, Network, Values};
use crate::prediction::{FLAG_SHARE, Site, Support};
use crate::sampling::{Block, Sampler};
use crate::system::{Rank, System};

struct Running {
    mean: Mean,
    rank: Rank,
    weight: f64,
    /// The weight of the frames that have each flag. It is empty until one does.
    flagged: Vec<f64>,
    /// The weighted sum of the first number's squared departures from its mean, by West's update.
    squares: f64,
    /// Whether a frame gave it no value.
    was_left_out: bool,
}

impl Running {
    fn new<N: Network>(system: &System<N>, index: usize) -> Self {
        let (site, names) = (system.sites[index].clone(), system.names[index].clone());
        let mean = Mean {
            site,
            residue: system.places[index].0,
            names,
            numbers: vec![0.0; N::WIDTH],
            spread: 0.0,
            frames: 0,
            flags: Flags::default(),
            position: None,
            support: Support::default(),
        };
        Self { mean, rank: system.places[index].1, weight: 0.0, flagged: Vec::new(), squares: 0.0, was_left_out: false }
    }

    fn add(&mut self, numbers: &[f64], flags: Flags, weight: f64) {
        if numbers[0].is_nan() {
            self.was_left_out = true;
            return;
        }
        let departure = numbers[0] - self.mean.numbers[0];
        self.weight += weight;
        for (mean, number) in self.mean.numbers.iter_mut().zip(numbers) {
            *mean += (number - *mean) * (weight / self.weight);
        }
        self.squares += weight * departure * (numbers[0] - self.mean.numbers[0]);
        self.mean.frames += 1;
        if flags != Flags::default() {
            self.flagged.resize(Flag::COUNT, 0.0);
            flags.iter().for_each(|flag| self.flagged[flag as usize] += weight);
        }
    }
}

pub(crate) struct Average {
    rows: Vec<Running>,
    /// That of the system that the average started with.
    sequence: Vec<Monomer>,
    /// For each residue, its other states and disulfides in frames with their own system, and those frames' weight.
    variants: BTreeMap<usize, Vec<(Monomer, f64)>>,
    weight: f64,
    sampler: Sampler,
}

impl Average {
    pub(crate) fn new<N: Network>(system: &System<N>) -> Self {
        let rows = (0..system.sites.len()).map(|index| Running::new(system, index)).collect();
        Self {
            rows,
            sequence: system.sequence.clone(),
            variants: BTreeMap::new(),
            weight: 0.0,
            sampler: Sampler::default(),
        }
    }

    /// Adds a frame. `other` is its own system, where its atoms are not those that the average started with.
    pub(crate) fn add<N: Network>(&mut self, other: Option<&System<N>>, values: &Values, weight: f64, replica: usize) {
        if weight == 0.0 {
            return;
        }
        self.weight += weight;
        let rows = other.map_or_else(|| (0..values.flags.len()).collect(), |system| self.rows_of(system));
        let of_sites = values.numbers.chunks(N::WIDTH).zip(&values.flags);
        self.sampler.start_frame(replica);
        for (site, (row, (numbers, &flags))) in rows.into_iter().zip(of_sites).enumerate() {
            self.sampler.add(row, numbers[0], weight);
            let row = &mut self.rows[row];
            row.add(numbers, flags, weight);
            row.mean.position = row.mean.position.or(values.positions.get(site).copied());
        }
        let same = |a: &Monomer, b: &Monomer| (a.state, &a.cross_links) == (b.state, &b.cross_links);
        for (index, own) in other.iter().flat_map(|system| system.sequence.iter().enumerate()) {
            if !same(own, &self.sequence[index]) {
                let variants = self.variants.entry(index).or_default();
                match variants.iter_mut().find(|variant| same(&variant.0, own)) {
                    Some(variant) => variant.1 += weight,
                    None => variants.push((own.clone(), weight)),
                }
            }
        }
    }

    /// The row of each of a system's sites. A proton that earlier frames lacked gets a new one.
    fn rows_of<N: Network>(&mut self, system: &System<N>) -> Vec<usize> {
        let key = |residue: usize, site: &Site| (residue, site.atom.clone());
        let known: HashMap<_, _> =
            self.rows.iter().enumerate().map(|(k, row)| (key(row.mean.residue, &row.mean.site), k)).collect();
        let row = |index: usize| {
            known.get(&key(system.places[index].0, &system.sites[index])).copied().unwrap_or_else(|| {
                self.rows.push(Running::new(system, index));
                self.rows.len() - 1
            })
        };
        (0..system.sites.len()).map(row).collect()
    }

    /// The residues with an atom that was left out of every frame.
    pub(crate) fn without_values(&self) -> Vec<ResidueId> {
        let mut residues: Vec<_> =
            self.rows.iter().filter(|row| row.was_left_out && row.mean.frames == 0).map(|row| &row.mean).collect();
        residues.dedup_by_key(|mean| mean.residue);
        residues.into_iter().map(|mean| mean.site.residue.clone()).collect()
    }

    /// The rows that any frame counted for, each residue in the state that has the most weight, and the blocks of frames.
    pub(crate) fn finish(mut self) -> (Vec<Mean>, Vec<Monomer>, Vec<Block>) {
        for (index, Running { mean, weight, flagged, .. }) in self.rows.iter_mut().enumerate() {
            let shares = Flag::all().zip(&*flagged).filter(|own| *own.1 > 0.0).map(|(flag, own)| (flag, own / *weight));
            let (flag_shares, sampling) = (Vec::from_iter(shares), self.sampler.sampling(index));
            let common = flag_shares.iter().filter(|own| own.1 >= FLAG_SHARE - 1e-9).map(|own| own.0);
            mean.flags = common.chain(sampling.is_unconverged.then_some(Flag::Unconverged)).collect();
            mean.support = Support { weight: *weight, flag_shares, sampling };
        }
        for (index, mut variants) in self.variants {
            let rest = self.weight - variants.iter().map(|variant| variant.1).sum::<f64>();
            variants.push((self.sequence[index].clone(), rest));
            let order = |a: &(Monomer, f64), b: &(Monomer, f64)| {
                a.1.total_cmp(&b.1).then((a.0.state as u8).cmp(&(b.0.state as u8)))
            };
            variants.into_iter().max_by(order).into_iter().for_each(|best| self.sequence[index] = best.0);
        }
        self.rows.sort_by(|a, b| {
            (a.mean.residue, a.rank, &a.mean.site.atom).cmp(&(b.mean.residue, b.rank, &b.mean.site.atom))
        });
        let finish =
            |Running { mean, weight, squares, .. }| Mean { spread: (squares / weight).max(0.0).sqrt(), ..mean };
        (
            self.rows.into_iter().filter(|row| row.mean.frames > 0).map(finish).collect(),
            self.sequence,
            self.sampler.blocks().into(),
        )
    }
}
