//! Gives each residue its atoms and bonds, from its template and its state.

use smol_str::{SmolStr, format_smolstr};

use crate::bonds::Joint;
use crate::found::Found;
use crate::template::{HeavyAtom, TERMINAL_OXYGEN};
use crate::{Atom, Element, End, Residue, ResidueKind, State, Topology, View};

/// The topology, and for each of its atoms the record that holds its position, if one does.
pub(crate) fn assemble(
    residues: Vec<Residue>,
    found: &[Found],
    cross_links: &[[Joint; 2]],
    view: View,
) -> (Topology, Vec<Option<usize>>) {
    let mut topology = Topology { residues, ..Topology::default() };
    let mut sources: Vec<Option<usize>> = Vec::new();
    for (index, found) in found.iter().enumerate() {
        add_residue(&mut topology, index, found, view);
        let atoms = &topology.atoms[sources.len()..];
        for atom in atoms {
            // Past a missing atom, positions cannot be joined to the rebuilt one, so they are rebuilt too.
            let joined = atom.parent.is_none_or(|parent| sources[parent].is_some());
            sources.push(found.atom(&atom.name).filter(|_| joined));
        }
    }
    let ends = topology.residues.iter().enumerate();
    let peptides = ends.filter_map(|(index, residue)| Some([(index, "C"), (residue.after.residue()?, "N")]));
    let bonds: Vec<_> = peptides.chain(cross_links.iter().copied()).collect();
    for bond in bonds {
        if let [Some(first), Some(second)] = bond.map(|(residue, name)| topology.find(residue, name)) {
            topology.bond(first, second);
        }
    }
    (topology, sources)
}

/// An acyl bond to another residue takes the place of a hydrogen, or of one of a carbonyl carbon's atoms. So does
/// a bond to a hetero group that is in view, but the hydrogens that are left keep their names.
fn add_residue(topology: &mut Topology, index: usize, found: &Found, view: View) {
    let (residue, linked) = (topology.residues[index].clone(), &found.linked);
    let carboxyl = matches!(residue.after, End::Terminus { .. });
    let leaving = found.open_carbonyl().filter(|names| linked.contains(&names[0])).map(|names| names[1]);
    let templates = residue.kind.heavy_atoms().filter(|atom| Some(atom.name) != leaving);
    let templates: Vec<_> = templates.chain(carboxyl.then_some(&TERMINAL_OXYGEN)).collect();
    let first = topology.atoms.len();
    let position = |name: &str| templates.iter().position(|atom| atom.name == name).map(|offset| first + offset);
    let symmetric = |name: &str| residue.kind.symmetric_pairs().as_flattened().contains(&name);
    let mut add = |name: SmolStr, site: Option<SmolStr>, parent: Option<usize>, planar: bool| {
        let (element, site) = (Element::of_name(&name), site.unwrap_or_else(|| name.clone()));
        topology.atoms.push(Atom {
            name,
            site,
            element,
            residue: index,
            parent,
            planar,
            bonded: Vec::new(),
            likeness: None,
        });
        if let Some(parent) = parent {
            topology.bond(parent, topology.atoms.len() - 1);
        }
    };
    for atom in &templates {
        let site = match atom.name {
            "O" | "OXT" if carboxyl => Some("O%".into()),
            name => symmetric(name).then(|| format_smolstr!("{}%", &name[..2])),
        };
        add(atom.name.into(), site, atom.parent.and_then(position), is_planar(&residue, atom));
    }
    for (offset, atom) in templates.iter().enumerate() {
        let (count, planar) = (hydrogen_count(&residue, atom), is_planar(&residue, atom));
        let count = count.saturating_sub(usize::from(linked.contains(&atom.name)));
        let amine = atom.name.starts_with('N') && !planar;
        let suffixes: &[&str] = match count {
            1 => &[""],
            2 if !planar && (!amine || residue.kind == ResidueKind::Pro) => &["2", "3"],
            _ => &["1", "2", "3"][..count],
        };
        let stem = &atom.name[1..];
        let shared = if symmetric(atom.name) {
            Some(format_smolstr!("H{}%", &stem[..1]))
        } else {
            (count == 3 || amine).then(|| format_smolstr!("H{stem}%"))
        };
        let bonds = found.substituted.iter().chain(&found.coordinated).filter(|&&name| name == atom.name);
        let replaced = if view == View::Protein { 0 } else { bonds.count() };
        for suffix in &suffixes[..count.saturating_sub(replaced)] {
            add(format_smolstr!("H{stem}{suffix}"), shared.clone(), Some(first + offset), false);
        }
    }
    topology.residues[index].atoms = first..topology.atoms.len();
    for closure in residue.kind.closures() {
        if let [Some(first), Some(second)] = closure.map(position) {
            topology.bond(first, second);
        }
    }
}

fn is_planar(residue: &Residue, atom: &HeavyAtom) -> bool {
    atom.planar && !(atom.name == "N" && matches!(residue.before, End::Terminus { .. }))
}

/// An acid's proton is not built: it would sit on one of two oxygens that only a file's names tell apart.
fn hydrogen_count(residue: &Residue, atom: &HeavyAtom) -> usize {
    match (atom.name, residue.state, residue.before) {
        ("N", _, End::Terminus { charged }) => atom.hydrogens + 1 + usize::from(charged),
        ("ND1", State::Protonated | State::DeltaTautomer, _) => 1,
        ("NE2", State::DeltaTautomer, _) | ("SG", State::Disulfide, _) => 0,
        ("SG" | "OH" | "NZ", State::Deprotonated, _) => atom.hydrogens - 1,
        _ => atom.hydrogens,
    }
}
