"""Adds measured shifts to an OpenMM system, as a force."""

import itertools
from typing import Any, Unpack

import numpy as np

from ._extras import needs
from ._request import Options, ShiftList
from ._restraint import Restraint
from ._result import Floats
from ._sources import ANGSTROMS_PER_NM, Atom, Memory, coordinates

with needs("md"):
    import openmm
    from openmm import app, unit

STRENGTH = 2.5
"""In kJ/mol for each unit of the restraint's energy. It is kT at room temperature."""
PARAMETER = "nmr_strength"
"""The name of the context's parameter that holds the strength."""
FORCE_GROUP = 31
UNUSABLE = 1e10
"""In kJ/mol: the energy of a minimiser's trial that is no protein. In dynamics, such a step is an error."""


def _in_angstroms(values: Any) -> Floats:
    """Numbers with no unit are in nanometres, as everywhere in OpenMM."""
    if unit.is_quantity(values):
        return np.asarray(values.value_in_unit(unit.angstrom), float)
    if len(values) and unit.is_quantity(values[0]):
        return np.array([_in_angstroms(own) for own in values])
    return ANGSTROMS_PER_NM * np.asarray(values, float)


def _atom(atom: app.Atom, follows: app.Atom | None) -> Atom:
    residue, element = atom.residue, atom.element.symbol if atom.element else ""
    number = int(residue.id) if residue.id.lstrip("-").isdigit() else residue.index + 1
    starts = follows is None or follows.residue.chain is not residue.chain
    return Atom(
        atom.name, residue.name, residue.chain.id, "", number, residue.insertionCode, element, starts_chain=starts
    )


def add_restraint(
    system: openmm.System,
    topology: app.Topology,
    positions: Any,
    shifts: ShiftList,
    *,
    strength: float | unit.Quantity = STRENGTH,
    force_group: int = FORCE_GROUP,
    list_number: int | None = None,
    **options: Unpack[Options],
) -> openmm.PythonForce:
    """Adds the energy of a `Restraint`, times `strength` in kJ/mol, to a system. Do so before making its context.

    The force has a group of its own, so that an integrator with several time steps can take it less often. The
    context's parameter `PARAMETER` changes the strength later. `options` are those of `Restraint`.
    """
    start = _in_angstroms(positions)
    if not system.getNumParticles() >= topology.getNumAtoms() == len(start):
        raise ValueError("the system, the topology and the positions must have the same atoms")
    atoms = [atom for atom in topology.atoms() if atom.residue.name != "HOH"]
    indices, periodic = [atom.index for atom in atoms], system.usesPeriodicBoundaryConditions()
    frame = coordinates(0, start[indices], _in_angstroms(system.getDefaultPeriodicBoxVectors()) if periodic else None)
    listed = [_atom(atom, follows) for follows, atom in itertools.pairwise([None, *atoms])]
    restraint = Restraint(
        Memory("the topology", listed, frame, iter([frame])), shifts, list_number=list_number, **options
    )

    last_step = -1

    def compute(state: openmm.State) -> tuple[float, Floats]:
        nonlocal last_step
        scale, box = state.getParameters()[PARAMETER], state.getPeriodicBoxVectors(asNumpy=True) if periodic else None
        if scale == 0:
            return 0.0, np.zeros_like(restraint.positions)
        own = _in_angstroms(state.getPositions(asNumpy=True))
        is_trial, last_step = state.getStepCount() == last_step, state.getStepCount()
        try:
            energy, forces = restraint(own, None if box is None else _in_angstroms(box))
        except ValueError:
            # A minimiser tries steps that tear the protein apart, and only needs to learn that they are too long.
            if is_trial:
                return UNUSABLE, np.zeros_like(own)
            raise
        return scale * energy, scale * ANGSTROMS_PER_NM * forces

    scale = strength.value_in_unit(unit.kilojoule_per_mole) if unit.is_quantity(strength) else strength  # type: ignore[union-attr]
    force = openmm.PythonForce(compute, {PARAMETER: scale}, indices)
    force.setName("chemical shifts")
    force.setForceGroup(force_group)
    force.setUsesPeriodicBoundaryConditions(periodic)
    system.addForce(force)
    return force
