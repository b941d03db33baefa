"""The options of a prediction, as users give them and as the native part takes them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

PathLike = str | os.PathLike[str]
SHIFT_MODELS, TENSOR_MODELS = ("default", "fast", "md"), ("default", "shielding")


class Options(TypedDict, total=False):
    """The keywords of every function that predicts. They are the options of `nmr shift`.

    trajectory: a file or several, for which the path is the topology.
    frames: the frames to use, as a slice.
    model: "default", "fast", "md", or the path of a checkpoint.
    ph: every group titrates at it. Without it, the hydrogens and residue names decide, and then pH 7.
    temperature: in K, and 298 by default.
    deuteration: the share of the hydrogens on carbon that are deuterons, from 0 to 1.
    without_ligands: predict the bare protein, as if there were no ligands, metals or nucleic acids.
    paramagnetic: take iron, copper and other doubtful metals as paramagnetic.
    assembly: the assembly of the file's header to build, such as 1.
    atoms: the atoms that get rows, such as "backbone", "H,N" or ["CA", "HB*"].
    chains: the chains that get rows. Their partners still count.
    isolate: drop all but `chains`, or predict each chain alone if there are none.
    weights: one for each frame that is used.
    inputs: files from MOPAC, AIMNet2 or a language model, for a checkpoint that reads them.
    threads: one for each core by default.
    """

    trajectory: PathLike | Iterable[PathLike]
    frames: slice
    model: PathLike
    ph: float
    temperature: float
    deuteration: float
    without_ligands: bool
    paramagnetic: bool
    assembly: int | str
    atoms: str | Iterable[str]
    chains: str | Iterable[str]
    isolate: bool
    weights: ArrayLike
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
    chosen: list[bool] | None = None

    @staticmethod
    def new(options: Options, tensors: bool, per_frame: bool) -> "Request":
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"{', '.join(sorted(unknown))} is no option: they are {', '.join(Options.__annotations__)}")
        if not 1 <= options.get("threads", 1) <= 1024:
            raise ValueError("threads must be from 1 to 1024")
        weights, model = options.get("weights"), os.fspath(options.get("model", "default"))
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
            weights=None if weights is None else np.asarray(weights, float).tolist(),
            inputs=paths(options.get("inputs", [])),
            threads=options.get("threads", 0),
        )
