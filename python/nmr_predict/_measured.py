"""The functions that take measured shifts."""

import dataclasses
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack, cast

import numpy as np
import pandas as pd

from . import _native
from ._api import run, run_coil
from ._output import Report, predicted
from ._request import Options, PathLike, Request, ShiftList, read_list, weights_of
from ._result import SITE, Frames, Result, warn

SHIFT_COLUMNS = [*SITE, "role", "measured", "predicted", "sigma", "random_coil", "z", "explained", "set_aside", "flags"]
ROLES = ["H", "HA", "N", "CA", "CB", "C", "other H", "other C", "other N"]
FASTA = (".fasta", ".fa", ".faa", ".fas")
# The frames that cross to the native part at once.
AT_ONCE = 1000


class Comparison:
    """What `nmr compare --json` gives, as tables. With several entries, all but `ranking` are of the best."""

    def __init__(self, native: _native.Compared) -> None:
        self._native, own = native, json.loads(native.json())
        self.json: dict[str, Any] = own
        self.structure: str = own["structure"]
        self.energy: float = own["energy"]
        self.roles, self.nuclei = (pd.DataFrame.from_dict(own[key], orient="index") for key in ("roles", "nuclei"))
        self.roles = self.roles.sort_index(key=lambda names: names.map(ROLES.index))
        self.shifts, self.outliers = (_shifts(own[key]) for key in ("shifts", "outliers"))
        self.findings = pd.DataFrame(own["findings"], columns=["kind", "role", "residues", "message"])
        self.stereo = pd.DataFrame(own["stereo"], columns=[*SITE[:4], "atoms", "shifts", "swapped", "probability"])
        self.ranking = pd.DataFrame(own["ranking"], columns=["name", "score", "uncertainty", "sampling_error", "count"])

    @property
    def report(self) -> Report:
        return Report(self._native.page())

    def write_corrected(self, path: PathLike, format: str | None = None) -> None:
        """Writes the re-referenced list, as `--corrected` does."""
        warn(self._native.write_corrected(os.fspath(path), format), stacklevel=2)

    def __repr__(self) -> str:
        ranking = [self.ranking.to_string()] * (not self.ranking.empty)
        return "\n".join([*ranking, self.structure, self.roles.to_string(), *self.findings["message"]])

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def _shifts(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame([own | {"flags": "|".join(own["flags"])} for own in rows], columns=SHIFT_COLUMNS)
    return table.astype({"random_coil": float, "z": float})


def listed_request(options: Options, listed: _native.List, per_frame: bool) -> tuple[Request, list[str]]:
    """With the conditions that the list states and the options do not, and the lines that say so."""
    request = Request.new(options, False, per_frame)
    # Another program's inputs were computed without the list's pH.
    ph, temperature, lines = listed.conditions((request.ph is None and not request.inputs, request.temperature is None))
    return dataclasses.replace(request, listed_ph=ph, temperature=temperature or request.temperature), lines


def _entry(x: Any, options: Options, listed: _native.List) -> tuple[_native.Predicted, list[str]]:
    if isinstance(x, Mapping):
        own = {key: value for key, value in x.items() if key != "structure"}
        return _entry(x["structure"], cast(Options, options | own), listed)
    if isinstance(x, pd.DataFrame):
        if options:
            raise TypeError("a table is predicted already, so it takes no options")
        return predicted(x), []
    (request, lines), is_path = listed_request(options, listed, False), isinstance(x, str | os.PathLike)
    request = dataclasses.replace(request, compared=True, ranks_models=is_path and "trajectory" not in options)
    is_coil = x is None or (is_path and os.fspath(x).lower().endswith(FASTA))
    table = run_coil(x, request, options, listed) if is_coil else run(x, request, options)
    lines += [] if is_coil else _native.training_warning(request, listed)
    return cast(_native.Predicted, table["predicted"]), [*lines, *Result.new(table).remarks()]


def _name(x: Any) -> str:
    if isinstance(x, str | os.PathLike):
        return os.fspath(x)
    return "a disordered chain" if x is None else f"the {type(x).__name__}"


def compare(x: Any, shifts: ShiftList, *, list_number: int | None = None, **options: Unpack[Options]) -> Comparison:
    """Holds a prediction against measured shifts, as `nmr compare` does.

    `x` is what `shifts` takes, a table that it or `coil` gave, or None for the list's chains as disordered ones.
    Several are ranked: a list of paths, or a dictionary by name. An entry of that may be a dictionary of its
    `structure` and its own options, such as `trajectory`. `shifts` is a file or a table, and `list_number` chooses one
    of a file's lists.
    """
    if isinstance(x, list | tuple):
        x = {_name(own) if isinstance(own, str | os.PathLike) else f"entry {k}": own for k, own in enumerate(x)}
    named, listed = x if isinstance(x, Mapping) else {_name(x): x}, read_list(shifts, list_number)
    entries = list[tuple[str, _native.Predicted]]()
    for name, own in named.items():
        entry, lines = _entry(own, options, listed)
        entries.append((str(name), entry))
        warn([f"{name}: {line}" if len(named) > 1 else line for line in lines], stacklevel=2)
    comparison = Comparison(_native.Compared(entries, listed))
    lists = [own["description"] for own in comparison.json["lists"] if own["used"]]
    choice = [f"of the file's lists, used {', '.join(lists)}"] * (len(comparison.json["lists"]) > 1)
    warn([*choice, *comparison.json["left_out"]], stacklevel=2)
    return comparison


@dataclass(frozen=True)
class Reweighting:
    """What `nmr reweight` gives."""

    weights: pd.DataFrame
    """The columns `frame` and `weight`. The keyword `weights` takes it."""
    theta: float | None
    """None if no value beat the prior, whose weights these then are."""
    effective_share: float
    errors: pd.DataFrame
    """The RMS error of the residues that were left out, before and after: in ppm for each role, and in σ for `all`."""


def reweight(
    x: Any,
    shifts: ShiftList,
    *,
    theta: float | None = None,
    bme: PathLike | None = None,
    list_number: int | None = None,
    **options: Unpack[Options],
) -> Reweighting:
    """Reweights frames to fit measured shifts, by Bayesian maximum entropy, as `nmr reweight` does.

    `x` is what `shifts` takes, or the `Frames` that it gave. `weights` are the prior. With `bme`, BME's two tables are
    written under that prefix.
    """
    listed = read_list(shifts, list_number)
    if not isinstance(x, Frames):
        request, lines = listed_request(options, listed, True)
        result = Result.new(run(x, request, options))
        warn([*lines, *result.remarks()], stacklevel=2)
        x = result.by_frame(request, False)
    elif others := options.keys() - {"weights"}:
        raise TypeError(f"these frames are predicted already, so {', '.join(sorted(others))} would change nothing")
    if np.shape(x.values) != (len(x.frames), len(x.table)):
        raise ValueError("the values need a row for each frame, and a column for each row of a table of shifts")
    mean = predicted(x.table)
    reweighter, order = _native.Reweighter(mean, listed), mean.order
    for start in range(0, len(x.frames), AT_ONCE):
        part = slice(start, start + AT_ONCE)
        reweighter.push(list(map(int, x.frames[part])), np.asarray(x.values[part], float)[:, order].tobytes())
    tables = None if bme is None else [f"{os.fspath(bme)}_{own}.dat" for own in ("exp", "calc")]
    text, weights = reweighter.finish(weights_of(options), theta, tables)
    own = json.loads(text)
    warn(own["remarks"], stacklevel=2)
    errors = pd.DataFrame.from_dict(own["roles"] | {"all": own["left_out"]}, orient="index")
    table = pd.DataFrame({"frame": x.frames, "weight": np.frombuffer(weights)})
    return Reweighting(table, own["theta"], own["effective_share"], errors)
