"""Langevin dynamics with ff14SB, in OBC implicit solvent or in TIP3P water, on one thread."""

import functools
import io
from collections.abc import Iterator
from dataclasses import dataclass

import openmm
from openmm import app, unit

from .molecule import Molecule, Unsuitable

KELVIN = 300
# In picoseconds. Hydrogens are made heavy enough for it.
STEP = 0.004
# In nanometres.
CUTOFF, WATER_CUTOFF = 1.2, 0.8
# Born radii in nanometres (mbondi2), and the scales of Hawkins, Cramer and Truhlar.
BORN = {"H": (0.12, 0.85), "C": (0.17, 0.72), "N": (0.155, 0.79), "O": (0.15, 0.85), "S": (0.18, 0.96)}
AMIDE_HYDROGEN_RADIUS = 0.13
HOT_KELVIN = 450


@dataclass(frozen=True)
class Protocol:
    """Times are in picoseconds. The first frame follows `heating` and `settling`, and `spacing` parts the rest."""

    heating: float
    settling: float
    spacing: float
    frames: int
    water: bool


@functools.cache
def force_field() -> app.ForceField:
    return app.ForceField("amber14/protein.ff14SB.xml", "amber14/tip3p.xml")


def system_of(topology: app.Topology) -> openmm.System:
    try:
        system = force_field().createSystem(
            topology, app.CutoffNonPeriodic, CUTOFF, constraints=app.HBonds, hydrogenMass=3 * unit.amu
        )
    except ValueError as error:
        raise Unsuitable(str(error)) from error
    # OpenMM's files for implicit solvent use a general force, which is several times slower on a CPU than this one.
    solvent = openmm.GBSAOBCForce()
    solvent.setNonbondedMethod(solvent.CutoffNonPeriodic)
    solvent.setCutoffDistance(CUTOFF)
    charges = next(force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
    charges.setReactionFieldDielectric(1.0)
    on_nitrogen = {a.index for bond in topology.bonds() for a, b in (bond, bond[::-1]) if b.element.symbol == "N"}
    for atom in topology.atoms():
        radius, scale = BORN[atom.element.symbol]
        if atom.element.symbol == "H" and atom.index in on_nitrogen:
            radius = AMIDE_HYDROGEN_RADIUS
        solvent.addParticle(charges.getParticleParameters(atom.index)[0], radius, scale)
    system.addForce(solvent)
    return system


def in_water(molecule: Molecule) -> tuple[openmm.System, unit.Quantity]:
    """The protein in a periodic box of water and counterions, whose atoms follow its own."""
    box = app.Modeller(molecule.topology, molecule.positions)
    try:
        box.addSolvent(force_field(), padding=CUTOFF, boxShape="dodecahedron")
    except ValueError as error:
        raise Unsuitable(str(error)) from error
    system = force_field().createSystem(
        box.topology, app.PME, WATER_CUTOFF, constraints=app.HBonds, hydrogenMass=3 * unit.amu
    )
    return system, box.positions


def heat(integrator: openmm.LangevinMiddleIntegrator, picoseconds: float) -> None:
    """A hot spell with little friction lets a structure drift as far as in a much longer run."""
    step, friction = STEP * (KELVIN / HOT_KELVIN) ** 0.5, integrator.getFriction()
    integrator.setStepSize(step)
    integrator.setTemperature(HOT_KELVIN)
    integrator.setFriction(1.0)
    integrator.step(round(picoseconds / step))
    integrator.setTemperature(KELVIN)
    integrator.setFriction(friction)


def frames(molecule: Molecule, seed: int, protocol: Protocol) -> Iterator[unit.Quantity]:
    system, positions = in_water(molecule) if protocol.water else (system_of(molecule.topology), molecule.positions)
    integrator = openmm.LangevinMiddleIntegrator(KELVIN, 10.0, STEP / 4)
    integrator.setRandomNumberSeed(seed)
    platform = openmm.Platform.getPlatformByName("CPU")
    try:
        context = openmm.Context(system, integrator, platform, {"Threads": "1"})
        context.setPositions(positions)
        openmm.LocalEnergyMinimizer.minimize(context, maxIterations=60 if protocol.water else 15)
        # From a minimum, half of the kinetic energy turns into potential energy.
        context.setVelocitiesToTemperature(1.5 * KELVIN, seed)
        integrator.step(20)
        heat(integrator, protocol.heating)
        integrator.setStepSize(STEP)
        for frame in range(protocol.frames):
            integrator.step(round((protocol.spacing if frame else protocol.settling) / STEP))
            integrator.setFriction(2.0)
            yield context.getState(getPositions=True).getPositions()[: molecule.topology.getNumAtoms()]
    except openmm.OpenMMException as error:
        raise Unsuitable(f"the simulation failed: {error}") from error


def pdb_text(molecule: Molecule, conformations: Iterator[unit.Quantity]) -> str:
    """One model for each conformation, with the heavy atoms of the structure."""
    heavy = app.Modeller(molecule.topology, molecule.positions)
    heavy.delete([atom for atom in molecule.topology.atoms() if atom.index in molecule.added])
    text = io.StringIO()
    for model, positions in enumerate(conformations, 1):
        kept = [p for k, p in enumerate(positions.value_in_unit(unit.angstrom)) if k not in molecule.added]
        app.PDBFile.writeModel(heavy.topology, kept, text, model, keepIds=True)
    return text.getvalue() + "END\n"
