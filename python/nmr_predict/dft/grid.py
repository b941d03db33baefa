"""The integration grid: spheres of points about each atom, in spatially compact blocks. Lengths are in bohr."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pyscf import gto
from scipy.integrate import lebedev_rule

from . import free_atom
from .free_atom import Array

OUTER_RADIUS = 8.0
SPHERES = {"H": 20, "C": 32, "N": 32, "O": 32, "S": 42}
# The degree of the Lebedev rule inside each radius: the density is nearly spherical close to a nucleus.
DEGREES = ((0.15, 7), (0.5, 11), (np.inf, 17))
SMALLEST_SHARE = 1e-5
BLOCK = 384


def radius(place: Array) -> Array:
    """The radius at a place between 0, the nucleus, and 1, the edge of the atom (Mura and Knowles' mapping)."""
    return -OUTER_RADIUS * np.log1p(-0.9 * place**3) / np.log(10)


def radius_slope(place: Array) -> Array:
    return OUTER_RADIUS * 2.7 * place**2 / (1 - 0.9 * place**3) / np.log(10)


@dataclass(frozen=True)
class AtomGrid:
    """The points of one element, about the origin."""

    places: Array
    """Of the spheres, as `radius` takes them."""
    sphere: NDArray[np.intp]
    direction: Array
    solid_angle: Array

    @property
    def offsets(self) -> Array:
        return radius(self.places)[self.sphere, None] * self.direction

    @property
    def volumes(self) -> Array:
        thickness = radius_slope(self.places) / (len(self.places) + 1)
        return (radius(self.places) ** 2 * thickness)[self.sphere] * self.solid_angle


@cache
def atom_grid(element: str) -> AtomGrid:
    places = np.arange(1, SPHERES[element] + 1) / (SPHERES[element] + 1)
    rules = [lebedev_rule(next(degree for limit, degree in DEGREES if r < limit)) for r in radius(places)]
    sphere = np.repeat(np.arange(len(rules)), [len(weights) for _, weights in rules])
    return AtomGrid(places, sphere, np.hstack([rule[0] for rule in rules]).T, np.hstack([rule[1] for rule in rules]))


def _compact(points: Array, members: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    if len(members) <= BLOCK:
        return [members]
    order = members[np.argsort(points[members, np.ptp(points[members], axis=0).argmax()])]
    half = BLOCK * (-(-len(members) // BLOCK) // 2)
    return _compact(points, order[:half]) + _compact(points, order[half:])


class Grid:
    """The points of a molecule, with the free atoms' density and potential on them."""

    def __init__(self, molecule: gto.Mole) -> None:
        self.centres: Array = molecule.atom_coords()
        self.elements: list[str] = molecule.elements
        atoms = [atom_grid(element) for element in self.elements]
        points = np.vstack([atom.offsets + centre for atom, centre in zip(atoms, self.centres, strict=True)])
        owners = np.repeat(np.arange(len(atoms)), [len(atom.sphere) for atom in atoms])
        tables = np.stack([free_atom.table(element, molecule.basis) for element in self.elements])
        density, potential, share = free_atom.superpose(points, owners, self.centres, tables)

        blocks = _compact(points, np.flatnonzero(share > SMALLEST_SHARE))
        self.bounds = np.cumsum([0] + [len(block) for block in blocks])
        # Where each point stands when the atoms' whole grids are laid end to end.
        self.source = np.concatenate(blocks)
        self.source_count = len(points)
        self.points: Array = points[self.source]
        self.share: Array = share[self.source]
        self.weights: Array = self.share * np.concatenate([atom.volumes for atom in atoms])[self.source]
        self.free_density: Array = density[self.source]
        self.free_potential: Array = potential[self.source]

    def blocks(self) -> list[slice]:
        return [slice(start, end) for start, end in zip(self.bounds[:-1], self.bounds[1:], strict=True)]
