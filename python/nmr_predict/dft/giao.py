"""Shielding tensors with gauge-including atomic orbitals.

A pure GGA has no coupling between orbitals in a magnetic field, so the response is one sum over states. It gives the
induced current on the grid, and the law of Biot and Savart gives that current's field at each nucleus.
"""

from dataclasses import dataclass

import numpy as np
from pyscf import gto
from pyscf.data.nist import ALPHA, BOHR

from . import coulomb, ground_state
from .free_atom import Array
from .grid import Grid
from .ground_state import GroundState, Unreliable
from .orbitals import Orbitals, sum_over_functions

FUNCTIONAL = "PBE"
BASES = ("pcSseg-1", "def2-SVP")
BASIS = BASES[0]


@dataclass(frozen=True)
class Charges:
    """Classical charges, with positions and widths in ångströms."""

    positions: Array
    charges: Array
    widths: Array


@dataclass(frozen=True)
class Molecule:
    elements: list[str]
    positions: Array
    """In ångströms."""
    charge: int
    partial_charges: Array
    """Only a starting point: they do not change the result."""


def shielding(molecule: Molecule, surroundings: Charges, nuclei: list[int], basis: str = BASIS) -> Array:
    """The symmetric shielding tensor of each of `nuclei`, in ppm. Raises `Unreliable`."""
    if (sum(map(gto.charge, molecule.elements)) - molecule.charge) % 2:
        raise Unreliable("it has an odd number of electrons, so some atom has the wrong bonds")
    origin = molecule.positions.mean(axis=0)
    atoms = list(zip(molecule.elements, molecule.positions - origin, strict=True))
    system = gto.M(atom=atoms, basis=basis, charge=molecule.charge, verbose=0)
    grid = Grid(system)
    orbitals = Orbitals(system, grid)

    def potential(source: Charges) -> Array:
        return coulomb.external(grid, (source.positions - origin) / BOHR, source.charges, source.widths / BOHR)

    own = Charges(molecule.positions, molecule.partial_charges, np.full(len(atoms), 1.2))
    state = ground_state.solve(system, orbitals, FUNCTIONAL, potential(surroundings), potential(own))
    current = _current(system, orbitals, state) * grid.weights.astype(np.float32)
    tensors = np.array([_field_at(grid.centres[nucleus], grid.points, current) for nucleus in nuclei])
    return 1e6 * ALPHA**2 * (tensors + tensors.transpose(0, 2, 1)) / 2


def _response(system: gto.Mole, orbitals: Orbitals, state: GroundState, separations: Array) -> list[Array]:
    """The density matrix's derivative by each component of the field, over i."""
    moments = []
    for axis, coordinate in enumerate(orbitals.grid.points.T):
        # The matrix of r times the potential. The gradient term of a GGA acts on r too.
        potential = state.potential * coordinate
        potential[0] += state.potential[1 + axis]
        moments.append(orbitals.matrix(potential))
    fock = np.cross(separations, moments, axis=0) / 2
    fock -= system.intor("int1e_giao_irjxp") / 2 + system.intor("int1e_igkin")
    overlap = -system.intor("int1e_igovlp")

    occupied, virtual = state.occupied, state.virtual
    below, above = np.split(state.energies, [occupied.shape[1]])
    responses = []
    for fock_part, overlap_part in zip(fock.astype(np.float32), overlap.astype(np.float32), strict=True):
        overlapped = overlap_part @ occupied
        mixing = virtual.T @ (fock_part @ occupied - overlapped * below) / (below - above[:, None])
        half = 2 * (virtual @ mixing - occupied @ (occupied.T @ overlapped) / 2) @ occupied.T
        responses.append(half - half.T)
    return responses


def _current(system: gto.Mole, orbitals: Orbitals, state: GroundState) -> Array:
    """The electrons' flow for a unit field: [field, direction, point]."""
    centres = np.repeat(system.atom_coords(), np.diff(system.aoslice_by_atom()[:, 2:])[:, 0], axis=0).T
    separations = centres[:, :, None] - centres[:, None, :]
    density = 2 * state.occupied @ state.occupied.T
    # Three matrices for the orbitals' response, and three for the phase between two centres.
    matrices = _response(system, orbitals, state, separations) + list((-separations * density).astype(np.float32))
    points = orbitals.grid.points.T.astype(np.float32)
    flows = np.zeros((6, 3, points.shape[1]), np.float32)
    arms = np.zeros_like(points)
    for block in orbitals.blocks:
        values, gradients = block.values[0], block.values[1:]
        for flow, matrix in zip(flows, matrices, strict=True):
            flow[:, block.points] = sum_over_functions(gradients, block.part_of(matrix) @ values)
        shares = (block.part_of(density) @ values) * values
        arms[:, block.points] = points[:, block.points] * shares.sum(axis=0) - centres[:, block.functions] @ shares
    phase = np.cross(flows[3:], points[:, None], axis=0)
    diamagnetic = np.stack([np.cross(field[:, None], arms, axis=0) for field in np.eye(3, dtype=np.float32)])
    return flows[:3] + (phase + diamagnetic) / 2


def _field_at(nucleus: Array, points: Array, current: Array) -> Array:
    offsets = (points - nucleus).astype(np.float32)
    squared = np.einsum("gx,gx->g", offsets, offsets)
    products = current @ (offsets / (squared * np.sqrt(squared))[:, None])
    return np.stack([products[:, c, b] - products[:, b, c] for b, c in ((1, 2), (2, 0), (0, 1))], axis=1)
