"""A prediction as arrays: how two of them merge, and the tables that users get."""

import functools
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native

if TYPE_CHECKING:
    from ._native import _Table

Floats = NDArray[np.float64]
SITE = ["chain", "residue_number", "insertion_code", "residue_name", "atom"]
# The place of each element of a symmetric matrix among xx, xy, xz, yy, yz and zz.
MATRIX = [[0, 1, 2], [1, 3, 4], [2, 4, 5]]
DIAGONAL = [0, 3, 5]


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


def _sites(labels: NDArray[np.str_]) -> list[tuple[str, ...]]:
    return [tuple(row) for row in labels[:, : len(SITE)].tolist()]


def _union(first: NDArray[np.str_], second: NDArray[np.str_]) -> NDArray[np.str_]:
    """The rows of both. One that only the second has follows the row that it follows there."""
    if np.array_equal(first[:, : len(SITE)], second[:, : len(SITE)]):
        return first
    places = {site: place for place, site in enumerate(_sites(first))}
    known = np.array([places.get(site, -1) for site in _sites(second)])
    order = np.r_[np.arange(len(first)), np.maximum.accumulate(known)[known < 0]]
    return np.vstack([first, second[known < 0]])[np.argsort(order, kind="stable")]


@dataclass(frozen=True)
class Result:
    # A row for each atom: its site, another name for it, and its flags.
    labels: NDArray[np.str_]
    # For each row, its frames and spread, and then its shift and mean error bars, or its tensor and position.
    values: Floats
    notes: NDArray[np.str_]
    frame_numbers: NDArray[np.int64]
    frame_values: Floats

    @staticmethod
    def new(table: "_Table") -> "Result":
        rows, numbers = len(table["labels"]), np.array(table["frame_numbers"], np.int64)
        values = np.frombuffer(table["values"]).reshape(rows, -1)
        frames = np.frombuffer(table["frame_values"]).reshape(len(numbers), rows, 1 if values.shape[1] == 5 else 7)
        # A tensor's isotropic part comes first, and follows from the rest.
        frames = frames[..., -6:]
        return Result(np.array(table["labels"], str), values, np.array(table["notes"], str), numbers, frames)

    @property
    def has_tensors(self) -> bool:
        return self.frame_values.shape[2] == 6

    @staticmethod
    def merged(parts: "list[Result]") -> "Result":
        """Of stretches of one trajectory, which have no weights."""
        labels = functools.reduce(_union, (part.labels for part in parts))
        parts = [part.with_rows(labels) for part in parts]
        counts, spreads, means = np.split(np.array([part.values for part in parts]), [1, 2], axis=2)
        mean = (counts * means).sum(axis=0) / counts.sum(axis=0)
        # The spread is that of the shift, or of the isotropic part.
        offsets = (means - mean)[..., DIAGONAL if parts[0].has_tensors else [0]].mean(axis=2, keepdims=True)
        spread = np.sqrt((counts * (spreads**2 + offsets**2)).sum(axis=0) / counts.sum(axis=0))
        flags = [
            "|".join(own for own in _native.FLAGS if own in "|".join(row).split("|"))
            for row in zip(*(part.labels[:, -1] for part in parts), strict=True)
        ]
        return Result(
            np.column_stack([parts[0].labels[:, :-1], flags]),
            np.hstack([counts.sum(axis=0), spread, mean]),
            np.array(list(dict.fromkeys(note for part in parts for note in part.notes)), str),
            np.concatenate([part.frame_numbers for part in parts]),
            np.concatenate([part.frame_values for part in parts]),
        )

    def with_rows(self, labels: NDArray[np.str_]) -> "Result":
        """With these rows, among which are its own. The others count for no frame."""
        if len(labels) == len(self.labels):
            return self
        places = {site: place for place, site in enumerate(_sites(labels))}
        rows, flags = [places[site] for site in _sites(self.labels)], np.full(len(labels), "", self.labels.dtype)
        values = np.zeros((len(labels), self.values.shape[1]))
        frames = np.full((len(self.frame_numbers), len(labels), self.frame_values.shape[2]), np.nan)
        flags[rows], values[rows], frames[:, rows] = self.labels[:, -1], self.values, self.frame_values
        return Result(np.column_stack([labels[:, :-1], flags]), values, self.notes, self.frame_numbers, frames)

    def remarks(self) -> list[str]:
        flags = Counter(flag for own in self.labels[:, -1] for flag in own.split("|") if flag)
        return [*self.notes.tolist(), *(f"{count} rows have the flag {flag}" for flag, count in flags.items())]

    def table(self, model: str) -> pd.DataFrame:
        """With the columns of the command's."""
        table = pd.DataFrame(self.labels[:, :5].tolist(), columns=SITE).astype({"residue_number": int})
        frames, spread, values = self.values[:, 0], self.values[:, 1], self.values[:, 2:]
        if self.has_tensors:
            described = np.frombuffer(_native.describe(values[:, :6].tobytes())).reshape(len(values), -1)
            isotropic = values[:, DIAGONAL].mean(axis=1)
            columns = [*_native.TENSOR_COLUMNS, *_native.DESCRIPTION_COLUMNS, *"xyz"]
            table[columns] = np.column_stack([isotropic, values[:, :6], described, values[:, 6:]])
            table["file_atom"] = self.labels[:, 5].tolist()
        else:
            sigmas = np.frombuffer(_native.sigmas(np.column_stack([values[:, 1:], spread]).tobytes()))
            table[["shift", "sigma"]] = np.column_stack([values[:, 0], sigmas])
        table = table.assign(spread=spread, frames=frames.astype(int), flags=self.labels[:, 6].tolist())
        table.attrs["model"] = model
        return table

    def by_frame(self, model: str) -> Frames:
        values = self.frame_values[..., MATRIX] if self.has_tensors else self.frame_values[..., 0].copy()
        return Frames(self.table(model), self.frame_numbers, values)
