//! What a density matrix says of each atom and bond. Charges are in e, and lengths in Å.

use glam::{DMat3, DVec3};
use nmr_molecule::{Element, Topology};

use super::Nucleus;
use super::density::{Block, orbitals};
use super::results::Results;

const BOHR: f64 = 0.529_177;

/// An atom or a cap.
pub(super) struct Centre {
    pub element: Element,
    pub position: DVec3,
    pub in_backbone: bool,
    pub charge: f64,
    /// That of its s–p hybrids.
    pub dipole: DVec3,
    pub block: Block,
    /// To every near centre, in order.
    pub links: Vec<Link>,
    /// The centres that it is bonded to.
    pub bonded: Vec<usize>,
}

/// The electrons that a centre shares with another.
pub(super) struct Link {
    pub other: usize,
    /// The unit vector to the other.
    pub direction: DVec3,
    /// With the centre's own orbitals in rows.
    pub block: Block,
}

impl Link {
    /// The density between the two p orbitals that point along the link.
    pub(super) fn sigma(&self) -> f64 {
        self.direction.dot(self.block.pp() * self.direction)
    }

    /// For a double bond, its π order times the projection on the normal of its plane. The trace is the π order.
    pub(super) fn pi(&self) -> DMat3 {
        let across = DMat3::IDENTITY - outer(self.direction, self.direction);
        let pi = across * self.block.pp() * across;
        (pi * pi.transpose() + pi.transpose() * pi) * 0.5
    }
}

pub(super) struct Electrons<'a> {
    pub topology: &'a Topology,
    /// The topology's atoms, and then the caps.
    pub centres: Vec<Centre>,
    pub residue_charges: Vec<f64>,
}

impl<'a> Electrons<'a> {
    pub(super) fn new(topology: &'a Topology, nuclei: &[Nucleus], results: &Results) -> Self {
        let (atoms, density) = (topology.atoms(), &results.density);
        let (mut centres, mut residue_charges) = (Vec::<Centre>::new(), vec![0.0; topology.residues().len()]);
        let mut exponents = &results.exponents[..];
        for (index, &Nucleus { element, position, atom }) in nuclei.iter().enumerate() {
            let (mut links, mut own, mut bonded) = (Vec::new(), Block::default(), atoms[atom].bonded.clone());
            for (other, block) in density.blocks(index) {
                let Some(earlier) = centres.get_mut(other) else {
                    own = block;
                    continue;
                };
                let direction = (earlier.position - position).normalize_or_zero();
                earlier.links.push(Link { other: index, direction: -direction, block: block.transposed() });
                links.push(Link { other, direction, block });
            }
            if atom != index {
                bonded = vec![atom];
                centres[atom].bonded.push(index);
            }
            let heavy = if atoms[atom].element == Element::H { atoms[atom].parent.unwrap_or(atom) } else { atom };
            let charge = [1.0, 4.0, 5.0, 6.0, 6.0][element as usize] - density.population(index);
            residue_charges[atoms[atom].residue] += charge;
            let in_backbone = matches!(atoms[heavy].name.as_str(), "N" | "CA" | "C" | "O" | "OXT");
            let dipole = -2.0 * dipole_length(element, exponents) * own.sp();
            centres.push(Centre { in_backbone, dipole, block: own, element, position, charge, links, bonded });
            exponents = &exponents[orbitals(element)..];
        }
        Self { topology, centres, residue_charges }
    }
}

/// ⟨s|x|px⟩ of Slater orbitals, whose exponents come first in `exponents`.
fn dipole_length(element: Element, exponents: &[f64]) -> f64 {
    let (n, s, p): (f64, _, _) = match (element, exponents) {
        (Element::C | Element::N | Element::O, &[s, p, ..]) => (2.0, s, p),
        (Element::S, &[s, p, ..]) => (3.0, s, p),
        _ => return 0.0,
    };
    BOHR * (2.0 * n + 1.0) / 3f64.sqrt() * (4.0 * s * p).powf(n + 0.5) / (s + p).powf(2.0 * n + 2.0)
}

pub(super) fn outer(left: DVec3, right: DVec3) -> DMat3 {
    DMat3::from_cols(left * right.x, left * right.y, left * right.z)
}

pub(super) fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}
