"""Writes the labels that `nmr train shielding` reads. `docs/labels.md` has the layout."""

import csv
import io
import zlib

import numpy as np

from . import giao
from .free_atom import Array
from .protein import Atom, Protein

COLUMNS = [*Atom._fields, "xx", "xy", "xz", "yy", "yz", "zz", "x", "y", "z", "dx", "dy", "dz"]


def heavy_atom_hash(protein: Protein) -> str:
    """The CRC-32 of the heavy atoms' coordinates, as little-endian 32-bit counts of 0.001 Å, in the rows' order."""
    heavy = protein.positions[np.array(protein.elements) != "H"]
    return f"{zlib.crc32(np.rint(1000 * heavy).astype('<i4').tobytes()):08x}"


def text(original: Protein | None, computed: Protein, tensors: Array, basis: str, waters: bool = False) -> str:
    """`computed` is the conformation that the tensors belong to. An atom with no label has a tensor of NaN.

    Heavy atoms are given by their steps from `original`, or without it by their positions, as hydrogens are.
    """
    out = io.StringIO()
    solvent = "bound and continuum water" if waters else "continuum water"
    out.write(f"# theory: GIAO {giao.FUNCTIONAL}/{basis}, embedded fragments, {solvent}\n")
    out.write(f"# heavy_atoms: {heavy_atom_hash(original) if original else 8 * '0'}\n")
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    for index, atom in enumerate(computed.atoms):
        hydrogen = computed.elements[index] == "H"
        components = tensors[index][np.triu_indices(3)]
        position, is_placed = computed.positions[index], hydrogen or original is None
        step = position - (original or computed).positions[index]
        cells = [*atom, *_cells(components, 2 if hydrogen else 1, not np.isnan(components).any())]
        writer.writerow(cells + _cells(position, 3, is_placed) + _cells(step, 3, not is_placed and bool(step.any())))
    return out.getvalue()


def _cells(values: Array, decimals: int, present: bool) -> list[str]:
    return [f"{value:.{decimals}f}" if present else "" for value in values]
