"""Cuts a protein into fragments that are small enough for DFT. Lengths are in ångströms."""

from dataclasses import dataclass

import numpy as np

from .free_atom import Array
from .protein import Protein

# A core grows by residues until it has this many atoms.
CORE_ATOMS = 64
# Every atom this many bonds from a core's heavy atom is real.
BUFFER_BONDS = 3
HYDROGEN_BOND = 2.6
RING_CONTACT = 3.0
CAP_LENGTHS = {"C": 1.09, "N": 1.01, "O": 0.96, "S": 1.34}


@dataclass(frozen=True)
class Fragment:
    core: list[int]
    """The atoms whose tensors are kept."""
    atoms: list[int]
    """The core, and then its buffer and contacts."""
    caps: Array
    """The hydrogens that end the cut bonds."""


def cores(protein: Protein) -> list[list[int]]:
    """Stretches that run from a carbonyl group to a later alpha carbon and its side chain: those need the least buffer.

    Atoms near an open end of a chain are in none, as their real neighbours are unknown.
    """
    unknown = protein.within_bonds(protein.open_ends, BUFFER_BONDS - 1)
    unknown |= {hydrogen for atom in unknown for hydrogen in protein.neighbours(atom, "H")}
    stretches: list[list[int]] = [[]]
    for residue in protein.residues:
        carbonyl = [residue[name] for name in ("C", "O", "OXT") if name in residue]
        stretches[-1] += [atom for atom in residue.values() if atom not in carbonyl]
        if len(stretches[-1]) >= CORE_ATOMS and "OXT" not in residue:
            stretches.append([])
        stretches[-1] += carbonyl
    known = ([atom for atom in stretch if atom not in unknown] for stretch in stretches)
    return [core for core in known if core]


def _contacts(protein: Protein, core: list[int]) -> set[int]:
    """Heavy atoms that share a hydrogen bond with the core, and rings that touch its hydrogens."""
    aromatic = {atom for ring in protein.rings for atom in ring}
    contacts = set()
    for atom in core:
        near = protein.tree.query_ball_point(protein.positions[atom], HYDROGEN_BOND)
        if protein.elements[atom] == "H":
            contacts |= {other for other in near if accepts(protein, other)}
            contacts |= aromatic.intersection(protein.tree.query_ball_point(protein.positions[atom], RING_CONTACT))
        elif accepts(protein, atom):
            hydrogens = (other for other in near if protein.elements[other] == "H")
            contacts |= {donor for hydrogen in hydrogens for donor in protein.neighbours(hydrogen, "NO")}
    return contacts


def accepts(protein: Protein, atom: int) -> bool:
    return protein.elements[atom] == "O" or (protein.elements[atom] == "N" and len(protein.bonded[atom]) == 2)


def _closed(protein: Protein, heavy: set[int]) -> set[int]:
    """Grows a set until every cut is at a saturated carbon, and no two caps stand for the same atom."""
    while True:
        cuts = [(a, b) for a in heavy for b in protein.neighbours(a, "CNOS") if b not in heavy]
        outside = [b for _, b in cuts]
        saturated = protein.is_saturated_carbon
        needed = {b for a, b in cuts if outside.count(b) > 1 or not (saturated(a) or saturated(b))}
        if not needed:
            return heavy
        heavy = heavy | needed


def cut(protein: Protein, core: list[int]) -> Fragment:
    heavy_core = [atom for atom in core if protein.elements[atom] != "H"]
    wanted = protein.within_bonds(heavy_core, BUFFER_BONDS) | _contacts(protein, core)
    heavy = _closed(protein, {atom for atom in wanted if protein.elements[atom] != "H"})
    atoms = heavy | {hydrogen for atom in heavy for hydrogen in protein.neighbours(atom, "H")}

    at = protein.positions
    bonds = [(a, at[b] - at[a]) for a in sorted(heavy) for b in protein.bonded[a] if b not in atoms]
    for end in heavy.intersection(protein.open_ends):
        bonds.append((end, sum(unit(at[end] - at[other]) for other in protein.bonded[end])))
    caps = [at[atom] + CAP_LENGTHS[protein.elements[atom]] * unit(direction) for atom, direction in bonds]
    return Fragment(core, core + sorted(atoms.difference(core)), np.reshape(caps, (-1, 3)))


def unit(vector: Array) -> Array:
    return vector / np.linalg.norm(vector)
