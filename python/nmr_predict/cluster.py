"""Spreads a trajectory's frames, or many structures, over the workers of a Dask client.

Each finished chunk is a file in a folder, the store. Its name is a hash of all that decides its values: this package's
build, the model, the options, the topology and the frames themselves. So a rerun does only what is missing, and nothing
is ever reused for other input. The files and the store must have the same paths on every worker.
"""

import dataclasses
import functools
import hashlib
import io
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, Unpack, overload
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from . import _native
from ._extras import needs
from ._files import replace
from ._request import Options, PathLike, Request, paths
from ._result import Frames, Result, warn
from ._sources import Files

with needs("cluster"):
    from distributed import Client

__all__ = ["structures", "trajectory"]

ENDINGS = (".pdb", ".ent", ".cif", ".mmcif", ".pdbx", ".gro", ".pqr", ".pdbqt")
# The chunks that are merged at once, which bounds the memory for a mean.
MERGED = 64


def _digest(path: str) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


# The native part holds the shipped models.
BUILD = _digest(_native.__file__)


def _key(request: Request, files: Files) -> str:
    is_file = not request.shipped
    described = dataclasses.replace(request, model="" if is_file else request.model, inputs=[], threads=0)
    key = hashlib.sha256(BUILD + repr((described, files.assembly, files.frames, bool(files.trajectories))).encode())
    for path in [files.structure, *request.inputs, *[request.model] * is_file]:
        key.update(_digest(path))
    if files.trajectories:
        _native.visit_frames(files, key.update)
    return key.hexdigest()[:32]


def _chunk(request: Request, files: Files, store: Path) -> Result:
    """Runs on a worker."""
    key = _key(request, files)
    try:
        with np.load(store / f"{key}.npz") as kept:
            return Result(**kept)
    except (FileNotFoundError, EOFError, ValueError, BadZipFile):
        # It is missing, or a machine went down before it reached the disk.
        result, content = Result.new(_native.predict_files(request, files)), io.BytesIO()
    if _key(request, files) != key:
        raise ValueError(f"{files.structure}: it, its frames or its model changed while it was being predicted")
    np.savez_compressed(content, **vars(result))
    replace(store / f"{key}.npz", content.getvalue())
    return result


def _chunk_or_fault(request: Request, files: Files, store: Path) -> Result | str:
    try:
        return _chunk(request, files, store)
    except OSError as fault:
        # A missing model, or a store that cannot be written to, is no fault of this file.
        if files.structure not in str(fault.filename or fault):
            raise
        return str(fault)
    except ValueError as fault:
        return str(fault)


def _request(options: Options, shielding: bool, per_frame: bool) -> Request:
    """Workers may have another working folder, and have one core for each task."""
    if "weights" in options:
        raise TypeError("a cluster takes no weights: apply them to the values of per_frame=True")
    request = Request.new(options, shielding, per_frame)
    model = request.model if request.shipped else os.path.abspath(request.model)
    inputs = map(os.path.abspath, request.inputs)
    return dataclasses.replace(request, model=model, inputs=list(inputs), threads=request.threads or 1)


def _absolute(files: Files) -> Files:
    trajectories = list(map(os.path.abspath, files.trajectories))
    return dataclasses.replace(files, structure=os.path.abspath(files.structure), trajectories=trajectories)


def _chunks(files: Files, size: int, folder: str) -> tuple[list[Files], list[str]]:
    """Each knows where its frames start, so that no task reads the frames before. Also gives the warnings of cuts."""
    stretches, cuts = _native.divide(files, size)
    if any(start is None for _, start in stretches):
        # Text can be read only from its start, so the tasks get a binary copy.
        copy = os.path.join(folder, "frames.trr")
        _native.write_trr(dataclasses.replace(files, frames=(0, files.frames[1], 1)), copy)
        files = dataclasses.replace(files, trajectories=[copy])
        stretches, _ = _native.divide(files, size)
    return [dataclasses.replace(files, frames=frames, start=start) for frames, start in stretches], cuts


def _results(
    client: Client, task: Callable[..., Any], request: Request, chunks: list[Files], store: PathLike
) -> Iterator[Any]:
    """In order. Whatever is still running is cancelled if the caller leaves."""
    folder = Path(store).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    # The tasks are not pure, as the files may have changed since the last call.
    futures = client.map(functools.partial(task, request, store=folder), chunks, pure=False)[::-1]
    try:
        while futures:
            yield futures.pop().result()
    finally:
        client.cancel(futures)


@overload
def trajectory(
    client: Client,
    topology: PathLike,
    store: PathLike,
    *,
    per_frame: Literal[False] = False,
    shielding: bool = False,
    chunk: int = 100,
    **options: Unpack[Options],
) -> pd.DataFrame: ...
@overload
def trajectory(
    client: Client,
    topology: PathLike,
    store: PathLike,
    *,
    per_frame: Literal[True],
    shielding: bool = False,
    chunk: int = 100,
    **options: Unpack[Options],
) -> Frames: ...
def trajectory(
    client: Client,
    topology: PathLike,
    store: PathLike,
    *,
    per_frame: bool = False,
    shielding: bool = False,
    chunk: int = 100,
    **options: Unpack[Options],
) -> pd.DataFrame | Frames:
    """As `nmr_predict.shifts(topology, trajectory=...)`, or as `nmr_predict.shielding`, in tasks of `chunk` frames."""
    request, files = _request(options, shielding, per_frame), _absolute(Files.new(topology, options))
    if not files.trajectories or chunk < 1:
        raise ValueError("it needs the files as trajectory=..., and a chunk of 1 frame or more")
    Path(store).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=Path(store).absolute()) as folder:
        (chunks, cuts), parts = _chunks(files, chunk, folder), list[Result]()
        for part in _results(client, _chunk, request, chunks, store):
            parts = [Result.merged(parts), part] if len(parts) == MERGED and not per_frame else [*parts, part]
    result = Result.merged(parts)
    warn([*cuts, *result.remarks()], stacklevel=2)
    return result.by_frame(request.model) if per_frame else result.table(request.model)


def structures(
    client: Client,
    files: PathLike | Iterable[PathLike],
    store: PathLike,
    *,
    shielding: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """The tables of these files, or of a folder's PDB, mmCIF and GRO files, one after another under a column `file`.

    A file that is missing or refused gives a warning and no rows, and is listed in `attrs["refused"]`.
    """
    if "trajectory" in options:
        raise TypeError("a trajectory has one topology: use cluster.trajectory")
    names, request = paths(files), _request(options, shielding, False)
    if len(names) == 1 and os.path.isdir(names[0]):
        inside = sorted(map(str, Path(names[0]).iterdir()))
        names = [name for name in inside if name.lower().removesuffix(".gz").removesuffix(".bz2").endswith(ENDINGS)]
        if others := [os.path.basename(name) for name in sorted({*inside} - {*names})]:
            warn([f"left out {len(others)} files that are not named as structures, such as {others[0]}"], stacklevel=2)
    tables, refused, chunks = (
        dict[str, pd.DataFrame](),
        dict[str, str](),
        [_absolute(Files.new(name, options)) for name in names],
    )
    for name, result in zip(names, _results(client, _chunk_or_fault, request, chunks, store), strict=True):
        if isinstance(result, str):
            refused[name] = result
            warn([result], stacklevel=2)
        else:
            tables[name] = result.table(request.model)
            warn([f"{name}: {line}" for line in result.remarks()], stacklevel=2)
    if not tables:
        raise ValueError(next(iter(refused.values()), "there is no structure to predict"))
    table = pd.concat(tables, names=["file"]).reset_index("file").reset_index(drop=True)
    table.attrs["refused"] = refused
    return table
