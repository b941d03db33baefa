"""The functions that predict."""

import dataclasses
import os
from typing import Any, Literal, Unpack, overload

import numpy as np
import pandas as pd

from . import _native
from ._request import Options, PathLike, Request, frames_of
from ._result import MATRIX, Floats, Frames, Result, warn
from ._sources import Files, of_mdanalysis, of_mdtraj, pdb_file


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


def run(x: Any, request: Request, options: Options) -> "_native._Table":
    frames = frames_of(options)
    if isinstance(x, str | os.PathLike):
        return _native.predict_files(request, Files.new(x, options))
    if "trajectory" in options or options.get("replicas"):
        raise TypeError("trajectory goes with the path of a topology; a universe or a trajectory has its own frames")
    if "assembly" in options:
        raise TypeError("assembly goes with the path of a file, whose header defines it")
    if hasattr(x, "xyz"):
        return _native.predict_memory(request, of_mdtraj(x, frames))
    if hasattr(x, "universe"):
        return _predict_universe(x, request, options)
    raise TypeError(f"{type(x).__name__} is no path, MDAnalysis universe or selection, or MDTraj trajectory")


def _predict(x: Any, options: Options, tensors: bool, per_frame: bool) -> tuple[Result, Request]:
    request = Request.new(options, tensors, per_frame)
    result = Result.new(run(x, request, options))
    warn(result.remarks(), stacklevel=3)
    return result, request


def run_coil(x: Any, request: Request, options: Options, listed: "_native.List | None" = None) -> "_native._Table":
    """A text is a sequence, unless a file has that name or it has a dot or a slash."""
    allowed = {"ph", "temperature", "deuteration", "atoms", "residues", "chains", "secondary", "flag_shares"}
    if others := options.keys() - allowed:
        raise TypeError(f"{', '.join(sorted(others))} needs a structure, and a disordered chain has none")
    is_typed = isinstance(x, str) and not os.path.isfile(x) and (x.startswith(">") or not {*"./"} & {*x})
    return _native.coil(request, x if is_typed else None, None if is_typed or x is None else Files.new(x, {}), listed)


def coil(sequence: PathLike, **options: Unpack[Options]) -> pd.DataFrame:
    """The table of `nmr coil`, for one-letter codes or the path of a FASTA file or a structure."""
    request = dataclasses.replace(Request.new(options, False, False), model="coil")
    result = Result.new(run_coil(sequence, request, options))
    warn(result.remarks(), stacklevel=2)
    return result.table(request, options.get("flag_shares", False))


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
    result, request = _predict(x, options, False, per_frame)
    return (result.by_frame if per_frame else result.table)(request, options.get("flag_shares", False))


@overload
def shielding(x: Any, *, per_frame: Literal[False] = False, **options: Unpack[Options]) -> pd.DataFrame: ...
@overload
def shielding(x: Any, *, per_frame: Literal[True], **options: Unpack[Options]) -> Frames: ...
def shielding(x: Any, *, per_frame: bool = False, **options: Unpack[Options]) -> pd.DataFrame | Frames:
    """The table of `nmr shielding`: each atom's tensor in ppm, superposed on the first frame. Otherwise as `shifts`."""
    result, request = _predict(x, options, True, per_frame)
    return (result.by_frame if per_frame else result.table)(request, options.get("flag_shares", False))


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
