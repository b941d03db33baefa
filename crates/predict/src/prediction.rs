//! A table of shifts, and what follows from it.

use nmr_formats::Truncation;
use nmr_molecule::{DVec3, Flag, Flags, Monomer, Note, ResidueId, Sample, SmolStr};
use nmr_shift::Estimate;
use nmr_units::Shift;

use crate::sampling::{Block, Sampling};
use crate::summary;

/// A row has a flag if that holds in at least this share of its frames' weight.
pub const FLAG_SHARE: f64 = 0.1;

/// An atom that gets a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// Its residue's place in the file.
    pub residue: ResidueId,
    /// The three-letter code of the amino acid, or of a modified residue's parent.
    pub residue_name: &'static str,
    /// The PDB v3 name.
    pub atom: SmolStr,
}

/// The values of one frame. Tensors are those after the frame's superposition on the structure.
#[derive(Clone, Copy, Debug)]
pub struct FrameValues<'a> {
    /// The frame's number, from 0.
    pub index: usize,
    /// How many frames will be predicted, where that is known.
    pub total: Option<usize>,
    /// The atoms.
    pub sites: &'a [Site],
    /// Each site's [`FRAME_COLUMNS`](crate::Head::FRAME_COLUMNS) in ppm, or NaN if it is left out of this frame.
    pub values: &'a [f64],
}

/// What a row of shifts and a row of tensors both have.
pub trait AnyRow {
    /// The atom, and the reasons for caution.
    fn site_and_flags(&self) -> (&Site, Flags);

    /// How well the frames support it.
    fn support(&self) -> &Support;

    /// Whether the halves of the run disagree, and by over about half of a usual error bar.
    fn drifts(&self) -> bool {
        self.support().sampling.drift.abs() > notable_drift(&self.site_and_flags().0.atom)
    }
}

/// In ppm: the least difference between the halves of a run that matters for an atom of this name.
pub fn notable_drift(atom: &str) -> f64 {
    match atom.bytes().next() {
        Some(b'H') => 0.15,
        Some(b'C') => 0.5,
        _ => 1.0,
    }
}

/// What a row's frames say beyond its mean.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Support {
    /// The sum of their weights, of which the largest in the run is 1.
    pub weight: f64,
    /// Each flag that any of them has, with the share of the weight that it holds in.
    pub flag_shares: Vec<(Flag, f64)>,
    /// The sampling error.
    pub sampling: Sampling,
}

/// What a row took from measured references.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Borrowed {
    /// The share of their residuals, from 0 to 1.
    pub share: f64,
    /// In ppm: what that added to its shift.
    pub shift: f64,
}

impl AnyRow for Row {
    fn site_and_flags(&self) -> (&Site, Flags) {
        (&self.site, self.flags)
    }

    fn support(&self) -> &Support {
        &self.support
    }
}

/// One atom's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The atom.
    pub site: Site,
    /// The index of its residue in the prediction's sequence.
    pub residue: usize,
    /// The mean over frames.
    pub shift: Shift,
    /// The error bar, in ppm: two in three measured shifts lie within it.
    pub sigma: f64,
    /// The means over frames that [`sigma_of_mean`](crate::sigma_of_mean) makes it from.
    pub frame_sigmas: [f64; 2],
    /// The standard deviation over frames, in ppm. It is not an error bar.
    pub spread: f64,
    /// How many frames counted.
    pub frames: usize,
    /// The reasons for caution that hold in [`FLAG_SHARE`] of their weight.
    pub flags: Flags,
    /// In Å: where the atom is in its first frame, if it has a structure.
    pub position: Option<DVec3>,
    /// How well the frames support it.
    pub support: Support,
    /// What it took from references.
    pub borrowed: Borrowed,
}

impl Row {
    /// A row of one frame, with no flags.
    pub fn new(site: Site, residue: usize, Estimate { shift, sigma }: Estimate) -> Self {
        let (spread, flags, position, support, borrowed) = Default::default();
        Self {
            site,
            residue,
            shift,
            sigma,
            frame_sigmas: [sigma; 2],
            spread,
            frames: 1,
            flags,
            position,
            support,
            borrowed,
        }
    }
}

/// A table of shifts or of tensors, and what the user should know about it.
#[derive(Clone, Debug)]
pub struct Prediction<R = Row> {
    /// In the order of the file's residues.
    pub rows: Vec<R>,
    /// Every residue of the structure, with or without rows.
    pub sequence: Vec<Monomer>,
    /// The conditions that it is for.
    pub sample: Sample,
    /// How many frames were predicted.
    pub frames: usize,
    /// What preparation left out or decided.
    pub notes: Vec<Note>,
    /// The files whose last frame was incomplete.
    pub truncations: Vec<Truncation>,
    /// The blocks of frames that each row's sampling error comes from.
    pub blocks: Vec<Block>,
    /// A line for each reference that it borrowed from.
    pub references: Vec<String>,
    /// Whether its shifts are not predicted at all, but measured ones that are to be written. They have no error bars.
    pub is_measured: bool,
}

impl<R: AnyRow> Prediction<R> {
    /// A table of one frame, with nothing to tell of it.
    pub fn new(rows: Vec<R>, sequence: Vec<Monomer>, sample: Sample) -> Self {
        let (notes, truncations, blocks, references, is_measured) = Default::default();
        Self { rows, sequence, sample, frames: 1, notes, truncations, blocks, references, is_measured }
    }

    /// The median over the rows of how many independent frames their means are worth.
    pub fn effective_frames(&self) -> f64 {
        let mut counts: Vec<_> = self.rows.iter().map(|row| row.support().sampling.effective_frames.max(1.0)).collect();
        counts.sort_by(f64::total_cmp);
        counts.get(counts.len() / 2).copied().unwrap_or(1.0)
    }

    /// The residues with a row whose two halves of the run disagree.
    pub fn drifting(&self) -> Vec<&ResidueId> {
        let mut residues: Vec<_> =
            self.rows.iter().filter(|row| row.drifts()).map(|row| &row.site_and_flags().0.residue).collect();
        residues.dedup();
        residues
    }

    /// All that the user should be told, a line each: truncated files, notes, references, the residues that carry each
    /// flag, and those that drift.
    pub fn warnings(&self) -> Vec<String> {
        let rows = self.rows.iter().map(R::site_and_flags).map(|(site, flags)| (&site.residue, flags));
        let flags = Flag::all().filter_map(|flag| summary::flagged(rows.clone(), flag));
        let notes = self.notes.iter().map(ToString::to_string);
        let drifting =
            summary::stretches(self.drifting()).map(|own| format!("the two halves of the run disagree at {own}"));
        let truncations = self.truncations.iter().map(ToString::to_string);
        truncations.chain(notes).chain(self.references.iter().cloned()).chain(flags).chain(drifting).collect()
    }

    /// Lists each row's atom.
    pub fn sites(&self) -> Vec<&Site> {
        self.rows.iter().map(|row| row.site_and_flags().0).collect()
    }
}

impl Prediction {
    /// Each row's shift and error bar.
    pub fn estimates(&self) -> Vec<Estimate> {
        self.rows.iter().map(|row| Estimate { shift: row.shift, sigma: row.sigma }).collect()
    }

    /// The shift of an atom or site of a residue if the chain were disordered, at the same conditions, in ppm.
    pub fn random_coil(&self, residue: usize, atom: &str) -> Option<f64> {
        nmr_sample::coil(&self.sequence, &self.sample, residue, atom).map(|coil| coil.shift.0)
    }

    /// A row's shift less its [`Self::random_coil`] value, in ppm.
    pub fn secondary(&self, row: &Row) -> Option<f64> {
        self.random_coil(row.residue, &row.site.atom).map(|coil| row.shift.0 - coil)
    }

    /// The name of a row's peak, such as `CA` or `HB%`. Of the rows that share a peak, only the first has it.
    pub fn peak_name(&self, row: &Row) -> Option<&'static str> {
        let site = |row: &Row| self.sequence.get(row.residue)?.kind.site_of(&row.site.atom);
        let first = self.rows_of(row.residue).iter().find(|other| site(other) == site(row))?;
        site(row).filter(|_| first.site.atom == row.site.atom)
    }

    /// A row's name in SHIFTX2's tables. A methyl or an ammonium has one, without its last digit. Both sides of a ring
    /// do.
    pub fn shiftx2_name<'a>(&self, row: &'a Row) -> Option<&'a str> {
        let threefold =
            row.site.atom.starts_with('H') && self.sequence.get(row.residue)?.kind.symmetric_pairs().is_empty();
        if threefold { self.peak_name(row).map(|name| name.trim_end_matches('%')) } else { Some(&row.site.atom) }
    }

    /// The peaks of the HSQC spectra: a carbon or nitrogen, and a proton on it.
    pub fn bonded_pairs(&self) -> impl Iterator<Item = [&Row; 2]> {
        self.rows.iter().filter_map(|proton| {
            let carrier = self.sequence.get(proton.residue)?.kind.carrier_of(self.peak_name(proton)?)?;
            Some([self.rows_of(proton.residue).iter().find(|row| self.peak_name(row) == Some(carrier))?, proton])
        })
    }

    /// The rows of one residue of the sequence.
    pub fn rows_of(&self, residue: usize) -> &[Row] {
        let [start, end] = [residue, residue + 1].map(|limit| self.rows.partition_point(|row| row.residue < limit));
        &self.rows[start..end.max(start)]
    }
}
