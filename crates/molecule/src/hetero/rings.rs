//! Finds the rings of hetero groups, their currents, and the porphyrins that they form.

use std::collections::HashMap;

use glam::DVec3;

use super::elements::LONGEST_CARBONYL;
use super::{HeteroAtom, Porphyrin, Ring};

/// In Å: the RMS distance from its plane that an aromatic ring stays under, in a simulation too. A sugar's is over 0.15.
const FLAT: f64 = 0.1;
/// In Å: the mean bond of an aromatic ring is shorter, and that of a saturated one longer.
const AROMATIC_BOND: f64 = 1.46;

/// Each ring once, from its first atom. `offset` gives the vector from one atom to another that is close.
pub(super) fn rings(atoms: &[HeteroAtom], offset: impl Fn(usize, usize) -> DVec3) -> Vec<Ring> {
    let can_be_in_ring = |atom: usize| !atoms[atom].is_metal() && (2..=5).contains(&atoms[atom].bonded.len());
    let mut paths: Vec<_> = (0..atoms.len()).rev().filter(|&atom| can_be_in_ring(atom)).map(|own| vec![own]).collect();
    let mut rings = Vec::new();
    while let Some(path) = paths.pop() {
        let last = path[path.len() - 1];
        for &next in &atoms[last].bonded {
            if next == path[0] && path.len() >= 5 && path[1] < last {
                let points: Vec<_> = path.iter().map(|&atom| offset(path[0], atom)).collect();
                let aromatic = is_aromatic(&points);
                let current = if aromatic { current(atoms, &path, &offset) } else { 0.0 };
                rings.push(Ring { atoms: path.clone(), aromatic, current });
            } else if next > path[0] && path.len() < 6 && !path.contains(&next) && can_be_in_ring(next) {
                paths.push([&path[..], &[next]].concat());
            }
        }
    }
    rings
}

fn is_aromatic(points: &[DVec3]) -> bool {
    let count = points.len() as f64;
    let centre = points.iter().sum::<DVec3>() / count;
    let sides = || points.iter().zip(points.iter().cycle().skip(1));
    let normal = sides().map(|(from, to)| (from - centre).cross(to - centre)).sum::<DVec3>().normalize_or_zero();
    let departure = (points.iter().map(|point| (point - centre).dot(normal).powi(2)).sum::<f64>() / count).sqrt();
    departure < FLAT && sides().map(|(from, to)| from.distance(*to)).sum::<f64>() / count < AROMATIC_BOND
}

/// The current of an aromatic ring, relative to benzene's. Each carbonyl group takes most of it away, which gives the
/// nucleobases the currents of Giessner-Prettre and Pullman, J. Theor. Biol. 27, 87 (1970).
fn current(atoms: &[HeteroAtom], ring: &[usize], offset: impl Fn(usize, usize) -> DVec3) -> f64 {
    let is_carbonyl = |&&carbon: &&usize| {
        let is_oxo = |&other: &usize| atoms[other].element == "O" && offset(carbon, other).length() < LONGEST_CARBONYL;
        atoms[carbon].bonded.iter().any(|other| !ring.contains(other) && is_oxo(other))
    };
    let whole = match ring.len() {
        5 => 0.6,
        _ if ring.iter().any(|&atom| atoms[atom].element != "C") => 0.9,
        _ => 1.0,
    };
    whole * 0.33f64.powi(ring.iter().filter(is_carbonyl).count() as i32)
}

/// Finds the porphyrins, and takes their rings' own currents away.
pub(super) fn porphyrins(atoms: &[HeteroAtom], rings: &mut [Ring]) -> Vec<Porphyrin> {
    // For each carbon beside the one nitrogen of a ring of five: that ring, its nitrogen, and the carbon beyond it.
    let mut alphas = HashMap::new();
    for (index, ring) in rings.iter().map(|ring| &ring.atoms).enumerate().filter(|(_, ring)| ring.len() == 5) {
        if let [place] = (0..5).filter(|&place| atoms[ring[place]].element != "C").collect::<Vec<_>>()[..] {
            let [before, nitrogen, after] = [4, 0, 1].map(|step| ring[(place + step) % 5]);
            alphas.extend([(before, (index, nitrogen, after)), (after, (index, nitrogen, before))]);
        }
    }
    let circle = |start: usize| {
        let mut porphyrin = Porphyrin { inner: Vec::new(), pyrroles: Vec::new() };
        let mut alpha = start;
        for _ in 0..4 {
            let (ring, nitrogen, far) = alphas[&alpha];
            let bridges = atoms[far].bonded.iter().filter(|bridge| !rings[ring].atoms.contains(bridge));
            let mut onwards = bridges.flat_map(|&bridge| atoms[bridge].bonded.iter().map(move |&next| [bridge, next]));
            let [bridge, next] = onwards.find(|&[_, next]| next != far && alphas.contains_key(&next))?;
            porphyrin.inner.extend([alpha, nitrogen, far, bridge]);
            porphyrin.pyrroles.push(ring);
            alpha = next;
        }
        (alpha == start && porphyrin.inner.iter().step_by(2).all(|&own| own >= start)).then_some(porphyrin)
    };
    let found: Vec<_> = (0..atoms.len()).filter(|atom| alphas.contains_key(atom)).filter_map(circle).collect();
    found.iter().flat_map(|own| &own.pyrroles).for_each(|&ring| rings[ring].current = 0.0);
    found
}
