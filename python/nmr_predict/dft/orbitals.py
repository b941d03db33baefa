"""The basis functions on the grid, in single precision, and the integrals over them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray
from pyscf import gto
from scipy.spatial.distance import cdist

from .free_atom import Array
from .grid import Grid

# A function is left out of a block where its norm over the block's points is under this.
NEGLIGIBLE = 3e-4


@dataclass(frozen=True)
class Block:
    points: slice
    functions: NDArray[np.intp]
    values: Array
    """The value and its three derivatives, for each function and point."""

    def part_of(self, matrix: Array) -> Array:
        return _gather(matrix, self.functions)

    def add_to(self, matrix: Array, part: Array) -> None:
        _scatter(matrix, self.functions, part)


@njit(cache=True)
def _gather(matrix: Array, functions: NDArray[np.intp]) -> Array:
    part = np.empty((len(functions), len(functions)), np.float32)
    for i in range(len(functions)):
        row = matrix[functions[i]]
        for j in range(len(functions)):
            part[i, j] = row[np.uintp(functions[j])]
    return part


@njit(cache=True)
def _scatter(matrix: Array, functions: NDArray[np.intp], part: Array) -> None:
    for i in range(len(functions)):
        row = matrix[functions[i]]
        for j in range(len(functions)):
            row[np.uintp(functions[j])] += part[i, j]


@njit(cache=True, fastmath=True)
def sum_over_functions(values: Array, factors: Array) -> Array:
    """`einsum("xig,ig->xg")`, in one pass."""
    out = np.zeros((values.shape[0], values.shape[2]), np.float32)
    for x in range(values.shape[0]):
        for i in range(values.shape[1]):
            for g in range(values.shape[2]):
                out[x, g] += values[x, i, g] * factors[i, g]
    return out


@njit(cache=True, fastmath=True)
def _apply(values: Array, potential: Array) -> Array:
    """`einsum("xig,xg->ig")`, in one pass."""
    out = np.empty(values.shape[1:], np.float32)
    for i in range(values.shape[1]):
        for g in range(values.shape[2]):
            out[i, g] = values[0, i, g] * potential[0, g] + values[1, i, g] * potential[1, g]
            out[i, g] += values[2, i, g] * potential[2, g] + values[3, i, g] * potential[3, g]
    return out


def _blocks(molecule: gto.Mole, grid: Grid) -> Iterator[Block]:
    shells = range(molecule.nbas)
    atoms = np.array([molecule.bas_atom(shell) for shell in shells])
    slowest = np.array([molecule.bas_exp(shell).min() for shell in shells], np.float32)
    shell_of = np.repeat(shells, np.diff(molecule.ao_loc))
    part = molecule.copy()
    for points in grid.blocks():
        weights = grid.weights[points].astype(np.float32)
        # A rough bound on each shell's norm saves evaluating most of them.
        nearest = cdist(grid.centres, grid.points[points], "sqeuclidean").min(axis=1)[atoms]
        present = np.exp(-slowest * nearest) * np.sqrt(weights.sum()) > NEGLIGIBLE
        if not present.any():
            continue
        part._bas = molecule._bas[present]
        values = part.eval_gto("GTOval_sph_deriv1", grid.points[points]).transpose(0, 2, 1)
        kept = values[0] ** 2 @ grid.weights[points] > NEGLIGIBLE**2
        yield Block(points, np.flatnonzero(present[shell_of])[kept], _single(values, np.flatnonzero(kept)))


@njit(cache=True)
def _single(values: Array, kept: NDArray[np.intp]) -> Array:
    """Some functions' values in single precision. Tiny ones become zero: subnormal products are very slow."""
    out = np.empty((4, len(kept), values.shape[2]), np.float32)
    for x in range(4):
        for i in range(len(kept)):
            row = values[x, kept[i]]
            for g in range(len(row)):
                out[x, i, g] = row[g] if abs(row[g]) > 1e-9 else 0.0
    return out


class Orbitals:
    def __init__(self, molecule: gto.Mole, grid: Grid) -> None:
        self.grid, self.count = grid, molecule.nao
        self.blocks = list(_blocks(molecule, grid))

    def density(self, matrix: Array) -> Array:
        """The density and its gradient, from a density matrix."""
        density = np.zeros((4, len(self.grid.weights)))
        for block in self.blocks:
            density[:, block.points] = sum_over_functions(block.values, block.part_of(matrix) @ block.values[0])
        density[1:] *= 2
        return density

    def matrix(self, potential: Array) -> Array:
        """The matrix of a potential, given as the energy's derivatives by the density and by its gradient."""
        weighted = (potential * self.grid.weights).astype(np.float32)
        weighted[0] /= 2
        half = np.zeros((self.count, self.count))
        for block in self.blocks:
            applied = _apply(block.values, np.ascontiguousarray(weighted[:, block.points]))
            block.add_to(half, block.values[0] @ applied.T)
        return half + half.T
