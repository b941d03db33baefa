"""`nmr shift` on real files, against the same files as MDAnalysis and gemmi rewrite them."""

import csv
import io
import subprocess
import warnings

import gemmi
import MDAnalysis as mda
import numpy as np
import pytest
from MDAnalysis import transformations

KEY = ("chain", "residue_number", "insertion_code", "residue_name", "atom")


@pytest.fixture(autouse=True)
def quiet_mdanalysis():
    warnings.simplefilter("ignore")


@pytest.fixture
def shift(nmr):
    def run(*arguments):
        done = subprocess.run([nmr, "shift", *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout))), done.stderr

    return run


def column(rows, name="shift"):
    return np.array([float(row[name]) for row in rows])


def keys(rows, columns=KEY):
    return [tuple(row[name] for name in columns) for row in rows]


def flagged(rows, flag):
    return {int(row["residue_number"]) for row in rows if flag in row["flags"].split("|")}


@pytest.mark.parametrize("entry", ["1A8O", "1LCD", "2BEG", "2XHE"])
def test_pdb_and_mmcif_of_one_entry_give_the_same_table(shift, biopython_samples, entry):
    # The package's PDB file of 2BEG has only the first model.
    frames = ["--frames", "0:1"] if entry == "2BEG" else []
    pdb, cif = (shift(biopython_samples / f"{entry}.{kind}.gz", *frames)[0] for kind in ("pdb", "cif"))
    assert len(pdb) > 500
    assert pdb == cif


def test_real_troubles_are_flagged_and_named(shift, biopython_samples):
    rows, told = shift(biopython_samples / "1A8O.cif.gz")
    assert {151, 185, 214, 215} <= flagged(rows, "modified")
    assert "MSE A:185 as MET" in told
    cysteines = [row for row in rows if (row["residue_name"], row["atom"]) == ("CYS", "CB")]
    assert len(cysteines) == 2 and column(cysteines).min() > 33, "a disulfide's CB is 10 ppm above a thiol's"

    rows, told = shift(biopython_samples / "1LCD.pdb.gz")
    assert {17, 18, 22} <= flagged(rows, "nucleic_acid")
    assert {row["frames"] for row in rows} == {"3"}


def test_a_split_solvated_trajectory_equals_its_frames_made_whole(shift, mdanalysis_samples, tmp_path):
    gro, xtc, tpr = (mdanalysis_samples / f"adk_oplsaa.{kind}" for kind in ("gro", "xtc", "tpr"))
    universe = mda.Universe(str(tpr), str(xtc))
    protein = universe.select_atoms("protein")
    assert protein.bonds.values().max() > 20, "the sample is split across the box"
    universe.trajectory.add_transformations(transformations.unwrap(protein))
    with mda.Writer(str(tmp_path / "whole.trr"), protein.n_atoms) as writer:
        for step in universe.trajectory[::3]:
            step.dimensions = None
            writer.write(protein)
    protein.write(tmp_path / "whole.pdb")

    split = shift(gro, "--trajectory", xtc, "--frames", "::3", "--per-frame", tmp_path / "split.npy")[0]
    whole = shift(
        tmp_path / "whole.pdb", "--trajectory", tmp_path / "whole.trr", "--per-frame", tmp_path / "whole.npy"
    )[0]
    assert keys(split, KEY[3:]) == keys(whole, KEY[3:])
    frames = np.load(tmp_path / "split.npy")
    assert frames.shape == (4, len(split))
    assert np.abs(frames - np.load(tmp_path / "whole.npy")).max() < 0.05
    assert np.abs(frames.mean(axis=0) - column(split)).max() < 0.001
    assert np.abs(frames.std(axis=0) - column(split, "spread")).max() < 0.001


@pytest.mark.parametrize(
    ("topology", "trajectory", "residues"),
    [("adk.psf", "adk_dims.dcd", 214), ("Amber/tz2.truncoct.parm7.bz2", "Amber/tz2.truncoct.nc", 12)],
)
def test_a_force_field_topology_equals_a_pdb_of_the_frame(
    shift, mdanalysis_samples, tmp_path, topology, trajectory, residues
):
    plain = tmp_path / "topology"
    with mda.lib.util.openany(str(mdanalysis_samples / topology)) as file:
        plain.write_text(file.read())
    universe = mda.Universe(str(mdanalysis_samples / topology), str(mdanalysis_samples / trajectory))
    universe.trajectory[5]
    universe.select_atoms("protein or resname NHE").write(tmp_path / "frame.pdb")
    rows = shift(plain, "--trajectory", mdanalysis_samples / trajectory, "--frames", "5:6")[0]
    written = shift(tmp_path / "frame.pdb")[0]
    assert len(set(keys(rows, KEY[:2]))) == residues
    assert keys(rows, KEY[1:]) == keys(written, KEY[1:])
    assert np.abs(column(rows) - column(written)).max() < 0.05


def test_a_crystals_cell_moves_nothing(shift, prody_samples, tmp_path):
    structure = gemmi.read_structure(str(prody_samples / "pdb1ubi.pdb"))
    structure.remove_waters()
    neighbour = structure[0][0].clone()
    neighbour.name = "B"
    for residue in neighbour:
        for atom in residue:
            atom.pos += gemmi.Position(structure.cell.a, 2 * structure.cell.b + 30, 0)
    structure[0].add_chain(neighbour)
    structure.write_minimal_pdb(str(tmp_path / "pair.pdb"))
    alone = column(shift(prody_samples / "pdb1ubi.pdb")[0])
    assert np.abs(column(shift(tmp_path / "pair.pdb")[0]) - np.tile(alone, 2)).max() < 0.002


def test_insertion_codes_keep_their_own_rows(shift, mdanalysis_samples):
    path = mdanalysis_samples / "1osm.pdb.gz"
    chain = gemmi.read_structure(str(path))[0][0]
    expected = [(chain.name, str(r.seqid.num), r.seqid.icode.strip(), r.name) for r in chain if r.find_atom("CA", "*")]
    assert any(code for _, _, code, _ in expected)
    assert list(dict.fromkeys(keys(shift(path)[0], KEY[:4]))) == expected
