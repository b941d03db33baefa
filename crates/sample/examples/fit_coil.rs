//! Fits the coil model: `fit_coil ENTRIES.csv SHIFTS.csv crates/sample/src`.
//!
//! The entries have the columns `entry`, `split`, `ph`, `kelvin`, `deuterated`, `first_number` and `sequence`. The shifts
//! have `entry`, `residue_number`, `atom`, `shift`, and `coil`, which is 1 for a residue that is disordered. The split
//! `train` is fitted, and `validation` scales the error bars.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use nmr_formats::Sequences;
use nmr_formats::table::Table;
use nmr_molecule::{Monomer, Named, ResidueId, ResidueKind, Sample};
use nmr_sample::{COLUMNS, Term, column_of, effects_in_coil, terms};

/// In ppm, for each column: the error beyond which the loss is linear.
const KNEES: [f64; 7] = [0.04, 0.025, 0.3, 0.12, 0.1, 0.12, 0.025];
/// The share of the errors that an error bar holds.
const WITHIN: f64 = 0.69;
/// A site with fewer shifts than this takes its value from [`RARE`], or has none.
const FEWEST: usize = 8;
/// Shifts in ppm of short peptides, from Platzer, Okon and McIntosh, J. Biomol. NMR 60, 109 (2014), and Wishart and
/// others, J. Biomol. NMR 5, 67 (1995), in the standard state. Each has a judged error bar.
#[rustfmt::skip]
const RARE: &[(&str, &str, f64, f64)] = &[
    ("HIS", "CG", 135.3, 1.0), ("HIS", "ND1", 231.3, 2.0), ("HIS", "NE2", 181.1, 2.0), ("LYS", "NZ", 32.7, 0.4),
    ("LYS", "HZ%", 7.52, 0.1), ("ARG", "NH%", 71.2, 0.8), ("ARG", "HH%", 6.67, 0.15), ("ARG", "CZ", 159.5, 0.2),
    ("ARG", "NE", 84.8, 0.3), ("PHE", "CG", 138.9, 0.4), ("TYR", "CG", 130.5, 0.4), ("TYR", "CZ", 157.0, 0.4),
    ("TRP", "CG", 111.2, 0.4), ("TRP", "CD2", 129.6, 0.4), ("TRP", "CE2", 138.7, 0.4), ("TRP", "CD1", 127.4, 0.3),
    ("TRP", "CE3", 121.0, 0.3), ("TRP", "CZ2", 114.7, 0.3), ("TRP", "CZ3", 122.2, 0.3), ("TRP", "CH2", 124.8, 0.3),
    ("PHE", "CZ", 129.9, 0.3), ("ASP", "CG", 180.3, 0.3), ("GLU", "CD", 183.8, 0.3), ("ASN", "CG", 177.2, 0.3),
    ("GLN", "CD", 180.5, 0.3), ("PRO", "N", 137.0, 1.2),
];

type Site = (&'static str, &'static str);

struct Label {
    site: Site,
    /// In ppm: the shift less the sample's effects, and less all that has been fitted so far.
    error: f64,
    /// The variance of those effects.
    variance: f64,
    terms: Vec<(Term, f64)>,
    is_coil: bool,
    is_training: bool,
}

fn is_end(term: &Term) -> bool {
    matches!(term.neighbour, '^' | '$')
}

fn penalty(term: &Term) -> f64 {
    match (term.offset.abs(), term.centre) {
        (9, _) => 30.0,
        (0, _) | (1, '*') => 1.0,
        (_, '*') => 5.0,
        (1, _) => 8.0,
        _ => 20.0,
    }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get((share * values.len() as f64) as usize).copied().unwrap_or_default()
}

/// A deuterated sample's level is not known, so this term takes its mean effect, and is then dropped.
const DEUTERATED: Term = Term { offset: 0, centre: '*', neighbour: '2' };

fn read(entries: &Table, shifts: &Table) -> Result<Vec<Label>> {
    let mut by_residue: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in shifts.rows() {
        by_residue.entry((row.text("entry"), row.number("residue_number")? as i32)).or_default().push(row);
    }
    let mut labels = Vec::new();
    for entry in entries.rows() {
        let (name, first) = (entry.text("entry"), entry.number("first_number")? as i32);
        let sample = Sample::given(entry.optional_number("ph")?, entry.optional_number("kelvin")?, None);
        let chain = (first..).zip(Sequences::parse(name, entry.text("sequence"))?.0.concat());
        let chain = chain.map(|(number, kind)| (ResidueId { number, ..ResidueId::default() }, kind));
        let sequence = Monomer::of_chains([chain.collect()], sample.ph);
        for (residue, Monomer { id, kind, .. }) in sequence.iter().enumerate() {
            let Some(rows) = by_residue.get(&(name, id.number)) else { continue };
            let mut terms = terms(&sequence, residue, sample.temperature);
            terms.extend((entry.text("deuterated") == "1").then_some((DEUTERATED, 1.0)));
            let mut sites = BTreeMap::new();
            for row in rows {
                if let Some(Named::Site(site)) = kind.resolve(row.text("atom")) {
                    sites.insert(site, row.number("shift")?);
                }
            }
            sort_pairs(*kind, &mut sites);
            let (is_coil, is_training) = (rows[0].text("coil") == "1", entry.text("split") == "train");
            for (site, shift) in sites {
                let [offset, variance] = effects_in_coil(&sequence, &sample, residue, site);
                let terms = terms.iter().copied().filter(|_| column_of(site).is_some()).collect();
                labels.push(Label {
                    site: (kind.code(), site),
                    error: shift - offset,
                    variance,
                    terms,
                    is_coil,
                    is_training,
                });
            }
        }
    }
    Ok(labels)
}

/// Deposited stereo assignments are unreliable, so the first of a geminal pair gets the higher shift, and a lone value
/// is dropped. Glycine's two get their mean.
fn sort_pairs(kind: ResidueKind, sites: &mut BTreeMap<&'static str, f64>) {
    for &[first, second] in kind.geminal_pairs() {
        if let (Some(a), Some(b)) = (sites.remove(first), sites.remove(second)) {
            let values = if kind == ResidueKind::Gly { [a.midpoint(b); 2] } else { [a.max(b), a.min(b)] };
            sites.extend([first, second].into_iter().zip(values));
        }
    }
}

/// One step of a ridge regression with Huber's loss, for one weight. It takes the change out of the `errors`.
fn descend(labels: &mut [Label], uses: &[(usize, f64)], weight: &mut f64, penalty: f64, knee: f64) {
    let (mut slope, mut curvature) = (-penalty * *weight, penalty + 1e-9);
    for &(index, value) in uses.iter().filter(|own| labels[own.0].is_training) {
        let share = (knee / labels[index].error.abs()).min(1.0);
        (slope, curvature) = (slope + share * value * labels[index].error, curvature + share * value * value);
    }
    *weight += slope / curvature;
    uses.iter().for_each(|&(index, value)| labels[index].error -= value * slope / curvature);
}

fn main() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [entries, shifts, folder] = &paths[..] else { anyhow::bail!("give the entries, the shifts and a folder") };
    let mut labels = read(&Table::read(entries, &["sequence"])?, &Table::read(shifts, &["shift"])?)?;
    let (mut of_sites, mut of_terms) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for (index, label) in labels.iter().enumerate() {
        // The residues at an end count only for the terms of the ends, since some are folded.
        let at_end = label.terms.iter().any(|own| is_end(&own.0));
        if label.is_coil && !at_end {
            of_sites.entry(label.site).or_default().push((index, 1.0));
        }
        for &(term, value) in label.terms.iter().filter(|_| label.is_coil && !at_end) {
            of_terms.entry((term, column_of(label.site.1).unwrap_or_default())).or_default().push((index, value));
        }
    }
    of_sites.retain(|site, uses| {
        uses.len() >= FEWEST
            && !matches!(*site, ("SER" | "CYS", "HG") | ("THR", "HG1") | ("HIS", "ND1" | "NE2" | "HD1" | "HE2"))
    });
    let (mut sites, mut weights) = (HashMap::new(), BTreeMap::<Term, [f64; 7]>::new());
    for (site, uses) in &of_sites {
        let median = quantile(uses.iter().map(|own| labels[own.0].error).collect(), 0.5);
        uses.iter().for_each(|own| labels[own.0].error -= median);
        sites.insert(*site, median);
    }
    for _ in 0..200 {
        for (site, uses) in &of_sites {
            let knee = KNEES[column_of(site.1).unwrap_or(if site.1.starts_with('H') { 1 } else { 3 })];
            descend(&mut labels, uses, sites.entry(*site).or_default(), 0.0, knee);
        }
        for (&(term, column), uses) in &of_terms {
            descend(&mut labels, uses, &mut weights.entry(term).or_default()[column], penalty(&term), KNEES[column]);
        }
    }
    let mut of_ends = BTreeMap::<_, Vec<_>>::new();
    for label in labels.iter().filter(|label| label.is_training && sites.contains_key(&label.site)) {
        let ends: Vec<_> = label.terms.iter().filter(|own| is_end(&own.0)).collect();
        if let (&[&(end, _)], Some(column)) = (&ends[..], column_of(label.site.1)) {
            let fitted = |&(term, value): &(Term, f64)| weights.get(&term).map_or(0.0, |own| own[column] * value);
            let error = label.error - sites[&label.site] - label.terms.iter().map(fitted).sum::<f64>();
            of_ends.entry((end, column)).or_default().push(error);
        }
    }
    for ((term, column), errors) in of_ends {
        weights.entry(term).or_default()[column] = quantile(errors, 0.5);
    }

    // The effects' own variance is added to an error bar later, so it is left out of this one.
    let size = |own: &Label| (own.error.powi(2) - own.variance).max(0.0).sqrt();
    let sigma = |uses: &[(usize, f64)]| quantile(uses.iter().map(|own| size(&labels[own.0])).collect(), WITHIN);
    let sigmas: HashMap<_, _> = of_sites.iter().map(|(site, uses)| (*site, sigma(uses))).collect();
    let mut factors = [1.0; COLUMNS.len()];
    for (column, name) in COLUMNS.iter().enumerate() {
        let uses = of_sites.iter().filter(|own| column_of(own.0.1) == Some(column)).flat_map(|own| own.1);
        let held_out: Vec<_> = uses.map(|own| &labels[own.0]).filter(|label| !label.is_training).collect();
        factors[column] = quantile(held_out.iter().map(|own| size(own) / sigmas[&own.site]).collect(), WITHIN);
        let mean = held_out.iter().map(|own| own.error.abs()).sum::<f64>() / held_out.len() as f64;
        writeln!(io::stdout(), "{name}: validation MAE {mean:.4} ppm")?;
    }
    let mut rows: BTreeMap<_, _> =
        RARE.iter().map(|&(residue, site, shift, sigma)| ((residue, site), [shift, sigma])).collect();
    for (site, shift) in sites {
        let least = if site.1.starts_with('H') { 0.02 } else { 0.08 };
        rows.insert(
            site,
            [shift, (sigmas[&site] * column_of(site.1).map_or(1.2, |column| factors[column])).max(least)],
        );
    }
    let rows = rows.iter().map(|((residue, site), [shift, sigma])| format!("{residue},{site},{shift:.3},{sigma:.3}\n"));
    let write = |name: &str, text: String| std::fs::write(folder.join(name), text).with_context(|| name.to_owned());
    write("coil_sites.csv", format!("residue_name,site,shift,sigma\n{}", String::from_iter(rows)))?;
    weights.remove(&DEUTERATED);
    let rows = weights.iter().map(|(Term { offset, centre, neighbour }, weights)| {
        format!("{offset},{centre},{neighbour},{}\n", weights.map(|weight| format!("{weight:.4}")).join(","))
    });
    write("coil_weights.csv", format!("offset,centre,neighbour,{}\n{}", COLUMNS.join(","), String::from_iter(rows)))
}
