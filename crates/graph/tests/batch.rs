//! Labels, measurements and the graph of ubiquitin, against what is known of it and against brute force.

use nmr_formats::{Source, read_structure};
use nmr_graph::*;
use nmr_molecule::{Conformation, DAffine3, DVec3, Gradient, Preparation, Protein, Topology};

fn ubiquitin() -> (Topology, Vec<DVec3>) {
    let structure = read_structure(&Source::Path("../../testdata/1ubi.pdb".into())).unwrap();
    let frame = structure.frame.unwrap();
    let protein = Protein::prepare(structure.listing.into(), &frame, &Preparation::default()).unwrap();
    (protein.topology().clone(), protein.conformation(&frame).unwrap().positions)
}

fn measure(topology: &Topology, positions: &[DVec3]) -> Measurements {
    let conformation = Conformation { positions: positions.into(), ..Conformation::default() };
    Featuriser::with_blocks(topology, BLOCKS).batch(&conformation, None).measurements
}

fn values(measurements: &Measurements, block: &str) -> Values {
    measurements.blocks.iter().find(|own| own.0.name == block).unwrap().1.clone()
}

fn atom(topology: &Topology, number: usize, name: &str) -> usize {
    topology.find(number - 1, name).unwrap()
}

fn edges(graph: &NeighbourGraph, receiver: usize) -> std::ops::Range<usize> {
    graph.offsets[receiver] as usize..graph.offsets[receiver + 1] as usize
}

#[test]
fn the_tables_have_the_published_118_columns() {
    assert_eq!(Label::TABLES.iter().map(|table| table.2).sum::<usize>(), 118);
    assert!(Label::TABLES.iter().enumerate().all(|(number, table)| table.0 as usize == number));
}

#[test]
fn equivalent_atoms_share_their_labels_and_prochiral_ones_do_not() {
    let (topology, _) = ubiquitin();
    let of = |number, name| Chemistry::new(&topology, atom(&topology, number, name));
    for (number, first, second) in
        [(4, "CD1", "CD2"), (59, "HE1", "HE2"), (21, "OD1", "OD2"), (28, "HB1", "HB3"), (76, "O", "OXT")]
    {
        assert_eq!(of(number, first), of(number, second));
    }
    for (number, first, second) in
        [(4, "HB2", "HB3"), (5, "CG1", "CG2"), (8, "HD11", "HD21"), (10, "HA2", "HA3"), (3, "HG12", "HG13")]
    {
        assert_eq!([first, second].map(|name| of(number, name).category(Label::Prochiral)), ["first", "second"]);
    }
    let expected = "H HE% TYR other_H s C TYR standard none TYR:HE% ASP ASN inside 0 TYR none E";
    assert_eq!(Label::TABLES.map(|table| of(59, "HE2").category(table.0).replace(' ', "_")).join(" "), expected);
}

#[test]
fn measurements_show_what_is_known_of_ubiquitin() {
    let (topology, positions) = ubiquitin();
    let measurements = measure(&topology, &positions);
    let value = |number, name, scalar: &str| {
        let mut column = PUBLISHED_BLOCKS.iter().find_map(|block| measurements.column(block, scalar)).unwrap();
        column.nth(atom(&topology, number, name)).unwrap()
    };
    let angle = |number, name: &str| {
        value(number, "CA", &format!("sin {name}")).atan2(value(number, "CA", &format!("cos {name}"))).to_degrees()
    };
    // Residue 28 is in the helix, and 46 is in a left-handed turn.
    assert!((angle(28, "phi") + 63.0).abs() < 10.0 && (angle(28, "psi") + 41.0).abs() < 10.0);
    assert!((angle(46, "phi") - 52.0).abs() < 15.0);
    assert_eq!(value(28, "CA", "sin psi"), value(27, "CA", "next sin psi"));
    // The amide of 30 is bonded in the helix, and that of 46 faces the solvent.
    assert!(value(30, "H", "own bond") > 0.6 && value(46, "H", "own bond") < 0.2);
    assert_eq!(value(30, "H", "own bond"), value(30, "CB", "NH bond"));
    // A methyl of Leu 50 lies over Tyr 59, and resonates below zero.
    assert!(value(50, "HD22", "ring current") < -0.01);
    assert!(value(26, "CB", "far atoms") > 3.0 * value(76, "CA", "far atoms"));
    assert!(value(26, "CA", "order") > value(75, "CA", "order") + 0.3);
}

#[test]
fn exchanging_symmetric_atoms_exchanges_their_measurements() {
    let (topology, positions) = ubiquitin();
    let mut partner: Vec<_> = (0..positions.len()).collect();
    for (number, pairs) in [(4, "CD CE HD HE"), (59, "CD CE HD HE"), (21, "OD"), (16, "OE")] {
        for stem in pairs.split(' ') {
            let [first, second] = [1, 2].map(|side| atom(&topology, number, &format!("{stem}{side}")));
            partner.swap(first, second);
        }
    }
    let exchanged: Vec<_> = partner.iter().map(|&other| positions[other]).collect();
    let [before, after] = [&positions, &exchanged].map(|positions| measure(&topology, positions));
    // A count of 150 has no fifth decimal in single precision.
    let close = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-5 * a.abs().max(1.0));
    for block in PUBLISHED_BLOCKS.into_iter().chain(["near_moments", "wide_moments"]) {
        let [[before, ..], [after, ..]] = [&before, &after].map(|own| values(own, block));
        let [before, after] = [&before, &after].map(|own| Vec::from_iter(own.chunks(own.len() / partner.len())));
        assert!(partner.iter().enumerate().all(|(atom, &other)| close(before[atom], after[other])), "{block}");
    }
    assert!(close(&values(&before, "rotamers")[0], &values(&after, "rotamers")[0]));
}

#[test]
fn the_graph_has_the_nearest_neighbours_and_the_bonds() {
    let (topology, positions) = ubiquitin();
    for neighbours in [1, 64] {
        let config = GraphConfig { neighbours, ..GraphConfig::default() };
        let graph = Featuriser::new(&topology).graph(&positions, &config, &[]);
        for (receiver, own) in topology.atoms().iter().enumerate() {
            let distance = |other: usize| positions[other].distance(positions[receiver]);
            let mut near: Vec<_> = (0..positions.len()).filter(|&k| k != receiver && distance(k) <= 8.0).collect();
            near.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            let horizon = near.get(neighbours).map_or(8.0, |&first_left_out| distance(first_left_out));
            let mut expected = [&near[..neighbours.min(near.len())], &own.bonded].concat();
            expected.sort_unstable();
            expected.dedup();
            let found: Vec<_> = edges(&graph, receiver).map(|edge| graph.senders[edge] as usize).collect();
            // Equally long bonds to hydrogen tie, but are edges either way.
            assert_eq!(found, expected);
            for (edge, sender) in edges(&graph, receiver).zip(found) {
                assert_eq!(graph.vectors[edge], (positions[receiver] - positions[sender]).as_vec3().to_array());
                if own.bonded.contains(&sender) {
                    assert_eq!(graph.weights[edge], 1.0);
                } else if distance(sender) > 0.99 * horizon {
                    assert!(graph.weights[edge] < 0.004);
                }
            }
        }
    }
}

#[test]
fn edges_describe_how_their_atoms_are_connected() {
    let (topology, positions) = ubiquitin();
    let (graph, table) =
        (Featuriser::new(&topology).graph(&positions, &GraphConfig::default(), &[]), kind_descriptors());
    let set_columns = |receiver: (usize, &str), sender: (usize, &str)| {
        let [receiver, sender] = [receiver, sender].map(|(number, name)| atom(&topology, number, name));
        let edge = edges(&graph, receiver).find(|&edge| graph.senders[edge] as usize == sender).unwrap();
        (0..CONNECTIVITY_DESCRIPTORS)
            .filter(|&column| table[usize::from(graph.kinds[edge])][column] == 1.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(set_columns((30, "N"), (29, "C")), [3, 5, 10]);
    assert_eq!(set_columns((29, "C"), (30, "N")), [3, 5, 11]);
    assert_eq!(set_columns((4, "CG"), (4, "CZ")), [7, 9, 16]);
    assert_eq!(set_columns((30, "H"), (26, "O")), [8, 14]);
    assert_eq!(set_columns((3, "H"), (15, "O")), [8]);
}

#[test]
fn bond_frames_are_orthonormal_and_blind_to_the_names_of_twins() {
    let (topology, mut positions) = ubiquitin();
    let frames = |positions: &[DVec3]| values(&measure(&topology, positions), "bond_frames");
    let before = frames(&positions);
    let of = |frames: &[Vec<f32>; 3], rank: usize, atom: usize| {
        let width = (2 * rank + 1) * [7, 3, 5][rank];
        frames[rank][atom * width..][..width].to_vec()
    };
    for (rank, channels) in [(1, 3), (2, 5)] {
        let values = of(&before, rank, atom(&topology, 28, "N"));
        for (a, b) in (0..channels * channels).map(|k| (k / channels, k % channels)) {
            let mean: f32 =
                values.chunks(channels).map(|component| component[a] * component[b] / channels as f32).sum();
            assert!((mean - f32::from(a == b)).abs() < 1e-5, "rank {rank}, channels {a} and {b}");
        }
    }
    // A refined structure's bonds are near their usual lengths.
    let stretches: Vec<_> = before[0].chunks(7).flat_map(|scalars| &scalars[..3]).collect();
    assert!(stretches.iter().map(|stretch| stretch.abs()).sum::<f32>() < 0.5 * stretches.len() as f32);

    let twins = [(21, "OD1", "OD2"), (4, "CD1", "CD2"), (4, "CE1", "CE2"), (76, "O", "OXT")];
    twins.iter().for_each(|&(number, a, b)| positions.swap(atom(&topology, number, a), atom(&topology, number, b)));
    let after = frames(&positions);
    for (number, old, new) in [
        (21, "CG", "CG"),
        (21, "OD1", "OD2"),
        (4, "CG", "CG"),
        (4, "CE1", "CE2"),
        (4, "CZ", "CZ"),
        (4, "HZ", "HZ"),
        (76, "C", "C"),
    ] {
        for rank in 0..3 {
            let pairs = of(&before, rank, atom(&topology, number, old)).into_iter().zip(of(
                &after,
                rank,
                atom(&topology, number, new),
            ));
            assert!(pairs.into_iter().all(|(a, b)| (a - b).abs() < 1e-5), "{number} {old}, rank {rank}");
        }
    }
}

#[test]
fn the_counts_of_heavy_atoms_match_a_sum_over_all_of_them() {
    let (topology, positions) = ubiquitin();
    let [counts, ..] = values(&measure(&topology, &positions), "crowding");
    for (own, counts) in positions.iter().zip(counts.chunks(2)) {
        for (found, [start, end]) in counts.iter().zip([[4.0, 5.0], [8.5, 9.5]]) {
            let terms = topology
                .heavy_atoms()
                .map(|other| nmr_molecule::geometry::fade(own.distance(positions[other]), start, end));
            assert!((f64::from(*found) - terms.sum::<f64>()).abs() < 1e-3);
        }
    }
}

#[test]
fn every_block_fills_its_columns_and_names_each_once() {
    let (topology, positions) = ubiquitin();
    let measurements = measure(&topology, &positions);
    for (block, values) in &measurements.blocks {
        let rows = if block.rows == Rows::Residues { measurements.residues } else { measurements.atoms };
        for (rank, values) in values.iter().enumerate() {
            assert_eq!(values.len(), rows * (2 * rank + 1) * block.measured(rank).len(), "{block:?}");
        }
        let names: std::collections::HashSet<_> = (block.columns)().into_iter().map(|column| column.name).collect();
        assert_eq!(names.len(), (block.columns)().len(), "{block:?}");
        assert!(std::ptr::eq(nmr_graph::block(block.name).unwrap(), *block));
    }
    assert_eq!((block("neighbour_graph").unwrap().columns)().len(), CONNECTIVITY_DESCRIPTORS);
}

/// Checkpoints depend on these values. The table has a weighted sum of each column, as release 0.1.0 computed it.
#[test]
fn the_blocks_of_format_1_keep_their_values() {
    let (topology, positions) = ubiquitin();
    let measurements = measure(&topology, &positions);
    let table = nmr_formats::table::Table::read("../../testdata/golden/blocks.csv".as_ref(), &["block"]).unwrap();
    assert_eq!(table.rows().count(), 334);
    for row in table.rows() {
        let column = measurements.column(row.text("block"), row.text("column")).unwrap();
        let sum: f64 = column.zip(0..).map(|(value, k)| f64::from(value) * (2.0 + f64::from(k).sin())).sum();
        let expected: f64 = row.text("sum").parse().unwrap();
        assert!((sum - expected).abs() < 2e-4 + 1e-6 * expected.abs(), "{}: {sum}, not {expected}", row.text("column"));
    }
}

#[test]
fn hetero_groups_reach_the_blocks() {
    let mut structure = read_structure(&Source::Path("../../testdata/1ubi.pdb".into())).unwrap();
    let (frame, water) = (structure.frame.unwrap(), structure.listing.atoms.last_mut().unwrap());
    (water.residue_name, water.name, water.element) = ("ZN".into(), "ZN".into(), "ZN".into());
    let protein = Protein::prepare(structure.listing.into(), &frame, &Preparation::default()).unwrap();
    let conformation = protein.conformation(&frame).unwrap();
    let batch = Featuriser::with_blocks(protein.topology(), block("hetero_contacts")).batch(&conformation, None);
    let counts = || batch.measurements.column("hetero_contacts", "metal atoms").unwrap();
    assert!(counts().any(|count| count > 0.5));
    for (count, position) in counts().zip(&conformation.positions) {
        let expected = nmr_molecule::geometry::fade(position.distance(frame.positions[682]), 3.0, 7.0);
        assert!((f64::from(count) - expected).abs() < 1e-6);
    }
}

#[test]
fn moments_match_a_sum_over_all_atoms_and_no_rotation_changes_them() {
    let (topology, positions) = ubiquitin();
    let (measurements, [h, n, ca]) =
        (measure(&topology, &positions), ["H", "N", "CA"].map(|name| atom(&topology, 30, name)));
    let x = (positions[n] - positions[h]).normalize();
    let z = x.cross(positions[ca] - positions[h]).normalize();
    let term = |other: usize| {
        let offset = positions[other] - positions[h];
        let shell = 0.7 * (1.0 - ((offset.length() - 3.1) / 1.5).powi(2)).max(0.0).powi(3);
        shell * 3.9 * offset.dot(x) * offset.dot(z) / offset.length_squared()
    };
    let aliphatic =
        topology.heavy_atoms().filter(|&k| topology.atoms()[k].name.starts_with('C') && !topology.atoms()[k].planar);
    let found = measurements.column("near_moments", "aliphatic C, 3.1 Å, xz").unwrap().nth(h).unwrap();
    assert!(found.abs() > 0.05 && (f64::from(found) - aliphatic.map(term).sum::<f64>()).abs() < 1e-5);

    let motion =
        DAffine3::from_translation(DVec3::splat(900.0)) * DAffine3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 2.0);
    let moved = measure(&topology, &Vec::from_iter(positions.iter().map(|&own| motion.transform_point3(own))));
    for block in ["near_moments", "wide_moments", "backbone_angles"] {
        let [[before, ..], [after, ..]] = [&measurements, &moved].map(|own| values(own, block));
        assert!(before.iter().zip(after).all(|(a, b)| (a - b).abs() < 1e-4), "{block}");
    }
}

#[test]
fn each_residue_has_its_nearest_as_contacts() {
    let (topology, positions) = ubiquitin();
    let conformation = Conformation { positions, ..Conformation::default() };
    let Contacts { residues, weights, descriptors } =
        Featuriser::with_blocks(&topology, BLOCKS).batch(&conformation, None).contacts;
    assert_eq!(descriptors.len(), residues.len() * (block("residue_contacts").unwrap().columns)().len());
    let senders = |receiver| {
        Vec::from_iter(residues.iter().zip(&weights).filter(|own| own.0[0] == receiver).map(|own| (own.0[1], *own.1)))
    };
    // Ile 3 is in the core, opposite Leu 15. Gly 76 ends the tail.
    assert!(senders(2).len() == 16 && senders(2).iter().any(|&(sender, weight)| sender == 14 && weight > 0.7));
    assert!(senders(2).is_sorted_by(|a, b| a.1 >= b.1) && senders(2)[15].1 < 0.2 && senders(75).len() < 6);
}

#[test]
fn with_heavy_senders_no_hydrogen_sends() {
    let (topology, positions) = ubiquitin();
    let config = GraphConfig { neighbours: 24, heavy_senders: true, ..GraphConfig::default() };
    let graph = Featuriser::new(&topology).graph(&positions, &config, &[]);
    assert!(graph.senders.iter().all(|&sender| !topology.atoms()[sender as usize].name.starts_with('H')));
    assert_eq!(edges(&graph, atom(&topology, 30, "H")).len(), 24);
}

#[test]
fn the_backward_pass_of_every_block_matches_central_differences() {
    let (topology, positions) = ubiquitin();
    let differentiable =
        Vec::from_iter(BLOCKS.iter().filter(|block| block.is_differentiable() && block.name != "labels"));
    assert_eq!(differentiable.len(), 6);
    for block in differentiable {
        let featuriser = Featuriser::with_blocks(&topology, [block]);
        let conformation = |positions| Conformation { positions, ..Conformation::default() };
        let scalars = |positions| featuriser.batch(&conformation(positions), None).measurements.blocks[0].1[0].clone();
        let upstream = Vec::from_iter((0..scalars(positions.clone()).len()).map(|k| (1.7 * k as f64).sin() as f32));
        let (start, differentiator) =
            (conformation(positions.clone()), Differentiator::new(&featuriser, &topology).unwrap());
        let mut gradient = Gradient::zeros(&start);
        differentiator.add_slopes(&featuriser, &start, std::slice::from_ref(&upstream), &mut gradient);
        for (number, name) in
            [(4, "CG"), (4, "CD2"), (4, "HZ"), (19, "N"), (21, "OD2"), (30, "H"), (30, "C"), (57, "CB"), (76, "CA")]
        {
            let (moved, step) = (atom(&topology, number, name), 2e-3);
            let slope = DVec3::AXES.map(|axis| {
                let [ahead, behind] = [step, -step].map(|step| {
                    let mut positions = positions.clone();
                    positions[moved] += step * axis;
                    scalars(positions)
                });
                ahead.iter().zip(behind).zip(&upstream).map(|((a, b), weight)| f64::from((a - b) * weight)).sum::<f64>()
                    / (2.0 * step)
            });
            let (expected, found) = (DVec3::from(slope), gradient.positions[moved]);
            assert!(
                found.distance(expected) <= 0.01 * expected.length() + 1e-5,
                "{block:?}, {number} {name}: {found}, not {expected}"
            );
        }
    }
    assert_eq!(Differentiator::new(&Featuriser::new(&topology), &topology).err().unwrap().name, "torsions");
}
