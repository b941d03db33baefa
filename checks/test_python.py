"""The installed wheel, against the command, MDAnalysis and MDTraj."""

import _thread
import bz2
import multiprocessing
import signal
import subprocess
import sys
import threading
from pathlib import Path

import MDAnalysis as mda
import mdtraj
import nmr_predict
import numpy as np
import pandas as pd
import pytest
from conftest import UBIQUITIN, peptide, read_table
from mdtraj.nmr import shift_wrappers

pytestmark = pytest.mark.filterwarnings("ignore")
SITE = ["residue_number", "residue_name", "atom"]


def assert_same(own, printed, within=5.1e-4):
    """The command rounds to three decimals."""
    pd.testing.assert_frame_equal(own, printed, check_dtype=False, rtol=0, atol=within)


@pytest.fixture(scope="module")
def split(mdanalysis_samples):
    """Adenylate kinase in water, split across the faces of a triclinic box."""
    return mdanalysis_samples / "adk_oplsaa.gro", mdanalysis_samples / "adk_oplsaa.xtc"


def test_a_path_gives_the_tables_of_the_command_and_so_does_the_wheels_own(run, tmp_path):
    for command, predict in [("shift", nmr_predict.shifts), ("shielding", nmr_predict.shielding)]:
        printed = run(tmp_path, command, UBIQUITIN, "--ph", "5")
        assert_same(predict(UBIQUITIN, ph=5), read_table(printed))
        script = [Path(sys.executable).with_name("nmr"), command, UBIQUITIN, "--ph", "5"]
        assert subprocess.run(script, cwd=tmp_path, check=True, capture_output=True, text=True).stdout == printed


def test_each_librarys_units_and_box_give_the_commands_frames(run, split, tmp_path):
    (tmp_path / "weights").write_text("1\n3\n")
    options = ["--frames", "1:8:6", "--atoms", "backbone", "--weights", "weights", "--per-frame", "frames.npy"]
    printed = read_table(run(tmp_path, "shift", split[0], "--trajectory", split[1], *options))
    keywords = {"frames": slice(1, 8, 6), "atoms": "backbone", "weights": [1, 3], "per_frame": True}
    universe = mda.Universe(*split)
    universe.trajectory[4]
    sources = [(split[0], {"trajectory": split[1]}), (universe, {}), (mdtraj.load(split[1], top=split[0]), {})]
    for source, more in sources:
        table, frames, values = nmr_predict.shifts(source, **keywords, **more)
        assert list(frames) == [1, 7] and table.attrs["model"] == "default"
        assert_same(table, printed, within=2e-3)
        assert values == pytest.approx(np.load(tmp_path / "frames.npy"), abs=2e-3)
    assert universe.trajectory.frame == 4


def test_a_selection_chooses_rows_and_keeps_its_surroundings_unless_it_is_isolated():
    whole, helix = nmr_predict.shifts(UBIQUITIN), mda.Universe(UBIQUITIN).select_atoms("resid 23-34 and name CA")
    expected = whole.query("23 <= residue_number <= 34").reset_index(drop=True)
    assert_same(nmr_predict.shifts(helix), expected)
    alone = nmr_predict.shifts(helix, isolate=True).merge(expected, on=SITE)
    assert len(alone) == len(expected) - 2 and (alone["shift_x"] - alone["shift_y"]).abs().max() > 0.5


def test_a_universe_that_was_changed_in_memory_is_predicted_as_it_is_and_stays_so():
    universe = mda.Universe(UBIQUITIN)
    universe.atoms.rotateby(70, [1, 2, 3])
    before = universe.atoms.positions
    table = nmr_predict.shielding(universe, atoms="CA")
    assert table[["x", "y", "z"]].to_numpy() == pytest.approx(universe.select_atoms("name CA").positions)
    assert (universe.atoms.positions == before).all()


def test_a_crystals_cell_is_no_box_in_a_universe(biopython_samples):
    path = biopython_samples / "2XHE.pdb.gz"
    assert_same(nmr_predict.shifts(mda.Universe(path), model="fast"), nmr_predict.shifts(path, model="fast"), 2e-3)


def test_a_universe_from_bzip2_or_with_a_periodic_box_gives_the_table_of_its_file(tmp_path):
    expected = nmr_predict.shifts(UBIQUITIN, model="fast")
    (tmp_path / "packed.pdb.bz2").write_bytes(bz2.compress(UBIQUITIN.read_bytes()))
    split = mda.Universe(UBIQUITIN).select_atoms("protein")
    split.dimensions = [60, 60, 60, 90, 90, 90]
    split.positions = (split.positions - 30) % 60
    box = "CRYST1   60.000   60.000   60.000  90.00  90.00  90.00 P 1           1\n"
    lines = zip(peptide(range(1, 77)).splitlines(True), split.positions, strict=True)
    atoms = "".join(f"{line[:30]}{x:8.3f}{y:8.3f}{z:8.3f}{line[54:]}" for line, (x, y, z) in lines)
    (tmp_path / "box.pdb").write_text(box + atoms)
    for path in [tmp_path / "packed.pdb.bz2", tmp_path / "box.pdb"]:
        assert_same(nmr_predict.shifts(path, model="fast"), expected, 2e-3)
        assert_same(nmr_predict.shifts(mda.Universe(path), model="fast"), expected, 2e-3)


def test_a_frame_has_the_same_shifts_alone_and_in_company_whatever_the_folder_holds(tmp_path, monkeypatch):
    trajectory = mdtraj.load(UBIQUITIN)[[0, 0]]
    alone = nmr_predict.shifts(trajectory[0])
    monkeypatch.chdir(tmp_path)
    for name in ("default", "md"):
        (tmp_path / name).write_text("no checkpoint")
    assert nmr_predict.shifts(trajectory, per_frame=True).values[1] == pytest.approx(alone["shift"].to_numpy())


@pytest.mark.parametrize(
    ("module", "needed"), [("cluster", "distributed"), ("dft", "pyscf"), ("md", "openmm"), ("esm", "torch")]
)
def test_a_missing_extra_is_named(module, needed):
    script = f"import runpy, sys; sys.modules['{needed}'] = None; runpy.run_module('nmr_predict.{module}')"
    told = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert f'pip install "nmr-predict[{module}]"' in told


def test_tensors_come_as_matrices():
    table, _, values = nmr_predict.shielding(mdtraj.load(UBIQUITIN), atoms=["N"], per_frame=True)
    assert values.shape == (1, 76, 3, 3) and nmr_predict.tensors(table) == pytest.approx(values[0])
    assert np.linalg.eigvalsh(values[0]) == pytest.approx(table[["sigma11", "sigma22", "sigma33"]].to_numpy())


def test_the_drop_in_gives_what_mdtraj_makes_of_the_commands_shiftx2_files(nmr, monkeypatch, tmp_path):
    program = tmp_path / "shiftx2.py"
    program.write_text(f'#!/bin/sh\nexec "{nmr}" shift "$2" --ph "$4" -o "$2.cs"\n')
    program.chmod(0o755)
    monkeypatch.setattr(shift_wrappers, "find_executable", lambda _: str(program))
    trajectory = mdtraj.load(UBIQUITIN)[[0, 0]]
    trajectory.xyz[1] += np.random.default_rng(0).integers(-20, 20, trajectory.xyz[1].shape) / 1e4
    assert_same(nmr_predict.chemical_shifts_shiftx2(trajectory), mdtraj.chemical_shifts_shiftx2(trajectory), 2e-3)
    with pytest.raises(ValueError, match="share a resSeq"):
        other = trajectory[:]
        other.xyz += 10
        nmr_predict.chemical_shifts_shiftx2(trajectory.stack(other))


def test_faults_are_ordinary_exceptions_and_remarks_are_warnings(tmp_path):
    with pytest.warns(nmr_predict.NmrWarning, match="water") as told:
        nmr_predict.shifts(UBIQUITIN, model="fast")
    assert told[0].filename == __file__
    with pytest.raises(FileNotFoundError, match="none.pdb"):
        nmr_predict.shifts(tmp_path / "none.pdb")
    with pytest.raises(TypeError, match="pH is no option"):
        nmr_predict.shifts(UBIQUITIN, pH=5)
    with pytest.raises(TypeError, match="int is no path"):
        nmr_predict.shifts(3)
    damaged = mdtraj.load(UBIQUITIN)[[0, 0]]
    damaged.xyz[1, 5] = np.nan
    for options, cause in [({}, "frame 1"), ({"frames": slice(5, 9)}, "select"), ({"ph": float("nan")}, "pH")]:
        with pytest.raises(ValueError, match=cause):
            nmr_predict.shifts(damaged, **options)


def test_other_threads_run_and_ctrl_c_stops_a_prediction(split):
    # A shell starts background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Only a thread that gets the interpreter lock can raise the signal, and the whole prediction would take hours.
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        nmr_predict.shifts(split[0], trajectory=[split[1]] * 2000, threads=1)


def test_a_forked_process_predicts_too():
    expected = nmr_predict.shifts(UBIQUITIN)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(nmr_predict.shifts, [UBIQUITIN]).get(120), expected, 0)
