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
from ._merge import Merger
from ._request import Options, PathLike, Request, paths, weights_of
from ._result import Frames, Result, warn
from ._sources import Files

with needs("cluster"):
    from distributed import Client

__all__ = ["structures", "trajectory"]

ENDINGS = (".pdb", ".ent", ".cif", ".mmcif", ".pdbx", ".gro", ".pqr", ".pdbqt")
# More frames than any file has.
ALL = 2**62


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
        # The sampling error needs each frame's shift or isotropic part.
        with_frames = dataclasses.replace(request, per_frame=bool(files.trajectories))
        result, content = Result.new(_native.predict_files(with_frames, files)), io.BytesIO()
        result = result if request.per_frame else dataclasses.replace(result, frame_values=result.frame_values[..., :1])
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
    if "reference" in options:
        raise TypeError("a cluster takes no reference: use nmr_predict.shifts")
    request = Request.new(options, shielding, per_frame)
    model = request.model if request.shipped else os.path.abspath(request.model)
    inputs = map(os.path.abspath, request.inputs)
    return dataclasses.replace(request, model=model, inputs=list(inputs), threads=request.threads or 1)


def _absolute(files: Files) -> Files:
    trajectories = list(map(os.path.abspath, files.trajectories))
    return dataclasses.replace(files, structure=os.path.abspath(files.structure), trajectories=trajectories)


def _chunks(files: Files, size: int, copy: str) -> tuple[list[Files], list[str]]:
    """Each knows where its frames start, so that no task reads the frames before. Also gives the warnings of cuts."""
    stretches, cuts = _native.divide(files, size)
    if any(start is None for _, start in stretches):
        # Text can be read only from its start, so the tasks get a binary copy.
        _native.write_trr(dataclasses.replace(files, frames=(0, files.frames[1], 1)), copy)
        files = dataclasses.replace(files, trajectories=[copy])
        stretches, _ = _native.divide(files, size)
    return [dataclasses.replace(files, frames=frames, start=start) for frames, start in stretches], cuts


def _replicas(files: Files, size: int, folder: str) -> tuple[list[tuple[Files, int, range]], list[str]]:
    """Each chunk with its replica and its frames' numbers through all files. Also gives the warnings of cuts."""
    runs = [[own] for own in files.trajectories] if files.replicas else [files.trajectories]
    found, cuts, earlier = list[tuple[Files, int, range]](), list[str](), 0
    for replica, trajectories in enumerate(runs):
        run = dataclasses.replace(files, trajectories=trajectories, replicas=False)
        chunks, own = _chunks(run, size, os.path.join(folder, f"{replica}.trr"))
        for chunk in chunks:
            start, stop, step = chunk.frames
            found.append((chunk, replica, range(earlier + start, earlier + (stop or 0), step)))
        cuts += own
        if replica + 1 < len(runs):
            earlier += _native.divide(dataclasses.replace(run, frames=(0, None, 1)), ALL)[0][0][0][1] or 0
    return found, cuts


def _results(
    client: Client, task: Callable[..., Any], requests: list[Request], chunks: list[Files], store: PathLike
) -> Iterator[Any]:
    """In order. Whatever is still running is cancelled if the caller leaves."""
    folder = Path(store).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    # The tasks are not pure, as the files may have changed since the last call.
    futures = client.map(functools.partial(task, store=folder), requests, chunks, pure=False)[::-1]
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
        chunks, cuts = _replicas(files, chunk, folder)
        numbers, given = np.concatenate([own[2] for own in chunks]), weights_of(options)
        weights = np.ones(len(numbers)) if given is None else np.array(given)
        if len(weights) != len(numbers) or not np.all((weights >= 0) & np.isfinite(weights)):
            raise ValueError(f"{len(numbers)} frames are used: give each a finite weight of 0 or more")
        shares = np.split(weights / (weights.max() or 1), np.cumsum([len(own[2]) for own in chunks])[:-1])
        tasks = [(own, share) for own, share in zip(chunks, shares, strict=True) if share.any()]
        requests = [dataclasses.replace(request, weights=given and share.tolist()) for _, share in tasks]
        parts, merger = _results(client, _chunk, requests, [own[0] for own, _ in tasks], store), Merger(per_frame)
        for part, ((_, replica, _), share) in zip(parts, tasks, strict=True):
            merger.add(part, share, replica)
    result = merger.finish(numbers, np.concatenate([np.full(len(own), own.any()) for own in shares]))
    warn([*cuts, *result.remarks()], stacklevel=2)
    return (result.by_frame if per_frame else result.table)(request, options.get("flag_shares", False))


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
    for name, result in zip(
        names, _results(client, _chunk_or_fault, [request] * len(chunks), chunks, store), strict=True
    ):
        if isinstance(result, str):
            refused[name] = result
            warn([result], stacklevel=2)
        else:
            tables[name] = result.table(request, options.get("flag_shares", False))
            warn([f"{name}: {line}" for line in result.remarks()], stacklevel=2)
    if not tables:
        raise ValueError(next(iter(refused.values()), "there is no structure to predict"))
    table = pd.concat(tables, names=["file"]).reset_index("file").reset_index(drop=True)
    table.attrs = {"model": request.model, "refused": refused}
    return table
