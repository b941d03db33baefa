"""The DFT tool, against PySCF's analytic integrals, symmetry and the committed labels."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from conftest import peptide
from nmr_predict.dft import fragments, giao, ground_state, surroundings
from nmr_predict.dft.grid import Grid
from nmr_predict.dft.orbitals import Orbitals
from nmr_predict.dft.protein import Protein
from pyscf import dft, gto
from scipy.spatial.transform import Rotation

ELEMENTS = ["C", "O", "N", "H", "H", "H"]
FORMAMIDE = np.array([[0, 0, 0], [1.22, 0, 0], [-0.77, 1.11, 0], [-0.6, -0.93, 0], [-0.33, 2.02, 0], [-1.78, 1.05, 0]])
VACUUM = giao.Charges(np.zeros((0, 3)), np.zeros(0), np.zeros(0))


def shielding(elements, positions, charges=VACUUM, basis=giao.BASIS):
    molecule = giao.Molecule(elements, positions, 0, np.zeros(len(elements)))
    return giao.shielding(molecule, charges, list(range(len(elements))), basis)


def table(nmr, structure, path):
    subprocess.run([nmr, "shielding", structure, "-o", path], check=True, capture_output=True)
    return path


def test_orbital_energies_match_those_from_analytic_integrals():
    molecule = gto.M(atom=list(zip(ELEMENTS, FORMAMIDE, strict=True)), basis=giao.BASIS, verbose=0)
    grid = Grid(molecule)
    nothing = np.zeros(len(grid.weights))
    state = ground_state.solve(molecule, Orbitals(molecule, grid), giao.FUNCTIONAL, nothing, nothing)
    expected = dft.RKS(molecule, xc=giao.FUNCTIONAL).run().mo_energy
    np.testing.assert_allclose(state.energies[3:15], expected[3:15], atol=2e-3)


@pytest.mark.parametrize("basis", giao.BASES)
def test_tensors_match_those_from_analytic_integrals_in_any_frame(root, basis):
    with open(root / "testdata/formamide.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["basis"] == basis]
    assert [[float(row[axis]) for axis in "xyz"] for row in rows] == FORMAMIDE.tolist()
    expected = np.array([[float(row[f"sigma{k}{k}"]) for k in "123"] for row in rows])
    turn = Rotation.from_rotvec([0.7, -1.2, 2.0]).as_matrix()
    upright, turned = (shielding(ELEMENTS, own, basis=basis) for own in (FORMAMIDE, FORMAMIDE @ turn.T + 30))
    tolerance = np.array([2.0, 8.0, 2.0, 0.15, 0.15, 0.15])[:, None]
    assert (abs(np.linalg.eigvalsh(upright) - expected) < tolerance).all()
    assert (abs(turned - turn @ upright @ turn.T) < tolerance[:, None]).all()


def test_a_distant_molecule_acts_as_its_classical_susceptibility():
    methane = np.vstack([[0, 0, 0], 0.63 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])])
    probe = np.array([[0, 0, 5.0], [0.74, 0, 5.0]])
    change = shielding([*"HHCHHHH"], np.vstack([probe, methane]))[:2] - shielding([*"HH"], probe)
    each = [surroundings.SUSCEPTIBILITY[element] * surroundings.TO_PPM_CUBIC_ANGSTROM for element in "CHHHH"]
    expected = surroundings.dipolar_shielding(probe, methane, np.multiply.outer(each, np.eye(3)))
    assert np.linalg.norm(change - expected) < 0.3 * np.linalg.norm(expected)


def test_fragments_cover_ubiquitin_with_closed_shells_and_water_screens_its_charge(nmr, root, tmp_path):
    protein = Protein.read(table(nmr, root / "testdata/1ubi.pdb", tmp_path / "ubiquitin.csv"))
    cores = fragments.cores(protein)
    assert sorted(atom for core in cores for atom in core) == list(range(1231))
    for fragment in (fragments.cut(protein, core) for core in cores):
        protons = sum(gto.charge(protein.elements[atom]) for atom in fragment.atoms) + len(fragment.caps)
        assert (protons - protein.formal_charges[fragment.atoms].sum()) % 2 == pytest.approx(0)
    assert protein.formal_charges.sum() == pytest.approx(0)

    peptide = Protein(protein.atoms[:19], protein.positions[:19])
    assert surroundings.water(peptide, surroundings.partial_charges(peptide)).charges.sum() == pytest.approx(-1, 0.03)


def test_the_tool_writes_labels_that_training_reads(nmr, root, tmp_path):
    lines = (root / "testdata/1ubi.pdb").read_text().splitlines(keepends=True)
    (tmp_path / "p.pdb").write_text("".join(x for x in lines if x[:4] == "ATOM" and int(x[22:26]) in (9, 10, 75, 76)))
    command = [sys.executable, "-m", "nmr_predict.dft", table(nmr, tmp_path / "p.pdb", tmp_path / "p.csv")]
    subprocess.run([*command, "--out", tmp_path / "out", "--shake", "0.02"], cwd=root, check=True)
    (tmp_path / "manifest.csv").write_text("entry,split,structure,shielding\np,validation,p.pdb,out/p.csv\n")
    scoring = [nmr, "evaluate", "--shielding", "--data", tmp_path / "manifest.csv"]
    scores = {line[:8].strip(): line[8:].split() for line in subprocess.check_output(scoring, text=True).splitlines()}
    assert float(scores["other H"][1]) < 1 and float(scores["C"][3]) < 0.3


def test_a_frame_with_waters_and_a_neutral_acid_is_labelled_where_it_lies(nmr, root, tmp_path):
    (tmp_path / "p.pdb").write_text(peptide([52, 53]))
    (tmp_path / "turned.pdb").write_text(peptide([52, 53], np.eye(3)[[1, 2, 0]]))
    command = [sys.executable, "-m", "nmr_predict.dft", table(nmr, tmp_path / "turned.pdb", tmp_path / "p.csv")]
    subprocess.run([*command, "--out", tmp_path / "out", "--frame", "--waters", "--neutral", "1"], cwd=root, check=True)
    theory, _, *lines = (tmp_path / "out/p.csv").read_text().splitlines()
    rows = list(csv.DictReader(lines))
    assert "bound and continuum" in theory and all(row["x"] for row in rows)
    assert "HD2" in {row["atom"] for row in rows} and {row["residue_name"] for row in rows} == {"ASP", "GLY"}
    (tmp_path / "manifest.csv").write_text("entry,split,structure,shielding\np,validation,p.pdb,out/p.csv\n")
    scoring = [nmr, "evaluate", "--shielding", "--json", "--data", tmp_path / "manifest.csv"]
    assert json.loads(subprocess.check_output(scoring))["CB"]["traceless"] < 0.3


def test_the_committed_labels_cover_every_residue_and_enough_atoms(root):
    entries = list(csv.DictReader((root / "labels/manifest.csv").read_text().splitlines()))
    files = [root / "labels" / entry["shielding"] for entry in entries if entry["split"] == "train"]
    rows = [row for file in files for row in csv.DictReader(file.read_text().splitlines()[2:]) if row["xx"]]
    assert len(rows) >= 8000 and len({row["residue_name"] for row in rows}) == 20
