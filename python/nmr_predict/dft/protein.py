"""A protein with all its hydrogens, and the chemistry that follows from its bonds. Lengths are in ångströms."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from .free_atom import Array

COVALENT_RADII = {"H": 0.31, "C": 0.76, "N": 0.71, "O": 0.66, "S": 1.05}
WATER = "HOH"
RINGS: dict[str, list[tuple[str, ...]]] = {
    "PHE": [("CG", "CD1", "CE1", "CZ", "CE2", "CD2")],
    "TYR": [("CG", "CD1", "CE1", "CZ", "CE2", "CD2")],
    "TRP": [("CD2", "CE2", "CZ2", "CH2", "CZ3", "CE3"), ("CG", "CD1", "NE1", "CE2", "CD2")],
    "HIS": [("CG", "ND1", "CE1", "NE2", "CD2")],
}


class Atom(NamedTuple):
    chain: str
    residue_number: str
    insertion_code: str
    residue_name: str
    atom: str

    @property
    def residue(self) -> tuple[str, ...]:
        return self[:4]


@dataclass(frozen=True)
class Protein:
    atoms: list[Atom]
    positions: Array

    @staticmethod
    def read(path: Path) -> "Protein":
        """From a table with the columns of `Atom`, and x, y and z. Raises `ValueError`."""
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        if not rows or not rows[0].keys() >= {*Atom._fields, *"xyz"}:
            raise ValueError(f"it needs rows under the columns {', '.join(Atom._fields)}, x, y and z")
        if any(row.get("frames", "1") != "1" for row in rows):
            raise ValueError("it holds the mean of several frames, which is no real geometry: use --frames 0:1")
        atoms = [Atom(*(row[column] for column in Atom._fields)) for row in rows]
        return Protein(atoms, np.array([[float(row[axis]) for axis in "xyz"] for row in rows]))

    @cached_property
    def elements(self) -> list[str]:
        return [atom.atom[0] for atom in self.atoms]

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.positions)

    @cached_property
    def bonded(self) -> list[list[int]]:
        """Each atom's neighbours. A hydrogen's only one is the nearest heavy atom of its residue."""
        bonded: list[list[int]] = [[] for _ in self.atoms]
        for atom, near in enumerate(self.tree.query(self.positions, k=7)[1]):
            heavy = [int(other) for other in near[1:] if self.elements[other] != "H"]
            if self.elements[atom] == "H":
                parent = next(other for other in heavy if self.atoms[other].residue == self.atoms[atom].residue)
                bonded[atom].append(parent)
                bonded[parent].append(atom)
            else:
                bonded[atom] += [other for other in heavy if self._touch(atom, other)]
        return bonded

    def _touch(self, a: int, b: int) -> bool:
        reach = COVALENT_RADII[self.elements[a]] + COVALENT_RADII[self.elements[b]] + 0.3
        return bool(np.linalg.norm(self.positions[a] - self.positions[b]) < reach)

    def neighbours(self, atom: int, elements: str) -> list[int]:
        return [other for other in self.bonded[atom] if self.elements[other] in elements]

    def within_bonds(self, atoms: Iterable[int], bonds: int) -> set[int]:
        reached = set(atoms)
        for _ in range(bonds):
            reached |= {other for atom in reached for other in self.bonded[atom]}
        return reached

    def is_saturated_carbon(self, atom: int) -> bool:
        return self.elements[atom] == "C" and len(self.bonded[atom]) == 4

    @cached_property
    def open_ends(self) -> list[int]:
        """Backbone atoms beside which the chain is missing."""
        return [k for k, atom in enumerate(self.atoms) if atom.atom in ("N", "C") and len(self.bonded[k]) == 2]

    @cached_property
    def residues(self) -> list[dict[str, int]]:
        """The index of each atom of each amino acid, by its name."""
        residues: dict[tuple[str, ...], dict[str, int]] = {}
        for index, atom in enumerate(self.atoms):
            if atom.residue_name != WATER:
                residues.setdefault(atom.residue, {})[atom.atom] = index
        return list(residues.values())

    @cached_property
    def rings(self) -> list[list[int]]:
        """The aromatic rings' atoms."""
        named = ((residue, self.atoms[residue["CA"]].residue_name) for residue in self.residues)
        return [[residue[name] for name in ring] for residue, kind in named for ring in RINGS.get(kind, [])]

    @cached_property
    def formal_charges(self) -> Array:
        """Spread evenly over the atoms that share them."""
        charges = np.zeros(len(self.atoms))
        for atom, element in enumerate(self.elements):
            oxygens, nitrogens = self.neighbours(atom, "O"), self.neighbours(atom, "N")
            if element == "N" and len(self.bonded[atom]) == 4:
                charges[atom] = 1
            elif self.atoms[atom].atom in ("SG", "OH") and len(self.bonded[atom]) == 1:
                charges[atom] = -1
            elif len(oxygens) == 2 and all(len(self.bonded[oxygen]) == 1 for oxygen in oxygens):
                charges[oxygens] = -1 / 2
            elif len(nitrogens) > 1 and all(len(self.bonded[nitrogen]) == 3 for nitrogen in nitrogens):
                charges[nitrogens] = 1 / len(nitrogens)
        return charges
