//! The table of a disordered chain, which needs no network.

use nmr_molecule::{End, Flag, Flags, Monomer, Note, ResidueId, ResidueKind, chain_name};

use crate::{Error, IntoStream, Options, Prediction, Row, Sequences, Site};

impl Prediction {
    /// The shifts of disordered chains with these sequences. They are named from A, and each is numbered from 1.
    /// # Errors
    /// Fails as [`Self::coil_of_chains`] does.
    pub fn coil(name: &str, Sequences(chains): &Sequences, options: &Options) -> Result<Self, Error> {
        let numbered = |(chain, kinds): (usize, &Vec<_>)| {
            let id = |number| ResidueId { chain: chain_name(chain), number, ..ResidueId::default() };
            (1..).map(id).zip(kinds.iter().copied()).collect()
        };
        Self::coil_of_chains(name, chains.iter().enumerate().map(numbered).collect(), options)
    }

    /// The same for chains whose residues have their own labels. Messages call them `name`.
    /// # Errors
    /// Fails if the conditions are impossible, or there are none of the chains or atoms that are asked for.
    pub fn coil_of_chains(
        name: &str,
        chains: Vec<Vec<(ResidueId, Option<ResidueKind>)>>,
        options: &Options,
    ) -> Result<Self, Error> {
        options.sample.check().map_err(Error::molecule(name))?;
        let available = Vec::from_iter(chains.iter().filter_map(|chain| Some(chain.first()?.0.chain.to_string())));
        if let Some(chain) = options.chains.iter().find(|chain| !available.contains(chain)).cloned() {
            return Err(Error::molecule(name)(nmr_molecule::Error::NoSuchChain { chain, available }));
        }
        let unknown = Vec::from_iter(chains.iter().flatten().filter(|own| own.1.is_none()).map(|own| own.0.clone()));
        let notes = Vec::from_iter((!unknown.is_empty()).then_some(Note::Unknown(unknown)));
        table(name, Monomer::of_chains(chains, options.sample.ph), notes, options)
    }

    /// The shifts that a structure's chains would have if they were disordered. They keep their labels, their
    /// disulfides and their modifications, but bind nothing.
    /// # Errors
    /// Fails if the input cannot be read, holds no usable protein, or has none of the atoms that are asked for.
    pub fn coil_of_structure(input: impl IntoStream, options: &Options) -> Result<Self, Error> {
        let (stream, mut sequence, mut notes) = (input.into_stream()?, Vec::new(), Vec::new());
        let name = stream.place.clone();
        for (protein, _) in stream.prepared(&Options { without_ligands: true, ..options.clone() })? {
            let earlier = sequence.len();
            sequence.extend(protein.sequence().iter().map(|residue| residue.after(earlier)));
            let is_of_sequence = |note: &&Note| {
                use Note::*;
                matches!(
                    note,
                    Gaps(_)
                        | CutEnds(_)
                        | Incomplete(_)
                        | Modified(_)
                        | Substituted(_)
                        | Caps(_)
                        | ChainsNamed(_)
                        | InsertionCodes(_)
                        | ChargesOverridden(..)
                )
            };
            notes.extend(protein.notes().filter(is_of_sequence).cloned());
        }
        notes.dedup();
        table(&name, sequence, notes, options)
    }
}

fn table(name: &str, sequence: Vec<Monomer>, mut notes: Vec<Note>, options: &Options) -> Result<Prediction, Error> {
    let mut rows = Vec::new();
    for (residue, own) in sequence.iter().enumerate() {
        let mut flags = Flags::default();
        [(own.ends.contains(&End::Gap), Flag::Gap), (own.attachment.is_some(), Flag::Modified)]
            .into_iter()
            .filter(|own| own.0)
            .for_each(|own| flags |= own.1);
        let is_replaced =
            |site: &str| own.attachment.is_some_and(|(_, atom)| own.kind.carrier_of(site).unwrap_or(site) == atom);
        let mut sites: Vec<_> = own.kind.sites().filter(|site| !is_replaced(site)).collect();
        // The heavy atoms come first, as in a structure's table.
        sites.sort_by_key(|site| site.starts_with('H'));
        for site in sites {
            let Some(estimate) = nmr_sample::coil(&sequence, &options.sample, residue, site) else {
                continue;
            };
            rows.extend(own.kind.atoms_of(site).into_iter().filter(|atom| options.selects(own, atom)).map(|atom| {
                let site = Site { residue: own.id.clone(), residue_name: own.kind.code(), atom };
                Row { flags, ..Row::new(site, residue, estimate) }
            }));
        }
    }
    if rows.is_empty() {
        return Err(Error::NothingToPredict(name.into()));
    }
    notes.extend(options.unused(rows.iter().map(|row| (&sequence[row.residue], &*row.site.atom))));
    Ok(Prediction { notes, ..Prediction::new(rows, sequence, options.sample) })
}
