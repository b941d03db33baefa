"""A prediction as arrays, and the tables that users get."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._request import Request

if TYPE_CHECKING:
    from ._native import _Table

Floats = NDArray[np.float64]
SITE = ["chain", "residue_number", "insertion_code", "residue_name", "atom"]
# The place of each element of a symmetric matrix among xx, xy, xz, yy, yz and zz.
MATRIX = [[0, 1, 2], [1, 3, 4], [2, 4, 5]]
DIAGONAL = [0, 3, 5]
COMMON = _native.COMMON_COLUMNS
SHARES = slice(len(COMMON), len(COMMON) + len(_native.FLAGS))
OWN = slice(SHARES.stop, None)


class NmrWarning(UserWarning):
    """Something that was left out, decided or flagged. The command writes these to standard error."""


class Frames(NamedTuple):
    """A prediction for each frame."""

    table: pd.DataFrame
    """The mean over the frames."""
    frames: NDArray[np.int64]
    """The frames' numbers, from 0."""
    values: Floats
    """In ppm: shifts as (frames, rows of the table), or tensors as (frames, rows, 3, 3).

    An atom that a frame lacks, or that is left out of it, has NaN.
    """


def warn(lines: Iterable[str], stacklevel: int) -> None:
    for line in lines:
        warnings.warn(line, NmrWarning, stacklevel=stacklevel + 1)


@dataclass(frozen=True)
class Result:
    # A row for each atom: its site, another name for it, and its flags.
    labels: NDArray[np.str_]
    # For each row, the columns COMMON, the flags' SHARES, and its OWN values: its shift, mean error bars, coil value
    # and borrowed share, or its tensor, position and moments.
    values: Floats
    notes: NDArray[np.str_]
    # The sequence and the sample, as the native part takes them back.
    molecule: NDArray[np.str_]
    frame_numbers: NDArray[np.int64]
    # For each frame and row: the shift or the isotropic part, and then any six components.
    frame_values: Floats

    @staticmethod
    def new(table: "_Table") -> "Result":
        rows, numbers = len(table["labels"]), np.array(table["frame_numbers"], np.int64)
        values = np.frombuffer(table["values"]).reshape(rows, -1)
        frames = np.frombuffer(table["frame_values"]).reshape(len(numbers), rows, 1 if table["molecule"] else 7)
        labels, notes = np.array(table["labels"], str), np.array(table["notes"], str)
        return Result(labels, values, notes, np.array(table["molecule"]), numbers, frames)

    @property
    def has_tensors(self) -> bool:
        return not self.molecule.item()

    def column(self, name: str) -> Floats:
        return self.values[:, COMMON.index(name)]

    def drifting(self) -> list[str]:
        """The residues where the two halves of the run disagree."""
        sites = self.labels[self.column("drift") > 0, :3].tolist()
        return list(dict.fromkeys(f"{chain}:{number}{code}".lstrip(":") for chain, number, code in sites))

    def remarks(self) -> list[str]:
        flags = Counter(flag for own in self.labels[:, -1] for flag in own.split("|") if flag)
        lines = [*self.notes.tolist(), *(f"{count} rows have the flag {flag}" for flag, count in flags.items())]
        return (
            [*lines, f"the two halves of the run disagree at {', '.join(own)}"] if (own := self.drifting()) else lines
        )

    def table(self, request: Request, flag_shares: bool) -> pd.DataFrame:
        """With the columns of the command's."""
        table = pd.DataFrame(self.labels[:, :5].tolist(), columns=SITE).astype({"residue_number": int})
        spread, values, last = self.column("spread"), self.values[:, OWN], dict[str, Floats]()
        if self.has_tensors:
            derived = np.frombuffer(_native.describe(values.tobytes())).reshape(len(values), -1)
            described, summary = np.hsplit(derived, [len(_native.DESCRIPTION_COLUMNS)])
            last |= dict(zip(_native.SUMMARY_COLUMNS, summary.T, strict=True))
            isotropic = values[:, DIAGONAL].mean(axis=1)
            columns = [*_native.TENSOR_COLUMNS, *_native.DESCRIPTION_COLUMNS, *"xyz"]
            table[columns] = np.column_stack([isotropic, values[:, :6], described, values[:, 6:9]])
            table["file_atom"] = self.labels[:, 5].tolist()
        else:
            sigmas = np.frombuffer(_native.sigmas(np.column_stack([values[:, 1:3], spread]).tobytes()))
            table[["shift", "sigma"]] = np.column_stack([values[:, 0], sigmas])
            last |= {"borrowed": values[:, 4]} if request.references else {}
            last |= {"secondary": values[:, 0] - values[:, 3]} if request.secondary else {}
        if flag_shares:
            shares = zip(_native.FLAGS, self.values[:, SHARES].T, strict=True)
            last |= {f"{flag}_share": own for flag, own in shares if flag != "unconverged"}
        frames, flags, error = (
            self.column("frames").astype(int),
            self.labels[:, 6].tolist(),
            self.column("standard_error"),
        )
        table = table.assign(spread=spread, frames=frames, flags=flags, standard_error=error, **last)
        effective = float(np.sort(self.column("effective_frames"))[len(table) // 2].clip(1))
        table.attrs = {"model": request.model, "effective_frames": effective, "drifting": self.drifting()}
        table.attrs["molecule"] = self.molecule.item()
        return table

    def by_frame(self, request: Request, flag_shares: bool) -> Frames:
        values = self.frame_values[..., 1:][..., MATRIX] if self.has_tensors else self.frame_values[..., 0].copy()
        return Frames(self.table(request, flag_shares), self.frame_numbers, values)
