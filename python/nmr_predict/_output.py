"""Writes tables in the command's formats, and makes reports of them."""

import html
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._files import replace
from ._request import PathLike
from ._result import SITE, warn


@dataclass(frozen=True)
class Report:
    """A page that loads nothing else. A notebook shows it."""

    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"{os.fspath(path)}: a report's name ends in .html")
        replace(Path(path), self.html.encode())

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts allow-downloads" style="width: 100%; height: 800px; border: 0"'
        return f'<iframe title="report" {frame} srcdoc="{html.escape(self.html)}"></iframe>'


def _cells(table: pd.DataFrame, own: list[Any]) -> list[Any]:
    """The rows as the native part takes them. A table that was read from a file has NaN for its empty texts."""
    defaults = {"chain": "", "insertion_code": "", "flags": "", "frames": 1, "spread": 0.0, "standard_error": np.nan}
    filled = table.reindex(columns=[*dict.fromkeys([*SITE, *defaults])]).astype(object).fillna(defaults)
    filled = filled.astype({"chain": str, "residue_number": int, "frames": int})
    sites, counts = (filled[own].itertuples(False, None) for own in (SITE, ["frames", "spread", "standard_error"]))
    return list(zip(sites, filled["flags"], counts, own, strict=True))


def predicted(table: pd.DataFrame) -> _native.Predicted:
    if missing := {"residue_number", "residue_name", "atom", "shift", "sigma"} - {*table}:
        raise ValueError(f"this is no table of predicted shifts: it lacks {', '.join(sorted(missing))}")
    numbers = table.reindex(columns=["shift", "sigma", "borrowed"]).to_numpy(float).tolist()
    return _native.Predicted(_cells(table, numbers), table.attrs.get("molecule", ""))


def _tensors(table: pd.DataFrame) -> _native.Tensors:
    tensors, positions = (table[own].to_numpy(float).tolist() for own in (_native.TENSOR_COLUMNS[1:], [*"xyz"]))
    summaries = table.reindex(columns=_native.SUMMARY_COLUMNS).to_numpy(float).tolist()
    own = zip(tensors, positions, table["file_atom"].fillna(""), summaries, strict=True)
    return _native.Tensors(_cells(table, list(own)))


def write(table: pd.DataFrame, path: PathLike, format: str | None = None) -> None:
    """Writes a table of shifts or tensors, or some of its rows, in the format that the name's ending asks for.

    `format` is one of the names of `nmr shift --format`.
    """
    if "isotropic" not in table:
        warn(predicted(table).write(os.fspath(path), format, "secondary" in table), stacklevel=2)
    elif format is not None:
        raise TypeError("the format of tensors is that of the name's ending")
    else:
        warn(_tensors(table).write(os.fspath(path)), stacklevel=2)


def report(table: pd.DataFrame, title: str = "the table") -> Report:
    """The page of `nmr shift --report` or `nmr shielding --report` for a table of shifts or tensors."""
    return Report((_tensors if "isotropic" in table else predicted)(table).page(title))
