"""Measured shifts as a force on a structure."""

import dataclasses
import os
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _native
from ._measured import listed_request
from ._request import Options, ShiftList, frames_of, read_list
from ._result import SITE, Floats, warn
from ._sources import Files, Memory, coordinates, of_mdanalysis, of_mdtraj, pdb_file

UNUSED = {"replicas", "weights", "reference", "reference_structure", "secondary", "flag_shares", "inputs"}


def _structure(x: Any, options: Options) -> Files | Memory:
    if isinstance(x, str | os.PathLike):
        return Files.new(x, options)
    if others := options.keys() & {"trajectory", "assembly"}:
        raise TypeError(f"{', '.join(sorted(others))} goes with the path of a file")
    if isinstance(x, Memory):
        return x
    if hasattr(x, "xyz"):
        return of_mdtraj(x, frames_of(options))
    if not hasattr(x, "universe"):
        raise TypeError(f"{type(x).__name__} is no path, MDAnalysis universe or selection, or MDTraj trajectory")
    reader, path = x.universe.trajectory, pdb_file(x.universe)
    current, positions = reader.frame, reader.ts.positions.copy()
    memory = of_mdanalysis(x, frames_of(options), False, _native.read_header(path) if path else None)
    first = [next(memory.frames, memory.reference)]
    if len(reader) > 1:
        reader[current].positions = positions
    return dataclasses.replace(memory, frames=iter(first))


class Restraint:
    """Maps coordinates to the energy of `nmr compare`, and to its forces.

    `x` is what `shifts` takes, and its first selected frame decides the bonds, the states and which shifts count. The
    model is "fast" unless another is named. Of a selection, only its shifts count, and the atoms are its universe's.
    """

    def __init__(
        self, x: Any, shifts: ShiftList, *, list_number: int | None = None, **options: Unpack[Options]
    ) -> None:
        if others := options.keys() & UNUSED:
            raise TypeError(f"a restraint takes no {', '.join(sorted(others))}")
        listed, structure = read_list(shifts, list_number), _structure(x, options)
        request, lines = listed_request(options, listed, False)
        if "model" not in options:
            request = dataclasses.replace(request, model="fast")
        chosen = structure.chosen if isinstance(structure, Memory) else None
        self._native = _native.Restraint(dataclasses.replace(request, chosen=chosen), structure, listed)
        labels, positions, peaks, remarks = self._native.describe()
        self.atoms = pd.DataFrame(labels, columns=SITE)
        """Every atom of the structure, in its order and under its names."""
        self.positions: Floats = np.frombuffer(positions).reshape(-1, 3).copy()
        """In Å: where those are in the frame that it was prepared with."""
        self.peaks: int = peaks
        """The number of measured shifts that count."""
        warn([*lines, *remarks], stacklevel=2)

    def __call__(self, positions: ArrayLike, box: ArrayLike | None = None) -> tuple[float, Floats]:
        """Gives the energy, and the forces per Å in the shape of `positions`.

        `positions` are in Å, as `[atoms, 3]` or, for the energy of the mean shifts, `[replicas, atoms, 3]`. `box` has
        three vectors in Å, for all replicas or for each. It is the structure's by default.
        """
        given = np.asarray(positions, float)
        if given.ndim > 3 or given.shape[-2:] != self.positions.shape:
            raise ValueError(f"the positions are {given.shape}, but each replica needs {self.positions.shape}")
        replicas = given.reshape(-1, *self.positions.shape)
        boxes = [None] * len(replicas) if box is None else np.broadcast_to(np.asarray(box), (len(replicas), 3, 3))
        energy, forces = self._native.evaluate([coordinates(0, *own) for own in zip(replicas, boxes, strict=True)])
        return energy, np.frombuffer(forces).reshape(given.shape).copy()
