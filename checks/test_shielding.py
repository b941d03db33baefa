"""`nmr shielding`, against ASE and NumPy and on real trajectories."""

import csv
import io
import subprocess
import warnings

import ase.io
import MDAnalysis as mda
import numpy as np
import pytest


@pytest.fixture
def shielding(nmr):
    def run(*arguments):
        done = subprocess.run([nmr, "shielding", *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout)))

    return run


def columns(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows])


def tensors(rows):
    return columns(rows, "xx", "xy", "xz", "xy", "yy", "yz", "xz", "yz", "zz").reshape(-1, 3, 3)


def test_ase_reads_the_magres_file_as_the_table(shielding, root, tmp_path):
    rows = shielding(root / "testdata/1ubi.pdb")
    shielding(root / "testdata/1ubi.pdb", "-o", tmp_path / "out.MAGRES")
    atoms = ase.io.read(tmp_path / "out.MAGRES", format="magres")
    assert atoms.get_chemical_symbols() == [row["atom"][0] for row in rows]
    assert atoms.arrays["labels"][1] == "CA_MET1_A"
    assert (atoms.cell.lengths() >= np.ptp(atoms.positions, axis=0) + 20).all()
    np.testing.assert_allclose(atoms.positions, columns(rows, *"xyz"), atol=1e-3)
    np.testing.assert_allclose(atoms.arrays["ms"], tensors(rows), atol=1e-3)


def test_the_principal_values_and_axes_rebuild_the_tensor(shielding, root):
    rows = shielding(root / "testdata/1ubi.pdb")
    values = columns(rows, "sigma11", "sigma22", "sigma33")
    axes = columns(rows, *(f"axis{k}{k}_{axis}" for k in "123" for axis in "xyz")).reshape(-1, 3, 3)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(tensors(rows)), atol=3e-3)
    np.testing.assert_allclose(np.einsum("nk,nki,nkj->nij", values, axes, axes), tensors(rows), atol=0.02)
    np.testing.assert_allclose(np.linalg.det(axes), 1, atol=1e-4)


def test_a_trajectory_keeps_its_names_and_is_averaged_in_the_frame_of_its_start(
    shielding, mdanalysis_samples, tmp_path
):
    warnings.simplefilter("ignore")
    topology, trajectory = mdanalysis_samples / "adk.psf", mdanalysis_samples / "adk_dims.dcd"
    first = shielding(topology, "--trajectory", trajectory, "--frames", "0:1")
    universe = mda.Universe(topology, trajectory)
    listed = {(str(atom.resid), atom.name): atom.position for atom in universe.atoms}
    assert len(first) == len(listed)
    # This force field lets arginine's NH2 groups twist out of their plane, and they are rebuilt flat.
    rigid = [row for row in first if (row["residue_name"], row["atom"][:2]) != ("ARG", "HH")]
    positions = np.array([listed[row["residue_number"], row["file_atom"]] for row in rigid])
    assert np.linalg.norm(columns(rigid, *"xyz") - positions, axis=1).max() < 0.7

    mean = shielding(topology, "--trajectory", trajectory, "--frames", "0:3", "--per-frame", tmp_path / "frames.npy")
    frames = np.load(tmp_path / "frames.npy")
    names = ("isotropic", "xx", "xy", "xz", "yy", "yz", "zz")
    np.testing.assert_allclose(frames[0], columns(first, *names), atol=1e-3)
    np.testing.assert_allclose(frames.mean(axis=0), columns(mean, *names), atol=1e-3)
