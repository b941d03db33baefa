"""Files, MDAnalysis and MDTraj, as the native part takes them. Neither library is imported here."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._request import Options, PathLike, frames_of, paths

# A frame's number, and in Å its positions and any box vectors.
Coordinates = tuple[int, bytes, bytes | None]
Slice = tuple[int, int | None, int]
# The index of a file, the frames before it, a frame's number in it, and that frame's offset in bytes.
Start = tuple[int, int, int, int]
ANGSTROMS_PER_NM = 10.0


@dataclass(frozen=True)
class Files:
    structure: str
    trajectories: list[str]
    frames: Slice = (0, None, 1)
    start: Start | None = None
    assembly: str | None = None
    replicas: bool = False

    @staticmethod
    def new(structure: PathLike, options: Options) -> "Files":
        chosen = frames_of(options)
        start, step = chosen.start or 0, 1 if chosen.step is None else chosen.step
        if min(start, chosen.stop or 0, step - 1) < 0:
            raise ValueError(
                "the frames of a file are counted forwards from its start, so the slice cannot be negative"
            )
        trajectories, assembly = paths(options.get("trajectory", [])), options.get("assembly")
        name = None if assembly is None else str(assembly)
        frames, replicas = (start, chosen.stop, step), options.get("replicas", False)
        return Files(os.fspath(structure), trajectories, frames, assembly=name, replicas=replicas)


class Atom(NamedTuple):
    name: str
    residue_name: str
    chain: str
    segment: str
    number: int
    insertion: str = ""
    element: str = ""
    conformer: str = ""
    occupancy: float | None = None
    b_factor: float | None = None
    starts_chain: bool = False


@dataclass(frozen=True)
class Memory:
    name: str
    atoms: list[Atom]
    reference: Coordinates
    frames: Iterator[Coordinates]
    header: "_native.Header | None" = None
    # For each atom, whether its residue gets rows.
    chosen: list[bool] | None = None
    isolated: bool = False


def coordinates(number: int, positions: Any, box: Any, scale: float = 1.0) -> Coordinates:
    own, vectors = (None if x is None else (scale * np.asarray(x, np.float64)).tobytes() for x in (positions, box))
    return number, own or b"", vectors


def of_mdtraj(trajectory: Any, frames: slice) -> Memory:
    """MDTraj guesses elements from names, so they are left to be found again."""
    boxes, atoms = trajectory.unitcell_vectors, list[Atom]()
    for atom in sorted(trajectory.topology.atoms, key=lambda atom: atom.index):
        residue, first = atom.residue, atom is next(atom.residue.chain.atoms)
        chain = getattr(residue.chain, "chain_id", None) or ""
        atoms.append(Atom(atom.name, residue.name, chain, residue.segment_id, residue.resSeq, starts_chain=first))

    def read(number: int) -> Coordinates:
        return coordinates(number, trajectory.xyz[number], None if boxes is None else boxes[number], ANGSTROMS_PER_NM)

    return Memory("the trajectory", atoms, read(0), map(read, range(len(trajectory))[frames]))


def pdb_file(universe: Any) -> str | None:
    """The PDB file that a universe reads its coordinates from."""
    reader = universe.trajectory
    is_pdb = getattr(reader, "format", None) == ["PDB", "ENT"] and os.path.isfile(str(reader.filename))
    return str(reader.filename) if is_pdb else None


def of_mdanalysis(selection: Any, frames: slice, isolate: bool, header: "_native.Header | None") -> Memory:
    """The rest of the universe still surrounds a selection, unless it is isolated. Reading moves the trajectory."""
    universe, residues = selection.universe, selection.atoms.residues.atoms.unique
    group, reader = residues if isolate else universe.atoms, selection.universe.trajectory
    defaults = {"chainIDs": "", "segids": "", "resids": 0, "icodes": "", "elements": "", "altLocs": ""}
    columns = [
        getattr(group, name).tolist() if hasattr(group, name) else [default] * len(group)
        for name, default in (defaults | {"occupancies": None, "tempfactors": None}).items()
    ]
    atoms = [Atom(*values) for values in zip(group.names, group.resnames, *columns, strict=True)]
    # MDAnalysis gives a crystal's cell as if it were a simulation's box, and only the file can tell.
    periodic = not (header and header.lacks_box)

    def read(number: int) -> Coordinates:
        # Reading a lone frame again would undo what the user has done to it.
        box = (reader[number] if len(reader) > 1 else reader.ts).triclinic_dimensions
        return coordinates(number, group.positions, box if periodic else None)

    chosen = np.isin(group.ix, residues.ix).tolist()
    return Memory("the universe", atoms, read(0), map(read, range(len(reader))[frames]), header, chosen, isolate)
