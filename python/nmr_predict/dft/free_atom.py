"""Spherical free atoms. Their sum is the reference from which a molecule's density and potential are measured.

Lengths are in bohr and energies in hartree.
"""

from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray
from pyscf import gto, scf
from scipy.integrate import cumulative_simpson

Array = NDArray[np.floating]

# A neutral atom has no density and no potential beyond this distance.
REACH = 10.0
# Tables are evenly spaced in the root of the distance, which is dense near the nucleus.
ROWS = 4096
RADII = np.linspace(0, np.sqrt(REACH), ROWS) ** 2


@cache
def table(element: str, basis: str) -> Array:
    """At each of `RADII`: the electron density, and r times the potential energy of an electron in the neutral atom."""
    atom = gto.M(atom=[(element, (0, 0, 0))], basis=basis, spin=gto.charge(element) % 2, verbose=0)
    orbitals = atom.eval_gto("GTOval", np.outer(RADII, (0, 0, 1)))
    density = np.einsum("gi,ij,gj->g", orbitals, scf.hf.init_guess_by_atom(atom), orbitals)
    enclosed = cumulative_simpson(4 * np.pi * RADII**2 * density, x=RADII, initial=0)
    shells = cumulative_simpson(4 * np.pi * RADII * density, x=RADII, initial=0)
    return np.stack([density, enclosed - gto.charge(element) + RADII * (shells[-1] - shells)], axis=1)


@njit(cache=True, fastmath=True)
def superpose(points: Array, owners: NDArray[np.intp], centres: Array, tables: Array) -> tuple[Array, Array, Array]:
    """At each point: the free atoms' density, their potential, and the share of space that belongs to its owner.

    The share is Delley's, density over r squared (J. Chem. Phys. 92, 508).
    """
    density, potential, share = np.zeros(len(points)), np.zeros(len(points)), np.zeros(len(points))
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        claims = 1e-300
        for atom in range(len(centres)):
            squared = (x - centres[atom, 0]) ** 2 + (y - centres[atom, 1]) ** 2 + (z - centres[atom, 2]) ** 2
            if squared >= REACH**2:
                continue
            distance = np.sqrt(squared)
            place = np.sqrt(distance / REACH) * (ROWS - 1)
            row = int(place)
            above = place - row
            own = (1 - above) * tables[atom, row, 0] + above * tables[atom, row + 1, 0]
            density[point] += own
            potential[point] += ((1 - above) * tables[atom, row, 1] + above * tables[atom, row + 1, 1]) / distance
            claims += own / squared
            if atom == owners[point]:
                share[point] = own / squared
        share[point] /= claims
    return density, potential, share
