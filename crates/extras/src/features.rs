//! A protein's prepared atoms, labels, measurements and graph, as a file for other programs.

use std::collections::BTreeSet;

use nmr_graph::{
    APPLICABILITY, CONNECTIVITY_DESCRIPTORS, Chemistry, Featuriser, GraphConfig, Label, ROTAMER_DESCRIPTORS,
    SCALAR_INPUTS, SCALARS, kind_descriptors,
};
use serde_json::json;

use crate::closure::atomic_number;
use crate::container::Writer;
use crate::{Conformer, Error};

impl Conformer {
    /// The contents of a file of features.
    pub fn features(&self) -> Result<Vec<u8>, Error> {
        let (atoms, featuriser, mut file) = (self.topology.atoms(), Featuriser::new(&self.topology), Writer::default());
        file.points("positions", self.positions.iter().copied());
        file.points("cap_positions", self.caps().iter().map(|cap| cap.position));
        file.integers("atomic_numbers", &[], atoms.iter().map(|atom| atomic_number(atom.element)));
        file.integers("residue", &[], atoms.iter().map(|atom| atom.residue));

        let chemistries = (0..atoms.len()).map(|atom| Chemistry::new(&self.topology, atom));
        let labels: Vec<_> = chemistries.map(|own| Label::TABLES.map(|table| own.category(table.0))).collect();
        let categories = Label::TABLES.map(|(label, name, _)| {
            (name, Vec::from_iter(labels.iter().map(|row| &row[label as usize]).collect::<BTreeSet<_>>()))
        });
        let rows = labels.iter().flat_map(|row| row.iter().zip(&categories));
        file.integers("labels", &[categories.len()], rows.map(|(own, (_, all))| all.partition_point(|&k| k < own)));

        let measured = featuriser.batch(&self.positions, None).measurements;
        file.floats("measurements", &[SCALAR_INPUTS], measured.scalars.into_flattened());
        file.floats("field", &[3], measured.fields.into_flattened());
        file.floats("rotamers", &[ROTAMER_DESCRIPTORS], measured.dihedrals.into_flattened());

        let graph = featuriser.graph(&self.positions, &GraphConfig::default(), &[]);
        let edges = graph.offsets.array_windows().enumerate().flat_map(|(receiver, &[start, end])| {
            graph.senders[start as usize..end as usize].iter().flat_map(move |&sender| [sender as usize, receiver])
        });
        file.integers("edges", &[2], edges);
        file.floats("edge_weights", &[], graph.weights);
        file.integers("edge_kinds", &[], graph.kinds.into_iter().map(usize::from));
        file.floats("kind_descriptors", &[CONNECTIVITY_DESCRIPTORS], kind_descriptors().concat());

        let labels: Vec<_> = categories.iter().map(|(name, all)| json!({ "name": name, "categories": all })).collect();
        let applicability = APPLICABILITY.map(|name| format!("has {name}"));
        let measurements: Vec<_> = SCALARS.map(String::from).into_iter().chain(applicability).collect();
        file.finish(
            None,
            self.keys(),
            json!({ "charge": self.charge(), "labels": labels, "measurements": measurements }),
        )
    }
}
