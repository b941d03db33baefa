//! A protein's prepared atoms, labels, measurements and graph, as a file for other programs.

use std::collections::BTreeSet;

use nmr_checkpoint::Container;
use nmr_graph::{
    Block, Chemistry, Featuriser, GraphConfig, Label, PUBLISHED_BLOCKS, block, kind_descriptors, side_by_side,
};
use nmr_molecule::Conformation;
use serde_json::json;

use crate::closure::atomic_number;
use crate::{Conformer, Error, header};

impl Conformer {
    /// The contents of a file of features.
    /// # Errors
    /// Fails if a tensor's values do not fill its shape.
    pub fn features(&self) -> Result<Vec<u8>, Error> {
        let (atoms, mut file) = (self.topology.atoms(), Container::default());
        header::add_points(&mut file, "positions", &self.positions);
        header::add_points(&mut file, "cap_positions", &Vec::from_iter(self.caps().iter().map(|cap| cap.position)));
        file.add_integers("atomic_numbers", &[atoms.len()], atoms.iter().map(|atom| atomic_number(atom.element)));
        file.add_integers("residue", &[atoms.len()], atoms.iter().map(|atom| atom.residue));

        let chemistries = (0..atoms.len()).map(|atom| Chemistry::new(&self.topology, atom));
        let labels: Vec<_> = chemistries.map(|own| Label::TABLES.map(|table| own.category(table.0))).collect();
        let categories = Label::TABLES.map(|(label, name, _)| {
            (name, Vec::from_iter(labels.iter().map(|row| &row[label as usize]).collect::<BTreeSet<_>>()))
        });
        let rows = labels.iter().flat_map(|row| row.iter().zip(&categories));
        let rows = rows.map(|(own, all)| all.1.partition_point(|&k| k < own));
        file.add_integers("labels", &[atoms.len(), categories.len()], rows);

        let names = PUBLISHED_BLOCKS.into_iter().chain(["rotamers", "labels", "neighbour_graph"]);
        let blocks: Vec<_> = names.filter_map(block).collect();
        let conformation = Conformation { positions: self.positions.clone(), ..Conformation::default() };
        let batch =
            Featuriser::with_blocks(&self.topology, blocks.clone()).batch(&conformation, Some(&GraphConfig::default()));
        let (of_atoms, others) = batch.measurements.blocks.split_at(PUBLISHED_BLOCKS.len());
        let residues = batch.measurements.residues;
        for (name, blocks, rank, rows) in [
            ("measurements", of_atoms, 0, atoms.len()),
            ("field", of_atoms, 1, atoms.len()),
            ("rotamers", others, 0, residues),
        ] {
            let values = side_by_side(&Vec::from_iter(blocks.iter().map(|own| &own.1[rank][..])), rows);
            file.add_floats(name, &[rows, values.len() / rows], values);
        }

        let (graph, kinds) = (batch.graph.unwrap_or_default(), kind_descriptors());
        let edges = graph.offsets.array_windows().enumerate().flat_map(|(receiver, &[start, end])| {
            graph.senders[start as usize..end as usize].iter().flat_map(move |&sender| [sender as usize, receiver])
        });
        file.add_integers("edges", &[graph.senders.len(), 2], edges);
        file.add_floats("edge_weights", &[graph.senders.len()], graph.weights);
        file.add_integers("edge_kinds", &[graph.senders.len()], graph.kinds.into_iter().map(usize::from));
        file.add_floats("kind_descriptors", &[kinds.len(), kinds[0].len()], kinds.concat());

        let labels: Vec<_> = categories.iter().map(|(name, all)| json!({ "name": name, "categories": all })).collect();
        let measurements: Vec<_> = of_atoms.iter().flat_map(|own| own.0.measured(0)).map(|own| own.name).collect();
        let describe = |&Block { name, version, rows, columns, .. }: &Block| json!({ "name": name, "version": version, "rows": rows, "columns": Vec::from_iter(columns().into_iter().map(|own| own.name)) });
        let blocks: Vec<_> = blocks.into_iter().map(describe).collect();
        let notes =
            json!({ "charge": self.charge(), "labels": labels, "measurements": measurements, "blocks": blocks });
        header::write(&file, None, self.keys(), notes)
    }
}
