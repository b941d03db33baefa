//! The channels of each atom and electronic pair. `docs/inputs.md` lists them in this order.

use glam::{DMat3, DVec3};
use nmr_graph::{ElectronicPair, Extras};
use nmr_molecule::geometry::fade;
use nmr_molecule::{Element, Grid};
use nmr_units::Shielding;

use super::electrons::{Centre, Electrons, Link, outer, trace};

/// In Å: where each of three shells fades out.
const SHELLS: [[f64; 2]; 3] = [[2.5, 3.5], [5.0, 7.0], [10.0, 12.0]];
const REACH: f64 = SHELLS[2][1];
/// The least bond order of an electronic pair. Hydrogen bonds have about 0.01 to 0.05.
const LEAST_ORDER: f64 = 0.008;

/// Some of one atom's channels.
#[derive(Default)]
struct Channels {
    scalars: Vec<f64>,
    vectors: Vec<DVec3>,
    rank2: Vec<DMat3>,
}

pub(super) fn extras(electrons: &Electrons) -> Extras {
    let (centres, magnets, mut extras) = (&electrons.centres, magnets(electrons), Extras::default());
    let charges = Grid::new(centres.iter().map(|centre| centre.position).enumerate(), REACH / 2.0);
    let bonds = Grid::new(magnets.iter().map(|magnet| magnet.position).enumerate(), REACH / 2.0);
    let atoms = electrons.topology.atoms().len();
    for atom in 0..atoms {
        let magnetic = magnetic(&magnets, &bonds, atom, centres[atom].position);
        let parts = [own(electrons, atom), shared(centres, atom), electric(centres, &charges, atom), magnetic];
        extras.atoms[0].extend(parts.iter().flat_map(|part| &part.scalars).map(|&value| value as f32));
        for k in 0..3 {
            extras.atoms[1].extend(parts.iter().flat_map(|part| &part.vectors).map(|vector| vector[k] as f32));
        }
        for k in 0..5 {
            extras.atoms[2]
                .extend(parts.iter().flat_map(|part| &part.rank2).map(|&matrix| traceless(matrix)[k] as f32));
        }
        let links = centres[atom].links.iter().filter(|link| link.other < atoms && link.block.order >= LEAST_ORDER);
        extras.pairs.extend(links.map(|link| pair(centres, atom, link)));
    }
    extras
}

fn symmetric(matrix: DMat3) -> Shielding {
    Shielding::from_matrix(matrix.to_cols_array_2d())
}

fn traceless(matrix: DMat3) -> [f64; 5] {
    symmetric(matrix).traceless()
}

/// H, C, N, or either of O and S.
fn class(element: Element) -> usize {
    (element as usize).min(3)
}

/// The parts of a bond order: s with s, s with p, p with s, pσ with pσ, and π.
fn order_parts(link: &Link) -> [f64; 5] {
    let block = &link.block;
    let (sp, ps) = (block.sp().length_squared(), block.ps().length_squared());
    [block.ss().powi(2), sp, ps, link.sigma().powi(2), trace(link.pi())]
}

/// The atom's own electrons, and the charges of the groups around it.
fn own(Electrons { topology, centres, residue_charges }: &Electrons, atom: usize) -> Channels {
    let Centre { element, charge, dipole, block, bonded, links, .. } = &centres[atom];
    let heavy = &centres[bonded.first().copied().filter(|_| *element == Element::H).unwrap_or(atom)];
    let hydrogens = heavy.bonded.iter().map(|&k| &centres[k]).filter(|centre| centre.element == Element::H);
    let beyond = bonded.iter().flat_map(|&k| &centres[k].bonded).filter(|&&k| k != atom);
    let [least, _, most] = symmetric(block.pp()).principal().values;
    let scalars = vec![
        *charge,
        block.ss(),
        trace(block.pp()),
        least,
        most,
        links.iter().map(|link| link.block.order).sum(),
        heavy.charge + hydrogens.map(|centre| centre.charge).sum::<f64>(),
        residue_charges[topology.atoms()[atom].residue],
        bonded.iter().map(|&k| centres[k].charge).sum(),
        beyond.map(|&k| centres[k].charge).sum(),
    ];
    Channels { scalars, vectors: vec![*dipole], rank2: vec![block.pp()] }
}

/// Bond orders, and the directions that they weight.
fn shared(centres: &[Centre], atom: usize) -> Channels {
    let own = &centres[atom];
    let (mut bonds, mut pi, mut parts, mut contacts, mut by_path) = ([0.0; 4], [0.0; 4], [0.0; 4], [0.0; 4], [0.0; 3]);
    let (mut vectors, mut rank2) = (vec![DVec3::ZERO; 7], vec![DMat3::ZERO; 6]);
    for link @ &Link { other, direction, block } in &own.links {
        let (partner, order) = (&centres[other], block.order);
        let (element, is_bond) = (class(partner.element), own.bonded.contains(&other));
        let channel = if is_bond { element } else { 4 };
        vectors[channel] += order * direction;
        rank2[channel] += order * outer(direction, direction);
        if is_bond {
            let [sigma @ .., own_pi] = order_parts(link);
            bonds[element] += order;
            pi[element] += own_pi;
            parts.iter_mut().zip(sigma).for_each(|(sum, part)| *sum += part);
            vectors[5] += own_pi * direction;
            vectors[6] += order * (partner.charge - own.charge) * direction;
            rank2[5] += link.pi();
        } else {
            let two_apart = |centre: &Centre| centre.bonded.iter().any(|k| partner.bonded.contains(k));
            let three_apart = own.bonded.iter().any(|&k| two_apart(&centres[k]));
            contacts[element] += order;
            by_path[if two_apart(own) { 0 } else { 2 - usize::from(three_apart) }] += order;
        }
    }
    Channels { scalars: [&bonds[..], &pi[1..], &parts, &contacts, &by_path].concat(), vectors, rank2 }
}

/// The share of a source at this distance in each shell.
fn shells(distance: f64) -> [f64; 3] {
    let [near, middle, far] = SHELLS.map(|[start, end]| fade(distance, start, end));
    [near, middle - near, far - middle]
}

/// Potentials, fields and field gradients. Their sources are the backbone's charges, the side chains' charges and the
/// hybrid dipoles, each by shell, and then all charges by element.
fn electric(centres: &[Centre], grid: &Grid, atom: usize) -> Channels {
    let (mut potentials, mut fields, mut gradients) = ([0.0; 13], [DVec3::ZERO; 13], [DMat3::ZERO; 7]);
    grid.for_each_near(centres[atom].position, REACH, |other, offset| {
        let Some(out) = (-offset).try_normalize().filter(|_| other != atom) else { return };
        let (Centre { element, in_backbone, charge, dipole, .. }, r) = (&centres[other], offset.length());
        let (along, radial, first) = (dipole.dot(out), outer(out, out), if *in_backbone { 0 } else { 3 });
        for (shell, share) in shells(r).into_iter().enumerate() {
            for source in [first + shell, 9 + class(*element)] {
                potentials[source] += share * charge / r;
                fields[source] += share * charge / r.powi(2) * out;
            }
            potentials[6 + shell] += share * along / r.powi(2);
            fields[6 + shell] += share / r.powi(3) * (3.0 * along * out - dipole);
            gradients[first + shell] += share * charge / r.powi(3) * (DMat3::IDENTITY - 3.0 * radial);
            let mixed = outer(*dipole, out) + outer(out, *dipole);
            gradients[6] += 3.0 * share / r.powi(4) * (mixed + along * (DMat3::IDENTITY - 5.0 * radial));
        }
    });
    // The mean direction of its bonds to heavy atoms, which no choice of names changes.
    let own = &centres[atom];
    let to_heavy = own.bonded.iter().map(|&k| &centres[k]).filter(|centre| centre.element != Element::H);
    let axes: Vec<_> = to_heavy.map(|centre| (own.position - centre.position).normalize_or_zero()).collect();
    let axis = axes.iter().sum::<DVec3>() / axes.len().max(1) as f64;
    let by_source = [&gradients[..3], &gradients[3..6], &gradients[6..]].map(|shells| shells.iter().sum::<DMat3>());
    let along = fields.iter().map(|field| field.dot(axis)).chain(by_source.map(|gradient| axis.dot(gradient * axis)));
    Channels { scalars: potentials.into_iter().chain(along).collect(), vectors: fields.into(), rank2: gradients.into() }
}

/// A bond's anisotropy, in units of bond order, at its middle.
struct Magnet {
    /// Any bond's own axis, the π bonds of rings, those of other groups, or those of peptides.
    kind: usize,
    ends: [usize; 2],
    position: DVec3,
    anisotropy: DMat3,
}

fn magnets(Electrons { topology, centres, .. }: &Electrons) -> Vec<Magnet> {
    let (atoms, mut magnets) = (topology.atoms(), Vec::new());
    let in_ring =
        |k: usize| topology.residue_of(k).kind.rings().iter().any(|ring| ring.contains(&atoms[k].name.as_str()));
    for (atom, own) in centres.iter().enumerate() {
        for link in own.links.iter().filter(|link| link.other < atom && own.bonded.contains(&link.other)) {
            let (ends, position) = ([atom, link.other], own.position.midpoint(centres[link.other].position));
            let mut add = |kind, tensor: DMat3| {
                let anisotropy = tensor - trace(tensor) / 3.0 * DMat3::IDENTITY;
                magnets.push(Magnet { kind, ends, position, anisotropy });
            };
            add(0, link.block.order * outer(link.direction, link.direction));
            if ends.iter().all(|&k| atoms.get(k).is_some_and(|atom| atom.planar)) {
                add(if ends.into_iter().all(in_ring) { 1 } else { 2 + usize::from(own.in_backbone) }, link.pi());
            }
        }
    }
    magnets
}

/// McConnell's shielding by other atoms' bonds, for each kind of magnet. The peptide term comes last.
fn magnetic(magnets: &[Magnet], grid: &Grid, atom: usize, position: DVec3) -> Channels {
    let (mut scalars, mut rank2) = (vec![0.0; 8], vec![DMat3::ZERO; 4]);
    grid.for_each_near(position, REACH, |index, offset| {
        let Magnet { kind, ends, anisotropy, .. } = magnets[index];
        let Some(out) = offset.try_normalize().filter(|_| !ends.contains(&atom)) else { return };
        let shielding = (DMat3::IDENTITY - 3.0 * outer(out, out)) * anisotropy / offset.length().powi(3);
        for (shell, share) in shells(offset.length()).into_iter().enumerate() {
            scalars[2 * kind + shell.min(1)] += share * trace(shielding) / 3.0;
            rank2[kind] += share * shielding;
        }
    });
    Channels { scalars, vectors: Vec::new(), rank2 }
}

fn pair(centres: &[Centre], receiver: usize, link: &Link) -> ElectronicPair {
    let (Link { other: sender, block, .. }, [ss, sp, ps, sigma, pi]) = (link, order_parts(link));
    let [own, other] = [receiver, *sender].map(|k| centres[k].charge);
    let (pp, turn) = (block.pp(), block.pp() - block.pp().transpose());
    let axial = DVec3::new(turn.z_axis.y, turn.x_axis.z, turn.y_axis.x) / 2f64.sqrt();
    let scalars = [block.ss(), trace(pp) / 3f64.sqrt()];
    let values =
        [&scalars[..], &block.sp().to_array(), &block.ps().to_array(), &axial.to_array(), &traceless(pp)].concat();
    let descriptors = [block.order, block.order.log10(), ss, sp, ps, sigma, pi, block.ss(), link.sigma(), own, other];
    let (descriptors, block) = (descriptors.map(|value| value as f32), std::array::from_fn(|k| values[k] as f32));
    ElectronicPair { receiver, sender: *sender, descriptors, block }
}
