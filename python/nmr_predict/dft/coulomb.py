"""Electrostatic potentials on the grid, in atomic units.

The Hartree potential follows Delley (J. Chem. Phys. 92, 508): each atom's share of the density, less the free atoms',
is expanded in spherical harmonics, and Poisson's equation is solved along the radius for each. No two-electron
integral is needed, and the cost is nearly linear in the size of the molecule.
"""

from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray
from pyscf.symm.sph import real_sph_vec
from scipy.integrate import cumulative_trapezoid, lebedev_rule
from scipy.interpolate import CubicSpline

from .free_atom import Array
from .grid import OUTER_RADIUS, Grid, atom_grid, radius

RANKS = np.repeat(np.arange(5), 2 * np.arange(5) + 1)
# An atom's potential is tabulated out to `OUTER_RADIUS`, evenly in the root of the distance.
ROWS = 256
# On a sphere, the 25 monomials of degrees 3 and 4 span the harmonics up to rank 4, and are cheaper to evaluate.
POWERS = np.array([(a, b, n - a - b) for n in (3, 4) for a in range(n, -1, -1) for b in range(n - a, -1, -1)])


def _harmonics(directions: Array) -> Array:
    return np.vstack(real_sph_vec(directions, RANKS[-1])).T


@cache
def _as_monomials() -> Array:
    directions = lebedev_rule(17)[0].T
    return np.linalg.lstsq(np.prod(directions[:, None] ** POWERS, axis=2), _harmonics(directions))[0].T


@cache
def _solver(element: str) -> tuple[Array, Array]:
    """Two linear maps: from points to harmonics on each sphere, and from those to the table of the potential."""
    atom = atom_grid(element)
    projection = atom.solid_angle[:, None] * _harmonics(atom.direction)
    # A sphere with few points resolves only low ranks.
    projection[(np.bincount(atom.sphere)[atom.sphere, None] < 50) & (RANKS > 2)] = 0

    places = np.linspace(1e-3, 1, 4000)
    r, spheres = radius(places)[:, None], radius(atom.places)
    # The spline is of r squared times the density, which is smooth and zero at both ends.
    charge = CubicSpline(np.r_[0, atom.places, 1], np.pad(np.diag(spheres**2), ((1, 1), (0, 0))), bc_type="clamped")
    rows = np.linspace(0, np.sqrt(OUTER_RADIUS), ROWS) ** 2
    solutions = []
    for rank in range(RANKS[-1] + 1):
        # Inside the first spheres, a term of this rank falls as r to that power.
        radial = charge(places) * np.minimum(r / spheres[2], 1) ** (rank + 1 if rank else 0)
        inside = cumulative_trapezoid(radial * r**rank, r, axis=0, initial=0)
        outside = -cumulative_trapezoid((radial / r ** (rank + 1))[::-1], r[::-1], axis=0, initial=0)[::-1]
        potential = 4 * np.pi / (2 * rank + 1) * (inside / r ** (rank + 1) + outside * r**rank)
        solutions.append(np.stack([np.interp(rows, r[:, 0], column) for column in potential.T], axis=1))
    return projection, np.stack(solutions)[RANKS]


def hartree(grid: Grid, density: Array) -> Array:
    """The potential energy of an electron in the difference between `density` and the free atoms' density."""
    shares = np.zeros(grid.source_count)
    shares[grid.source] = (density - grid.free_density) * grid.share
    tables = np.empty((len(grid.centres), ROWS, len(RANKS)), np.float32)
    moments = np.empty((len(grid.centres), 13), np.float32)
    start = 0
    for index, element in enumerate(grid.elements):
        atom, (projection, solution) = atom_grid(element), _solver(element)
        own = shares[start : start + len(atom.sphere)]
        start += len(own)
        terms = np.add.reduceat(own[:, None] * projection, np.flatnonzero(np.diff(atom.sphere, prepend=-1)))
        tables[index] = (solution @ terms.T[:, :, None])[:, :, 0].T @ _as_monomials()
        charges, offsets = own * atom.volumes, atom.offsets
        second = (offsets.T * charges) @ offsets
        quadrupole = 1.5 * second - 0.5 * np.trace(second) * np.eye(3)
        moments[index] = np.r_[charges.sum(), charges @ offsets, quadrupole.ravel()]
    return _evaluate(_columns(grid.points), grid.bounds, grid.centres.astype(np.float32), tables, moments)


def _columns(points: Array) -> Array:
    return np.ascontiguousarray(points.T, np.float32)


@njit(cache=True, fastmath=True, error_model="numpy")
def _evaluate(points: Array, bounds: NDArray[np.intp], centres: Array, tables: Array, moments: Array) -> Array:
    """Sums the atoms' potentials: from their tables nearby, and from their first three moments further off."""
    potential = np.zeros(points.shape[1], np.float32)
    one, edge = np.float32(1), np.float32(0.999 * OUTER_RADIUS**2)
    for block in range(len(bounds) - 1):
        span = slice(bounds[block], bounds[block + 1])
        xs, ys, zs, out = points[0, span], points[1, span], points[2, span], potential[span]
        for atom in range(len(centres)):
            cx, cy, cz = centres[atom]
            q, dx, dy, dz, xx, xy, xz, yx, yy, yz, zx, zy, zz = moments[atom]
            near = 0
            for point in range(len(out)):
                x, y, z = xs[point] - cx, ys[point] - cy, zs[point] - cz
                squared = x * x + y * y + z * z
                inverse = one / squared
                second = x * (xx * x + (xy + yx) * y + (xz + zx) * z) + y * (yy * y + (yz + zy) * z) + zz * z * z
                far = np.sqrt(inverse) * (q + inverse * (dx * x + dy * y + dz * z + inverse * second))
                out[point] += far if squared >= edge else np.float32(0)
                near += squared < edge
            for point in range(len(out) if near else 0):
                x, y, z = xs[point] - cx, ys[point] - cy, zs[point] - cz
                squared = x * x + y * y + z * z
                if squared >= edge:
                    continue
                distance = np.sqrt(squared)
                x, y, z = x / distance, y / distance, z / distance
                place = np.sqrt(distance / np.float32(OUTER_RADIUS)) * np.float32(ROWS - 1)
                row = int(place)
                above = place - np.float32(row)
                below_value = _polynomial(tables, atom, row, x, y, z)
                out[point] += below_value + above * (_polynomial(tables, atom, row + 1, x, y, z) - below_value)
    return potential


@njit(fastmath=True, inline="always")
def _polynomial(tables: Array, atom: int, row: int, x: float, y: float, z: float) -> float:
    """The sum of the monomials of `POWERS`, by Horner's rule in x."""
    c = tables[atom, row]
    yy, yz, zz = y * y, y * z, z * z
    cubic = ((c[0] * x + c[1] * y + c[2] * z) * x + c[3] * yy + c[4] * yz + c[5] * zz) * x
    cubic += yy * (c[6] * y + c[7] * z) + zz * (c[8] * y + c[9] * z)
    quartic = ((c[10] * x + c[11] * y + c[12] * z) * x + c[13] * yy + c[14] * yz + c[15] * zz) * x
    quartic = (quartic + yy * (c[16] * y + c[17] * z) + zz * (c[18] * y + c[19] * z)) * x
    return cubic + quartic + yy * (c[20] * yy + c[21] * yz + c[22] * zz) + zz * (c[23] * yz + c[24] * zz)


def external(grid: Grid, positions: Array, charges: Array, widths: Array) -> Array:
    """The potential energy of an electron among charges, each softened inside its width."""
    return -_softened(_columns(grid.points), grid.bounds, _columns(np.c_[positions, charges, widths**4]))


@njit(cache=True, fastmath=True, error_model="numpy")
def _softened(points: Array, bounds: NDArray[np.intp], sources: Array) -> Array:
    potential = np.zeros(points.shape[1], np.float32)
    for block in range(len(bounds) - 1):
        span = slice(bounds[block], bounds[block + 1])
        xs, ys, zs, out = points[0, span], points[1, span], points[2, span], potential[span]
        for source in range(sources.shape[1]):
            cx, cy, cz, charge, core = sources[:, source]
            for point in range(len(out)):
                x, y, z = xs[point] - cx, ys[point] - cy, zs[point] - cz
                squared = x * x + y * y + z * z
                out[point] += charge / np.sqrt(np.sqrt(squared * squared + core))
    return potential
