"""The options of a prediction, as users give them and as the native part takes them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _native

PathLike = str | os.PathLike[str]
ShiftList = PathLike | pd.DataFrame
SHIFT_MODELS, TENSOR_MODELS = ("default", "fast", "md"), ("default", "shielding")


class Options(TypedDict, total=False):
    """The keywords of every function that predicts. They are the options of `nmr shift`.

    trajectory: a file or several, for which the path is the topology.
    replicas: take each of those files as a run of its own, which `frames` counts from the start of.
    frames: the frames to use, as a slice.
    model: "default", "fast", "md", or the path of a checkpoint.
    ph: every group titrates at it. Without it, the hydrogens and residue names decide, and then pH 7.
    temperature: in K, and 298 by default.
    deuteration: the share of the hydrogens on carbon that are deuterons, from 0 to 1.
    without_ligands: predict the bare protein, as if there were no ligands, metals or nucleic acids.
    paramagnetic: take iron, copper and other doubtful metals as paramagnetic.
    assembly: the assembly of the file's header to build, such as 1.
    atoms: the atoms that get rows, such as "backbone", "methyl", "ilv", "aromatic", "H,N" or ["CA", "HB*"].
    residues: the residues that get rows, such as "10-20,GLY" or range(10, 21).
    chains: the chains that get rows. Their partners still count.
    isolate: drop all but `chains`, or predict each chain alone if there are none.
    weights: one for each frame that is used, or the table of `reweight`.
    reference: the measured shifts of the wild type, the free form or a homologue, to borrow from; one list or several.
    reference_structure: their structure; one for all, or a path or None for each.
    secondary: add a column of the shifts less their random-coil values.
    flag_shares: add a column such as `clash_share` for each flag: the share of the weight that it holds in.
    inputs: files from MOPAC, AIMNet2 or a language model, for a checkpoint that reads them.
    threads: one for each core by default.
    """

    trajectory: PathLike | Iterable[PathLike]
    replicas: bool
    frames: slice
    model: PathLike
    ph: float
    temperature: float
    deuteration: float
    without_ligands: bool
    paramagnetic: bool
    assembly: int | str
    atoms: str | Iterable[str]
    residues: int | str | Iterable[int | str]
    chains: str | Iterable[str]
    isolate: bool
    weights: ArrayLike | pd.DataFrame
    reference: ShiftList | Iterable[ShiftList]
    reference_structure: PathLike | Iterable[PathLike | None]
    secondary: bool
    flag_shares: bool
    inputs: PathLike | Iterable[PathLike]
    threads: int


def paths(given: PathLike | Iterable[PathLike]) -> list[str]:
    return [os.fspath(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def frames_of(options: Options) -> slice:
    frames = options.get("frames", slice(None))
    if not isinstance(frames, slice):
        raise TypeError("frames must be a slice, such as slice(0, 1) for the first or slice(None, None, 10)")
    return frames


def _names(given: str | Iterable[str]) -> list[str]:
    return [name.strip() for name in (given.split(",") if isinstance(given, str) else given)]


def weights_of(options: Options) -> list[float] | None:
    given = options.get("weights")
    values = given["weight"] if isinstance(given, pd.DataFrame) and "weight" in given else given
    return None if values is None else np.asarray(values, float).ravel().tolist()


def read_list(given: ShiftList, number: int | None = None) -> _native.List:
    """A table is read as the CSV file that it would be saved as."""
    if isinstance(given, pd.DataFrame):
        return _native.List("the table of shifts", given.to_csv(index=any(given.index.names)), number)
    return _native.List(os.fspath(given), None, number)


def _references(options: Options) -> list[tuple[_native.List, str | None]]:
    given, structures = options.get("reference", []), options.get("reference_structure")
    lists = [given] if isinstance(given, str | os.PathLike | pd.DataFrame) else list(given)
    if structures is None or isinstance(structures, str | os.PathLike):
        structures = [structures] * (len(lists) or structures is not None)
    files = [None if own is None else os.fspath(own) for own in structures]
    if len(files) != len(lists):
        raise ValueError(f"{len(lists)} references have {len(files)} structures: give one, or one for each")
    return list(zip(map(read_list, lists), files, strict=True))


def _residues(given: int | str | Iterable[int | str] | None) -> str | None:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return ",".join(map(str, given))
    return None if given is None else str(given)


@dataclass(frozen=True)
class Request:
    tensors: bool
    per_frame: bool
    model: str
    shipped: bool
    ph: float | None
    temperature: float | None
    deuteration: float | None
    without_ligands: bool
    paramagnetic: bool
    atoms: str
    chains: list[str]
    isolate: bool
    weights: list[float] | None
    inputs: list[str]
    threads: int
    residues: str | None
    references: list[tuple[_native.List, str | None]]
    secondary: bool
    chosen: list[bool] | None = None
    listed_ph: float | None = None
    compared: bool = False
    ranks_models: bool = False

    @staticmethod
    def new(options: Options, tensors: bool, per_frame: bool) -> "Request":
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"{', '.join(sorted(unknown))} is no option: they are {', '.join(Options.__annotations__)}")
        if not 1 <= options.get("threads", 1) <= 1024:
            raise ValueError("threads must be from 1 to 1024")
        if "reference" in options and (tensors or per_frame):
            raise TypeError("a reference improves the table of shifts, and neither tensors nor single frames")
        if tensors and options.get("secondary"):
            raise TypeError("tensors have no secondary shifts")
        model = os.fspath(options.get("model", "default"))
        # As in the command, a file comes before a shipped model only where the caller gave its name.
        is_file = "model" in options and os.path.isfile(model)
        return Request(
            tensors,
            per_frame,
            model=model,
            shipped=model.lower() in (TENSOR_MODELS if tensors else SHIFT_MODELS) and not is_file,
            ph=options.get("ph"),
            temperature=options.get("temperature"),
            deuteration=options.get("deuteration"),
            without_ligands=options.get("without_ligands", False),
            paramagnetic=options.get("paramagnetic", False),
            atoms=",".join(_names(options.get("atoms", "all"))),
            chains=_names(options.get("chains", [])),
            isolate=options.get("isolate", False),
            weights=weights_of(options),
            inputs=paths(options.get("inputs", [])),
            threads=options.get("threads", 0),
            residues=_residues(options.get("residues")),
            references=_references(options),
            secondary=options.get("secondary", False),
        )
