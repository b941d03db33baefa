"""Measures the restraint: its cost, the drift of a simulation's energy with it, and whether it mends a structure."""

import argparse
import copy
import json
import tempfile
import time
import timeit
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gemmi
import mdtraj
import nmr_predict
import numpy as np
import openmm
import pandas as pd
from corpus import BACKBONE, entries, run
from damage import disturb_torsions
from nmr_predict.md import molecule, simulation
from nmr_predict.openmm import STRENGTH, add_restraint
from openmm import app, unit
from scipy.spatial.transform import Rotation

PROTEINS = 15
# How many times the angles of `damage.py` a structure is disturbed by.
DAMAGE = 3.0
# A relaxation cools through these temperatures in K, with this many steps of 4 fs at each.
ANNEALING, STEPS = (300, 200, 100, 10), 250
FRAMES = 30


def system_of(protein: molecule.Molecule, hydrogen_mass: float) -> openmm.System:
    """With a reaction field in place of a solvent, which is several times as fast."""
    settings = {"constraints": app.HBonds, "hydrogenMass": hydrogen_mass * unit.amu, "removeCMMotion": False}
    return simulation.force_field().createSystem(protein.topology, app.CutoffNonPeriodic, 1.0, **settings)


def context_of(system: openmm.System, integrator: openmm.Integrator, positions: Any) -> openmm.Context:
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("CPU"), {"Threads": "1"})
    context.setPositions(positions)
    return context


def by_size(manifest: Path) -> list[Any]:
    return sorted(entries(manifest, "validation"), key=lambda entry: entry.residues)


def usable(manifest: Path) -> Iterator[tuple[Any, molecule.Molecule]]:
    for entry in by_size(manifest):
        try:
            protein = molecule.build(molecule.prepared_atoms(entry.structure))
            system_of(protein, 1.0)
        except (molecule.Unsuitable, ValueError):
            continue
        yield entry, protein


def cost(manifest: Path, _: float) -> None:
    """A prediction's time is that of one more frame of a trajectory."""
    print("| residues | a prediction, ms | energy and forces, ms | ratio |\n|---|---|---|---|")
    for entry in [by_size(manifest)[place] for place in (0, 30, -1)]:
        frame = mdtraj.load(entry.structure)[0]
        restraint = nmr_predict.Restraint(frame, entry.shifts, threads=1)

        def best(work: Any) -> float:
            return 1e3 * min(timeit.repeat(work, number=1, repeat=5))

        one, many = (
            best(lambda own=frame[[0] * count]: nmr_predict.shifts(own, model="fast", threads=1))
            for count in (2, 2 + FRAMES)
        )
        forces, prediction = best(lambda own=restraint: own(own.positions)), (many - one) / FRAMES
        print(f"| {entry.residues} | {prediction:.2f} | {forces:.2f} | {forces / prediction:.1f} |")


def drift(manifest: Path, strength: float) -> None:
    """The slope of the total energy over 10 ps with no thermostat, in steps of 2 fs."""
    entry, protein = next(usable(manifest))
    for own in (0.0, strength):
        system = system_of(protein, 1.008)
        if own:
            add_restraint(system, protein.topology, protein.positions, entry.shifts, strength=own, threads=1)
        thermostat = openmm.LangevinMiddleIntegrator(300, 10.0, 0.002)
        thermostat.setRandomNumberSeed(1)
        warming = context_of(system, thermostat, protein.positions)
        openmm.LocalEnergyMinimizer.minimize(warming, maxIterations=50)
        thermostat.step(500)
        integrator, totals = openmm.VerletIntegrator(0.002), []
        context = context_of(system, integrator, protein.positions)
        context.setState(warming.getState(getPositions=True, getVelocities=True))
        for _ in range(100):
            integrator.step(50)
            state = context.getState(getEnergy=True)
            totals.append(
                (state.getKineticEnergy() + state.getPotentialEnergy()).value_in_unit(unit.kilojoule_per_mole)
            )
        slope = np.polyfit(np.linspace(0, 1, len(totals)), totals, 1)[0]
        print(f"{entry.entry}, strength {own}: drifts by {slope:+.2f} kJ/mol, with a spread of {np.std(totals):.2f}")


def relaxed(protein: molecule.Molecule, shifts: pd.DataFrame, strength: float) -> Any:
    system = system_of(protein, 3.0)
    integrator = openmm.LangevinMiddleIntegrator(ANNEALING[0], 5.0, 0.004)
    integrator.setRandomNumberSeed(1)
    start = context_of(system, copy.copy(integrator), protein.positions)
    openmm.LocalEnergyMinimizer.minimize(start, maxIterations=100)
    positions = start.getState(getPositions=True).getPositions(asNumpy=True)
    if strength:
        add_restraint(system, protein.topology, positions, shifts, strength=strength, threads=1)
    context = context_of(system, integrator, positions)
    for kelvin in ANNEALING:
        integrator.setTemperature(kelvin)
        integrator.step(STEPS)
    return context.getState(getPositions=True).getPositions()


def rmsd(first: Path, second: Path, names: set[str] | None) -> float:
    """Of the atoms with these names or of all heavy atoms, after superposition."""
    one, other = (
        {(own.residue.seqid.num, own.atom.name): own.atom.pos.tolist() for own in model.all()}
        for model in (gemmi.read_structure(str(path))[0] for path in (first, second))
    )
    keys = [key for key in one if key in other and (names is None or key[1] in names)]
    points = [own - own.mean(axis=0) for own in (np.array([atoms[key] for key in keys]) for atoms in (one, other))]
    return float(Rotation.align_vectors(*points)[1] / np.sqrt(len(keys)))


def error(structure: Path, shifts: Path) -> float:
    """The default model's backbone error, less each role's offset."""
    roles = json.loads(run("compare", structure, "--shifts", shifts, "--json"))["roles"]
    return float(np.exp(np.mean([np.log(roles[role]["corrected_mae"]) for role in BACKBONE if role in roles])))


def refine(manifest: Path, strength: float) -> None:
    """A random half of each list's shifts restrains, and the other half is scored."""
    rows, folder = list[dict[str, Any]](), Path(tempfile.mkdtemp())
    for entry, _ in usable(manifest):
        random, structure = np.random.default_rng(0), gemmi.read_structure(entry.structure)
        del structure[1:]
        disturb_torsions(structure[0][0], random, DAMAGE)
        structure.write_minimal_pdb(str(folder / "disturbed.pdb"))
        shifts = pd.read_csv(entry.shifts)
        # The two of a geminal pair go together.
        peaks = shifts.groupby([shifts["residue_number"], shifts["atom"].str[:2]]).ngroup()
        is_used = random.random(peaks.max() + 1)[peaks] < 0.5
        shifts[~is_used].to_csv(folder / "others.csv", index=False)
        row, started = {"entry": entry.entry}, time.perf_counter()
        try:
            protein = molecule.build(molecule.prepared_atoms(folder / "disturbed.pdb"))
            for name, own in {"without": 0.0, "with": strength}.items():
                (folder / f"{name}.pdb").write_text(
                    simulation.pdb_text(protein, iter([relaxed(protein, shifts[is_used], own)]))
                )
        except (molecule.Unsuitable, openmm.OpenMMException) as reason:
            print(f"{entry.entry} is left out: {reason}")
            continue
        for name in ("disturbed", "without", "with"):
            path = folder / f"{name}.pdb"
            row[f"CA {name}"], row[f"heavy {name}"] = (rmsd(entry.structure, path, own) for own in ({"CA"}, None))
            row[f"error {name}"] = error(path, folder / "others.csv")
        rows.append(row)
        print(
            *(f"{own:.3f}" if isinstance(own, float) else own for own in row.values()),
            f"{time.perf_counter() - started:.0f} s",
            flush=True,
        )
        if len(rows) == PROTEINS:
            break
    table = pd.DataFrame(rows).set_index("entry")
    better = pd.DataFrame({own: table[f"{own} with"] < table[f"{own} without"] for own in ("CA", "heavy", "error")})
    print(table.mean().round(3).to_string(), better.sum().to_string(), sep="\n")
    print(f"the CA RMSD and the error both improve in {(better['CA'] & better['error']).sum()} of {len(table)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cost", "drift", "refine"])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--strength", type=float, default=STRENGTH, help="in kJ/mol")
    given = parser.parse_args()
    warnings.simplefilter("ignore", nmr_predict.NmrWarning)
    {"cost": cost, "drift": drift, "refine": refine}[given.what](given.manifest, given.strength)


if __name__ == "__main__":
    main()
