"""A protein as OpenMM needs it, with the atoms and hydrogens that `nmr` prepares."""

import itertools
import math
import operator
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openmm import Vec3, app, unit

from .. import NmrWarning, shielding

RESIDUE = operator.itemgetter("residue_name", "residue_number", "insertion_code")
# In ångströms.
LONGEST_PEPTIDE_BOND = 2.0


class Unsuitable(Exception):
    """The protein cannot be simulated as it is."""


@dataclass(frozen=True)
class Molecule:
    topology: app.Topology
    positions: unit.Quantity
    # The atoms that the frames leave out: the hydrogens, and an OXT that the structure lacks.
    added: frozenset[int]


def prepared_atoms(structure: Path) -> list[dict[Any, Any]]:
    """The rows of the structure's first model at pH 7."""
    try:
        with warnings.catch_warnings(action="ignore", category=NmrWarning):
            return shielding(structure, frames=slice(1), threads=1).round(3).to_dict("records")
    except ValueError as refusal:
        raise Unsuitable(refusal) from refusal


def build(rows: list[dict[Any, Any]]) -> Molecule:
    topology, positions, added = app.Topology(), list[Vec3](), set[int]()
    for name, of_chain in itertools.groupby(rows, lambda row: row["chain"]):
        chain, atoms = topology.addChain(name), dict[str, Vec3]()
        for (kind, number, code), of_residue in itertools.groupby(of_chain, RESIDUE):
            previous, residue = atoms, topology.addResidue(kind, chain, str(number), code or " ")
            atoms = {row["atom"]: Vec3(*(float(row[axis]) for axis in "xyz")) for row in of_residue}
            if not atoms.keys() >= {"N", "CA", "C", "O"}:
                raise Unsuitable(f"residue {number} is modified, or lacks a part of its backbone")
            if previous and math.dist(previous["C"], atoms["N"]) > LONGEST_PEPTIDE_BOND:
                raise Unsuitable(f"its chain has a gap before residue {number}")
            for atom, position in atoms.items():
                # OpenMM's name for the first proton of an ammonium.
                topology.addAtom("H" if atom == "H1" else atom, app.Element.getBySymbol(atom[0]), residue)
                added |= {len(positions)} if atom[0] == "H" else set()
                positions.append(position)
        if "OXT" not in atoms:
            added.add(topology.addAtom("OXT", app.element.oxygen, residue).index)
            positions.append(atoms["C"] * 2.8 - atoms["CA"] * 0.8 - atoms["O"])
    topology.createStandardBonds()
    quantity = unit.Quantity(positions, unit.angstrom).in_units_of(unit.nanometer)
    topology.createDisulfideBonds(quantity)
    return Molecule(topology, quantity, frozenset(added))
