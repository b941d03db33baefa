"""Forces through the command, Python and OpenMM."""

import json

import gemmi
import MDAnalysis
import mdtraj
import nmr_predict
import numpy as np
import openmm
import pytest
from conftest import ROOT, UBIQUITIN, peptide, read_table
from nmr_predict.openmm import FORCE_GROUP, PARAMETER, add_restraint
from openmm import app, unit

SHIFTS = ROOT / "testdata/ubiquitin_shifts.csv"
FORCE = ["fx", "fy", "fz"]
pytestmark = pytest.mark.filterwarnings("ignore")


def test_the_commands_forces_are_the_slopes_of_its_energy(run, tmp_path):
    structure = gemmi.read_structure(str(UBIQUITIN))
    residue = structure[0][0][2]
    residue["CD1"][0].name = "CD"

    def energy(*more):
        structure.write_pdb(str(tmp_path / "p.pdb"))
        return json.loads(run(tmp_path, "compare", "p.pdb", "--shifts", SHIFTS, "--json", *more))["energy"]

    assert energy("--forces", "forces.csv") == energy("--model", "fast")
    table = read_table((tmp_path / "forces.csv").read_text())
    assert list(table) == ["chain", "residue_number", "insertion_code", "residue_name", "atom", *FORCE]
    assert list(table.atom) == [own.atom.name for own in structure[0].all()]
    assert np.abs(table[FORCE].sum()).max() < 1e-3 and not table[table.residue_name == "HOH"][FORCE].any(axis=None)
    for name in ["CD", "N"]:
        energies, atom = [], residue[name][0]
        for step in [0.005, -0.01]:
            atom.pos = gemmi.Position(atom.pos.x + step, atom.pos.y, atom.pos.z)
            energies.append(energy("--model", "fast"))
        atom.pos = gemmi.Position(atom.pos.x + 0.005, atom.pos.y, atom.pos.z)
        force = table[(table.residue_number == 3) & (table.atom == name)][FORCE].to_numpy()[0]
        assert abs(force[0] - (energies[1] - energies[0]) / 0.01) < 0.01 * np.linalg.norm(force)


def test_the_command_refuses_forces_that_it_cannot_give(refusal, tmp_path):
    mdtraj.load(UBIQUITIN)[[0, 0]].save(tmp_path / "two.pdb")
    for words, cause in [
        ([UBIQUITIN, "--model", "default"], "need the model fast"),
        (["two.pdb"], "--frames 0:1"),
        ([UBIQUITIN, "two.pdb"], "needs one structure"),
    ]:
        assert cause in refusal(tmp_path, "compare", *words, "--shifts", SHIFTS, "--forces", "f.csv")
    assert not (tmp_path / "f.csv").exists()


def test_python_gives_the_same_for_every_source_and_for_replicas():
    restraint = nmr_predict.Restraint(UBIQUITIN, SHIFTS)
    energy, forces = restraint(restraint.positions)
    assert energy == pytest.approx(nmr_predict.compare(UBIQUITIN, SHIFTS, model="fast").energy)
    assert len(restraint.atoms) == len(forces) and restraint.peaks > 400
    for source in [MDAnalysis.Universe(UBIQUITIN), mdtraj.load(UBIQUITIN)]:
        assert np.allclose(nmr_predict.Restraint(source, SHIFTS)(restraint.positions)[1], forces, atol=1e-3)
    both, halves = restraint(np.stack([restraint.positions, restraint.positions + 3]))
    assert both == pytest.approx(energy) and np.allclose(halves, forces / 2, atol=1e-3)
    with pytest.raises(ValueError, match="each replica needs"):
        restraint(restraint.positions[1:])


@pytest.mark.parametrize("water", [False, True])
def test_openmm_feels_the_restraint_in_its_own_group(tmp_path, water):
    (tmp_path / "p.pdb").write_text(peptide(range(62, 77)))
    file, field = app.PDBFile(str(tmp_path / "p.pdb")), app.ForceField("amber14-all.xml", "amber14/tip3p.xml")
    model = app.Modeller(file.topology, file.positions)
    model.addHydrogens(field)
    if water:
        model.addSolvent(field, padding=0.6)
    system = field.createSystem(model.topology, app.PME if water else app.NoCutoff, 0.6)
    add_restraint(system, model.topology, model.positions, SHIFTS, strength=1 * unit.kilocalorie_per_mole)
    context = openmm.Context(system, openmm.VerletIntegrator(0.001))
    context.setPositions(model.positions)

    def state():
        own = context.getState(getEnergy=True, getForces=True, groups={FORCE_GROUP})
        return own.getPotentialEnergy()._value, own.getForces(asNumpy=True)._value

    with (tmp_path / "all.pdb").open("w") as out:
        app.PDBFile.writeFile(model.topology, model.positions, out, keepIds=True)
    restraint = nmr_predict.Restraint(tmp_path / "all.pdb", SHIFTS)
    (energy, forces), found = restraint(np.array(model.positions.value_in_unit(unit.angstrom))), state()
    assert energy > 1 and found[0] == pytest.approx(4.184 * energy, rel=1e-3)
    assert np.allclose(found[1], 41.84 * forces, atol=0.5) and np.abs(forces).max() > 0.5
    context.setParameter(PARAMETER, 0)
    assert state()[0] == 0


def test_a_torn_protein_is_a_high_energy_to_a_minimiser_and_an_error_in_dynamics():
    file, system = app.PDBFile(str(UBIQUITIN)), openmm.System()
    for _ in file.positions:
        system.addParticle(12)
    add_restraint(system, file.topology, file.positions, SHIFTS)
    context = openmm.Context(system, openmm.VerletIntegrator(0.001))
    for factor, is_torn in [(1, False), (1.2, True)]:
        context.setPositions(file.getPositions(asNumpy=True) * factor)
        assert (context.getState(getEnergy=True).getPotentialEnergy()._value > 1e9) == is_torn
    with pytest.raises(openmm.OpenMMException, match="N–CA bonds"):
        context.getIntegrator().step(3)
