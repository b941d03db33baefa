"""Joins the results of a trajectory's stretches into the one that a single process gives."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._result import COMMON, DIAGONAL, OWN, SHARES, SITE, Floats, Result

FRAMES, SPREAD, WEIGHT = map(COMMON.index, ["frames", "spread", "weight"])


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


class Merger:
    """Takes the stretches in the order of time. Only with `per_frame` does its memory grow with them."""

    def __init__(self, per_frame: bool) -> None:
        self.per_frame, self.sampler, self.frames = per_frame, _native.Sampler(), list[Result]()
        self.mean: Result | None = None
        # Each site's row in the sampler.
        self.rows: dict[tuple[str, ...], int] = {}

    def add(self, part: Result, weights: Floats, replica: int) -> None:
        """The part's own weights were `weights` over the largest of them."""
        rows = [self.rows.setdefault(site, len(self.rows)) for site in _sites(part.labels)]
        self.sampler.push(replica, weights.tolist(), rows, part.frame_values[..., 0].tobytes())
        self.frames += [part] * self.per_frame
        values = part.values.copy()
        values[:, WEIGHT] *= weights.max()
        part = dataclasses.replace(part, values=values, frame_values=part.frame_values[:0])
        self.mean = part if self.mean is None else _joined(self.mean, part)

    def finish(self, numbers: NDArray[np.int64], counted: NDArray[np.bool_]) -> Result:
        """`numbers` are those of all frames, of which those that are `counted` were in a stretch."""
        if self.mean is None:
            raise ValueError("no weight is above zero")
        labels, values = self.mean.labels, self.mean.values.copy()
        sampled = np.array([self.sampler.result(self.rows[site], site[-1]) for site in _sites(labels)], float)
        values[:, [*map(COMMON.index, ["standard_error", "effective_frames", "drift"])]] = sampled[:, :3]
        held = values[:, SHARES] >= _native.FLAG_SHARE - 1e-9
        held[:, _native.FLAGS.index("unconverged")] = sampled[:, 3]
        flags = ["|".join(np.array(_native.FLAGS)[own]) for own in held]
        result = dataclasses.replace(self.mean, labels=np.column_stack([labels[:, :-1], flags]), values=values)
        if not self.per_frame:
            return result
        frames = np.full((len(numbers), len(labels), self.frames[0].frame_values.shape[2]), np.nan)
        frames[counted] = np.concatenate([_with_rows(part, labels).frame_values for part in self.frames])
        return dataclasses.replace(result, frame_numbers=numbers, frame_values=frames)


def _with_rows(result: Result, labels: NDArray[np.str_]) -> Result:
    """With these rows, among which are its own. The others count for no frame."""
    if len(labels) == len(result.labels):
        return result
    places = {site: place for place, site in enumerate(_sites(labels))}
    rows, values = [places[site] for site in _sites(result.labels)], np.zeros((len(labels), result.values.shape[1]))
    frames = np.full((len(result.frame_values), len(labels), result.frame_values.shape[2]), np.nan)
    values[rows], frames[:, rows] = result.values, result.frame_values
    return dataclasses.replace(result, labels=labels, values=values, frame_values=frames)


def _joined(first: Result, second: Result) -> Result:
    """Its flags and sampling errors are left for the end."""
    labels = _union(first.labels, second.labels)
    first = _with_rows(first, labels)
    parts = np.array([first.values, _with_rows(second, labels).values])
    shares = parts[..., WEIGHT] / parts[..., WEIGHT].sum(axis=0)
    values = (shares[..., None] * parts).sum(axis=0)
    # The spread is that of the shift, or of the isotropic part.
    offsets = (parts - values)[..., OWN][..., DIAGONAL if first.has_tensors else [0]].mean(axis=2)
    values[:, SPREAD] = np.sqrt((shares * (parts[..., SPREAD] ** 2 + offsets**2)).sum(axis=0))
    values[:, [FRAMES, WEIGHT]] = parts[..., [FRAMES, WEIGHT]].sum(axis=0)
    return dataclasses.replace(
        first, values=values, notes=np.array([*dict.fromkeys([*first.notes, *second.notes])], str)
    )
