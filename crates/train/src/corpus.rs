//! A manifest of structures and their shift lists or tensors.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use nmr_checkpoint::Arrays;
use nmr_extras::InputFiles;
use nmr_formats::table::{Cells, Table};
use nmr_formats::{Models, Source, read_structure};
use nmr_graph::{Extras, Producer, Slot};
use nmr_molecule::{DVec3, Frame, Ph, Preparation, Protein, Sample, Topology, View};

use crate::Error;

/// The split of structures with no list, which only distilling can use.
pub(crate) const UNMEASURED: &str = "unmeasured";

/// A structure and its measured shifts or computed tensors.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: String,
    pub split: String,
    /// Near relatives share one. An entry with none is its own.
    pub family: String,
    pub structure: PathBuf,
    labels: Option<PathBuf>,
    /// The files of what other programs computed.
    pub inputs: Vec<PathBuf>,
    /// The conditions that the manifest states, and elsewhere the default ones.
    pub sample: Sample,
    /// The pH as the manifest states it, for the checksum.
    ph: String,
    /// Whether the sample was deuterated to a level that is not known.
    pub is_deuterated: bool,
    /// Whether its shifts belong to the mean over its structure's models.
    pub is_ensemble: bool,
    /// A line for each of its conditions that is impossible.
    pub unused: Vec<String>,
    /// About 1, and higher where shifts and structure agree less.
    pub misfit: f64,
}

impl Entry {
    /// The first model of its structure, in a sample of these conditions, and the later ones.
    pub(crate) fn models(&self, sample: Sample, view: View) -> Result<(Protein, Frame, Models), Error> {
        let place = self.structure.display().to_string();
        let structure = read_structure(&Source::Path(self.structure.clone()))?;
        let frame = structure.frame.ok_or_else(|| nmr_predict::Error::NoCoordinates(place.clone()))?;
        let preparation = Preparation { sample, view, ..Preparation::default() };
        let protein = Protein::prepare(structure.listing.into(), &frame, &preparation);
        Ok((protein.map_err(nmr_predict::Error::molecule(&place))?, frame, structure.later_models))
    }

    /// The file of its shifts or tensors.
    pub(crate) fn labels(&self) -> Result<&Path, Error> {
        self.labels.as_deref().ok_or_else(|| Error::Unmeasured(self.name.clone()))
    }

    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.structure].into_iter().chain(&self.labels).chain(&self.inputs)
    }

    pub(crate) fn input_files(&self) -> Result<InputFiles, Error> {
        Ok(InputFiles::read(&self.inputs).map_err(nmr_predict::Error::from)?)
    }

    /// What `producers` computed for this conformation. As in prediction, only tensors depend on the `hydrogens`.
    pub(crate) fn extras(
        &self,
        producers: &[Producer],
        (topology, positions): (&Topology, &[DVec3]),
        hydrogens: bool,
    ) -> Result<Extras, Error> {
        let supplied = self.input_files()?.supply(producers, topology);
        Ok(supplied
            .and_then(|supplied| supplied.at(topology, positions, hydrogens))
            .map_err(nmr_predict::Error::from)?)
    }

    /// Its file in a folder of features or inputs.
    pub(crate) fn file_in(&self, folder: &Path) -> Result<PathBuf, Error> {
        let name = format!("{}.safetensors", self.name);
        if name.contains(['/', '\\', ':']) { Err(Error::EntryName(self.name.clone())) } else { Ok(folder.join(name)) }
    }
}

/// The indices of each family's entries.
pub(crate) fn families(entries: &[&Entry]) -> Vec<Vec<usize>> {
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    entries.iter().enumerate().for_each(|(index, entry)| families.entry(&entry.family).or_default().push(index));
    families.into_values().collect()
}

/// What tells the data of one run from another's.
#[derive(Clone, Copy)]
pub(crate) struct Checksum {
    /// Of the entries, their files, and the model that the run starts from.
    pub data: u32,
    /// Of the entries' other conditions than the pH.
    pub conditions: u32,
    pub has_parent: bool,
}

/// The entries of a manifest.
#[derive(Clone, Debug)]
pub struct Corpus {
    path: PathBuf,
    /// Whether its labels are tensors.
    pub(crate) has_tensors: bool,
    pub(crate) entries: Vec<Entry>,
}

impl Corpus {
    /// Reads a manifest of shift lists. The paths in it are relative to its folder.
    /// # Errors
    /// Fails if the file cannot be read, lacks a column, or lists an entry twice.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::with_column(path, "shifts", None)
    }

    /// Reads a manifest of tensors. Its paths are relative to its folder, or those of structures to `structures`.
    /// # Errors
    /// Fails as [`Self::read`] does.
    pub fn read_shielding(path: &Path, structures: Option<&Path>) -> Result<Self, Error> {
        Ok(Self { has_tensors: true, ..Self::with_column(path, "shielding", structures)? })
    }

    /// Adds to each entry's inputs its file `ENTRY.safetensors` in each of these folders.
    /// # Errors
    /// Fails if an entry's name cannot be that of a file.
    pub fn with_inputs(mut self, folders: &[PathBuf]) -> Result<Self, Error> {
        for entry in &mut self.entries {
            entry.inputs.extend(folders.iter().map(|folder| entry.file_in(folder)).collect::<Result<Vec<_>, _>>()?);
        }
        Ok(self)
    }

    /// The producers of a new model that reads `slots`: those of the first training entry's files.
    pub(crate) fn producers(&self, slots: impl IntoIterator<Item = Slot>) -> Result<Vec<Producer>, Error> {
        Ok(self.required_split("train")?[0].input_files()?.producers(slots))
    }

    fn with_column(path: &Path, labels: &str, structures: Option<&Path>) -> Result<Self, Error> {
        let (table, folder) = (Table::read(path, &["entry", "split", "structure", labels])?, path.with_file_name(""));
        let mut names = HashSet::new();
        let entry = |row: Cells| {
            let name = row.required("entry")?.to_owned();
            let (misfit, ph) = (row.optional_number("misfit")?.unwrap_or(1.0), row.optional_number("ph")?);
            if !names.insert(name.clone()) {
                return Err(row.error(format!("the entry {name} is listed twice")));
            } else if misfit <= 0.0 {
                return Err(row.error("misfit is not above zero"));
            }
            let mut unused = Vec::new();
            let mut condition = |column: &str, is_possible: fn(f64) -> bool| {
                let text = row.text(column).to_lowercase();
                let word =
                    [("no", 0.0), ("false", 0.0), ("yes", 1.0), ("true", 1.0)].into_iter().find(|own| own.0 == text);
                let value = word.map(|own| own.1).or(row.number(column).ok()).filter(|&value| is_possible(value));
                if value.is_none() && !text.is_empty() {
                    unused.push(row.error(format!("{column} cannot be {text}, and counts as not stated")).to_string());
                }
                value
            };
            let is_temperature = |kelvin| Sample::given(None, Some(kelvin), None).check().is_ok();
            let temperature = condition("temperature", is_temperature).or(condition("kelvin", is_temperature));
            let deuteration = condition("deuteration", |share| (0.0..=1.0).contains(&share));
            let [is_deuterated, is_ensemble] =
                ["deuterated", "ensemble"].map(|column| condition(column, |own| own == 0.0 || own == 1.0) == Some(1.0));
            let sample =
                Sample { ph: ph.map(Ph::Assumed).unwrap_or_default(), ..Sample::given(None, temperature, deuteration) };
            let inputs = row.text("inputs").split('|').map(str::trim).filter(|own| !own.is_empty());
            let split = row.required("split")?.to_lowercase();
            if split == UNMEASURED && (is_ensemble || !row.text(labels).is_empty()) {
                return Err(
                    row.error(format!("an entry of the split {UNMEASURED} has no {labels}, and is no ensemble"))
                );
            }
            Ok(Entry {
                family: row.required("family").map_or_else(|_| format!("entry {name}"), str::to_owned),
                structure: structures.unwrap_or(&folder).join(row.required("structure")?),
                labels: (split != UNMEASURED).then(|| row.required(labels)).transpose()?.map(|own| folder.join(own)),
                split,
                inputs: inputs.map(|own| folder.join(own)).collect(),
                sample,
                is_deuterated: is_deuterated && deuteration.is_none(),
                is_ensemble,
                unused,
                ph: ph.map(|ph| ph.to_string()).unwrap_or_default(),
                misfit,
                name,
            })
        };
        Ok(Self { path: path.into(), has_tensors: false, entries: table.rows().map(entry).collect::<Result<_, _>>()? })
    }

    /// The manifest, and every file that it names.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries.iter().flat_map(Entry::paths).chain([&self.path])
    }

    /// The entries of a split, which may be none.
    pub(crate) fn split(&self, name: &str) -> Vec<&Entry> {
        self.entries.iter().filter(|entry| entry.split.eq_ignore_ascii_case(name)).collect()
    }

    /// The entries of a split that must have some.
    pub(crate) fn required_split(&self, name: &str) -> Result<Vec<&Entry>, Error> {
        Some(self.split(name)).filter(|entries| !entries.is_empty()).ok_or_else(|| {
            let available = self.split_sizes().into_keys().map(str::to_owned).collect();
            Error::NoSplit { path: self.path.clone(), split: name.into(), available }
        })
    }

    /// Of all that training reads, but not of where it lies.
    /// `parent` has the weights that the run starts from.
    pub(crate) fn checksum(&self, parent: &Arrays) -> Result<Checksum, Error> {
        let (mut hasher, mut conditions) = (crc32fast::Hasher::new(), crc32fast::Hasher::new());
        for entry in [self.required_split("train")?, self.split("validation"), self.split(UNMEASURED)].concat() {
            let Entry { name, split, family, ph, misfit, sample, is_deuterated, is_ensemble, .. } = entry;
            hasher.update(format!("{name},{split},{family},{ph},{misfit}").as_bytes());
            let Sample { temperature, deuteration, .. } = sample;
            conditions.update(format!("{temperature},{deuteration},{is_deuterated},{is_ensemble};").as_bytes());
            // A missing file of inputs is reported later, with the command that makes it.
            for path in entry.paths().filter(|path| path.exists() || !entry.inputs.contains(path)) {
                hasher.update(&std::fs::read(path).map_err(Error::io(path))?);
            }
        }
        parent.values().flat_map(|array| &array.values).for_each(|value| hasher.update(&value.to_le_bytes()));
        Ok(Checksum { data: hasher.finalize(), conditions: conditions.finalize(), has_parent: !parent.is_empty() })
    }

    /// The number of entries in each split.
    pub fn split_sizes(&self) -> BTreeMap<&str, usize> {
        let names: BTreeSet<_> = self.entries.iter().map(|entry| entry.split.as_str()).collect();
        names.into_iter().map(|name| (name, self.split(name).len())).collect()
    }
}
