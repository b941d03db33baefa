"""The Kohn-Sham ground state of a closed shell with a pure GGA, in atomic units."""

from dataclasses import dataclass

import numpy as np
from pyscf import dft, gto
from scipy import linalg

from . import coulomb
from .free_atom import Array
from .orbitals import Orbitals

MOST_CYCLES = 40
# Of the RMS change in the potential that an electron feels, in hartree.
TOLERANCE = 4e-4
MIXING = 0.6
# About 1 eV. Below it the response, which divides by the gap, cannot be trusted.
SMALLEST_GAP = 0.04


class Unreliable(Exception):
    """The calculation did not reach a state whose shielding can be trusted."""


@dataclass(frozen=True)
class GroundState:
    potential: Array
    """As `Orbitals.matrix` takes it. The orbitals are exact for this potential, which makes the response free of the
    gauge origin however far the cycles have converged."""
    energies: Array
    occupied: Array
    virtual: Array
    cycles: int

    @property
    def gap(self) -> float:
        return float(np.diff(self.energies)[self.occupied.shape[1] - 1])


def solve(molecule: gto.Mole, orbitals: Orbitals, functional: str, external: Array, guess: Array) -> GroundState:
    """`external` is the surroundings' potential, and `guess` an estimate of that from the molecule's own polarity."""
    grid, pairs = orbitals.grid, molecule.nelectron // 2
    kinetic = molecule.intor_symmetric("int1e_kin")
    orthogonal = linalg.inv(linalg.cholesky(molecule.intor_symmetric("int1e_ovlp"))).astype(np.float32)
    orthogonal[abs(orthogonal) < 1e-9] = 0
    evaluator = dft.numint.NumInt()

    def potential_of(density: Array) -> Array:
        potential = evaluator.eval_xc_eff(functional, density, deriv=1, xctype="GGA")[1]
        potential[0] += grid.free_potential + external + coulomb.hartree(grid, density[0])
        return potential

    def state_in(potential: Array, cycles: int) -> GroundState:
        fock = (kinetic + orbitals.matrix(potential)).astype(np.float32)
        energies, vectors = linalg.eigh(orthogonal.T @ fock @ orthogonal, driver="evd", check_finite=False)
        vectors = orthogonal @ vectors
        return GroundState(potential, energies, vectors[:, :pairs], vectors[:, pairs:], cycles)

    # Slater's exchange stands in for the functional, which would need the free atoms' gradient.
    potential = np.zeros((4, len(grid.weights)))
    potential[0] = grid.free_potential + external + guess - 1.1 * np.cbrt(3 / np.pi * grid.free_density)
    metric = grid.weights * np.minimum(grid.free_density, 0.3)
    metric = np.sqrt(metric / metric.sum())
    proposals, residuals = [], []
    for cycle in range(1, MOST_CYCLES + 1):
        state = state_in(potential, cycle)
        change = potential_of(orbitals.density(2 * state.occupied @ state.occupied.T)) - potential
        residuals.append((change * metric).ravel().astype(np.float32))
        proposals.append(potential + MIXING * change)
        # Anderson's mixing: the combination of the steps so far that has the least residual.
        stacked = np.array(residuals)
        weights = np.linalg.solve((stacked @ stacked.T).astype(float), np.ones(cycle))
        weights /= weights.sum()
        potential = sum((weight * proposal for weight, proposal in zip(weights, proposals, strict=True)), 0 * change)
        if np.linalg.norm(weights.astype(np.float32) @ stacked) < TOLERANCE:
            state = state_in(potential, cycle)
            if state.gap < SMALLEST_GAP:
                raise Unreliable(f"the orbital gap is only {state.gap:.3f} hartree")
            return state
    raise Unreliable(f"no convergence in {MOST_CYCLES} cycles")
