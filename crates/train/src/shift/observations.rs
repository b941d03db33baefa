//! Matches a list of measured shifts to predicted atoms, for the loss and the score alike.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use nmr_formats::table::{Error, Table};
use nmr_molecule::{ResidueId, ResidueKind};
use nmr_shift::Role;

/// A measured peak, and the predictions whose mean it is compared with. There are none if it is not predicted.
#[derive(Clone, Debug)]
pub(crate) struct Peak {
    pub outputs: Vec<usize>,
    pub shift: f64,
}

impl Peak {
    pub(crate) fn predicted<T: Copy + Into<f64>>(&self, values: &[T]) -> f64 {
        self.outputs.iter().map(|&output| values[output].into()).sum::<f64>() / self.outputs.len() as f64
    }
}

/// One peak, or the two of a geminal pair, whose deposited stereo assignment cannot be trusted.
#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub role: Role,
    pub peaks: Vec<Peak>,
}

impl Observation {
    pub(crate) fn is_predicted(&self) -> bool {
        self.peaks.iter().all(|peak| !peak.outputs.is_empty())
    }

    /// For each peak, the measured shift that it is held against when low goes with low and high with high.
    pub(crate) fn best_assignment(&self, predicted: &[f64]) -> Vec<f64> {
        let mut shifts: Vec<_> = self.peaks.iter().map(|peak| peak.shift).collect();
        if let ([first, second], [low, high]) = (&shifts[..], predicted)
            && (first - second) * (low - high) < 0.0
        {
            shifts.reverse();
        }
        shifts
    }
}

/// A predicted atom: its residue, the residue's name, and its own.
pub(crate) type Output<'a> = (&'a ResidueId, &'a str, &'a str);

type Key = (String, i32, Option<char>);

/// Reads a shift list, and finds each peak among `outputs`.
pub(crate) fn observe<'a>(path: &Path, outputs: impl Iterator<Item = Output<'a>>) -> Result<Vec<Observation>, Error> {
    let mut predicted: HashMap<Key, (&str, Vec<_>)> = HashMap::new();
    for (output, (id, residue, atom)) in outputs.enumerate() {
        let key = (id.chain.to_string(), id.number, id.insertion);
        predicted.entry(key).or_insert((residue, Vec::new())).1.push((atom, output));
    }
    let table = Table::read(path, &["chain", "residue_number", "residue_name", "atom", "shift"])?;
    let mut measured: BTreeMap<Key, (ResidueKind, BTreeMap<String, f64>)> = BTreeMap::new();
    for row in table.rows() {
        let (name, atom) = (row.required("residue_name")?.to_uppercase(), row.required("atom")?.to_uppercase());
        let number = row.number("residue_number")?;
        let key = (row.text("chain").to_owned(), number as i32, row.text("insertion_code").chars().next());
        let kind = ResidueKind::from_code(&name)
            .ok_or_else(|| row.error(format!("{name} is not an amino acid's three-letter code")))?;
        let fault = match predicted.get(&key) {
            _ if f64::from(key.1) != number => Some("residue_number is not a whole number".into()),
            _ if Role::of_atom(&atom).is_none() => Some(format!("{atom} is not the name of an H, C or N atom")),
            Some((other, _)) if *other != name => {
                Some(format!("residue {number} is {name} here, but {other} in the structure"))
            }
            _ => None,
        };
        let repeated = measured.entry(key).or_insert((kind, BTreeMap::new())).1.insert(atom, row.number("shift")?);
        if let Some(fault) = fault.or(repeated.map(|_| "this atom already has a shift".into())) {
            return Err(row.error(fault));
        }
    }
    let of_residue =
        |(key, (kind, shifts))| of_residue(kind, shifts, predicted.get(&key).map_or(&[], |residue| &residue.1));
    Ok(measured.into_iter().flat_map(of_residue).collect())
}

fn of_residue(kind: ResidueKind, mut shifts: BTreeMap<String, f64>, atoms: &[(&str, usize)]) -> Vec<Observation> {
    let outputs = |site: &str| -> Vec<usize> {
        let matches = |name: &str| site.strip_suffix('%').map_or(name == site, |stem| name.starts_with(stem));
        atoms.iter().filter(|atom| matches(atom.0)).map(|atom| atom.1).collect()
    };
    let mut found = Vec::new();
    for pair in geminal_pairs(kind) {
        let [first, second] = pair.map(outputs);
        let peaks = match pair.map(|site| shifts.remove(site)) {
            [Some(one), Some(other)] => {
                vec![Peak { outputs: first, shift: one }, Peak { outputs: second, shift: other }]
            }
            // A lone value is either member, or both: it is compared with their mean.
            [Some(shift), None] | [None, Some(shift)] => vec![Peak { outputs: [first, second].concat(), shift }],
            [None, None] => continue,
        };
        found.extend(Role::of_atom(pair[0]).map(|role| Observation { role, peaks }));
    }
    let single = |(site, shift): (String, f64)| {
        Some(Observation { role: Role::of_atom(&site)?, peaks: vec![Peak { outputs: outputs(&site), shift }] })
    };
    found.extend(shifts.into_iter().filter_map(single));
    found
}

fn geminal_pairs(kind: ResidueKind) -> &'static [[&'static str; 2]] {
    use ResidueKind::*;
    const BETA: [&str; 2] = ["HB2", "HB3"];
    const GAMMA: [&str; 2] = ["HG2", "HG3"];
    const DELTA: [&str; 2] = ["HD2", "HD3"];
    match kind {
        Gly => &[["HA2", "HA3"]],
        Asp | Cys | Ser | Phe | Tyr | Trp | His => &[BETA],
        Asn => &[BETA, ["HD21", "HD22"]],
        Glu | Met => &[BETA, GAMMA],
        Gln => &[BETA, GAMMA, ["HE21", "HE22"]],
        Arg | Pro => &[BETA, GAMMA, DELTA],
        Lys => &[BETA, GAMMA, DELTA, ["HE2", "HE3"]],
        Ile => &[["HG12", "HG13"]],
        Val => &[["CG1", "CG2"], ["HG1%", "HG2%"]],
        Leu => &[BETA, ["CD1", "CD2"], ["HD1%", "HD2%"]],
        Ala | Thr | Ace | Nme | Nh2 => &[],
    }
}
