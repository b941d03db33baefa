"""The functions that predict."""

import dataclasses
import os
from typing import Any, Literal, Unpack, overload

import numpy as np
import pandas as pd

from . import _native
from ._request import Options, Request, frames_of
from ._result import MATRIX, Floats, Frames, NmrWarning, Result, warn
from ._sources import Files, of_mdanalysis, of_mdtraj, pdb_file

__all__ = ["Frames", "NmrWarning", "Options", "chemical_shifts_shiftx2", "shielding", "shifts", "tensors"]


def _predict_universe(selection: Any, request: Request, options: Options) -> "_native._Table":
    reader, path = selection.universe.trajectory, pdb_file(selection.universe)
    header, is_part = path and _native.read_header(path), len(selection.atoms) < len(selection.universe.atoms)
    if path and header and header.has_parts and len(reader) > 1:
        if is_part:
            raise ValueError(f"MDAnalysis reads the assembly in {path} as frames: give its path, and choose chains")
        return _native.predict_files(request, Files.new(path, options))
    current, positions = reader.frame, reader.ts.positions.copy()
    # Of a selection, `isolate` keeps just what is selected.
    apart = request.isolate and is_part
    try:
        memory = of_mdanalysis(selection, frames_of(options), apart, header or None)
        isolate = request.isolate and (not apart or bool(request.chains))
        return _native.predict_memory(dataclasses.replace(request, chosen=memory.chosen, isolate=isolate), memory)
    finally:
        if len(reader) > 1:
            reader[current].positions = positions


def _predict(x: Any, options: Options, tensors: bool, per_frame: bool) -> tuple[Result, str]:
    """The result, and the name of its model."""
    frames, request = frames_of(options), Request.new(options, tensors, per_frame)
    if isinstance(x, str | os.PathLike):
        table = _native.predict_files(request, Files.new(x, options))
    elif "trajectory" in options:
        raise TypeError("trajectory goes with the path of a topology; a universe or a trajectory has its own frames")
    elif "assembly" in options:
        raise TypeError("assembly goes with the path of a file, whose header defines it")
    elif hasattr(x, "xyz"):
        table = _native.predict_memory(request, of_mdtraj(x, frames))
    elif hasattr(x, "universe"):
        table = _predict_universe(x, request, options)
    else:
        raise TypeError(f"{type(x).__name__} is no path, MDAnalysis universe or selection, or MDTraj trajectory")
    result = Result.new(table)
    warn(result.remarks(), stacklevel=3)
    return result, request.model


@overload
def shifts(x: Any, *, per_frame: Literal[False] = False, **options: Unpack[Options]) -> pd.DataFrame: ...
@overload
def shifts(x: Any, *, per_frame: Literal[True], **options: Unpack[Options]) -> Frames: ...
def shifts(x: Any, *, per_frame: bool = False, **options: Unpack[Options]) -> pd.DataFrame | Frames:
    """The table of `nmr shift`: each H, C and N shift in ppm, with its error bar, as the mean over frames.

    `x` is a path, an MDAnalysis universe or selection, or an MDTraj trajectory. A selection chooses the residues that
    get rows. `Options` has the keywords. With `per_frame`, the result is `Frames`.

    Raises `OSError` for a file that cannot be read, and `ValueError` for input that has no right answer.
    """
    result, model = _predict(x, options, False, per_frame)
    return result.by_frame(model) if per_frame else result.table(model)


@overload
def shielding(x: Any, *, per_frame: Literal[False] = False, **options: Unpack[Options]) -> pd.DataFrame: ...
@overload
def shielding(x: Any, *, per_frame: Literal[True], **options: Unpack[Options]) -> Frames: ...
def shielding(x: Any, *, per_frame: bool = False, **options: Unpack[Options]) -> pd.DataFrame | Frames:
    """The table of `nmr shielding`: each atom's tensor in ppm, superposed on the first frame. Otherwise as `shifts`."""
    result, model = _predict(x, options, True, per_frame)
    return result.by_frame(model) if per_frame else result.table(model)


def tensors(table: pd.DataFrame) -> Floats:
    """The rows of a table from `shielding`, as an array of shape (rows, 3, 3)."""
    return table[_native.TENSOR_COLUMNS[1:]].to_numpy(np.float64)[:, MATRIX]


def chemical_shifts_shiftx2(trj: Any, pH: float = 5.0, temperature: float = 298.0) -> pd.DataFrame:
    """Takes the place of MDTraj's function: a row for each (resSeq, name), and a column for each frame.

    Atoms have SHIFTX2's names, and glycine has an HA beside its two.
    """
    result, _ = _predict(trj, {"ph": pH, "temperature": temperature}, False, True)
    named = result.labels[:, 5] != ""
    keys = [result.labels[named, 1].astype(int).tolist(), result.labels[named, 5].tolist()]
    index = pd.MultiIndex.from_arrays(keys, names=["resSeq", "name"])
    if len(set(keys[0])) < len({tuple(site) for site in result.labels[named, :3]}):
        raise ValueError("two residues share a resSeq, which this layout cannot tell apart: use nmr_predict.shifts")
    columns = pd.Index(result.frame_numbers, name="frame")
    table = pd.DataFrame(result.frame_values[:, named, 0].T, index, columns)
    twins = table[table.index.get_level_values("name").isin(["HA2", "HA3"])]
    means = twins.rename(index={"HA2": "HA", "HA3": "HA"}).groupby(["resSeq", "name"]).mean()
    return pd.concat([table, means]).sort_index()
