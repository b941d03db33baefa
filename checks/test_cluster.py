"""Dask, on a local cluster on loopback."""

import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import mdtraj
import nmr_predict
import numpy as np
import pandas as pd
import pytest
from conftest import UBIQUITIN, peptide
from distributed import Client, LocalCluster
from nmr_predict import cluster
from nmr_predict._sources import Files

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local,
        Client(local) as own,
    ):
        yield own


def simulate(folder, frames, seed=0):
    """Half of ubiquitin, shaken. A longer run starts with the frames of a shorter one."""
    (folder / "top.pdb").write_text(peptide(range(1, 40)))
    trajectory = mdtraj.load(folder / "top.pdb")[[0] * frames]
    trajectory.xyz += np.random.default_rng(seed).normal(0, 0.004, trajectory.xyz.shape)
    trajectory.save(folder / "run.xtc")
    return folder / "top.pdb", {"trajectory": folder / "run.xtc"}


def assert_same(own, expected):
    pd.testing.assert_frame_equal(own, expected, rtol=0, atol=1e-9)


def chunks(store):
    return {path.name: path.stat().st_mtime_ns for path in store.glob("*.npz")}


def test_with_a_worker_killed_mid_run_the_result_is_that_of_one_process(client, tmp_path):
    (topology, options), store = simulate(tmp_path, 60), tmp_path / "store"
    victim = next(iter(client.run(os.getpid).values()))
    with ThreadPoolExecutor() as threads:
        running = threads.submit(cluster.trajectory, client, topology, store, chunk=4, per_frame=True, **options)
        while not chunks(store) and not running.done():
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        assert len(chunks(store)) < 15
        table, frames, values = running.result()
    expected = nmr_predict.shifts(topology, per_frame=True, **options)
    assert_same(table, expected.table)
    assert (values == expected.values).all() and (frames == expected.frames).all()


def test_only_what_is_missing_or_different_is_done(client, tmp_path, root):
    (topology, options), store = simulate(tmp_path, 10), tmp_path / "store"
    model = shutil.copy(root / "crates/models/models/fast.safetensors", tmp_path / "model")

    def new_chunks(**more):
        before, given = chunks(store), {"model": model} | options | more
        assert_same(
            cluster.trajectory(client, topology, store, chunk=4, **given), nmr_predict.shifts(topology, **given)
        )
        return len(chunks(store).items() - before.items())

    assert [new_chunks(), new_chunks()] == [3, 0]
    next(store.glob("*.npz")).write_bytes(b"")
    assert new_chunks() == 1
    simulate(tmp_path, 16)
    assert new_chunks() == 2
    assert [new_chunks(ph=3), new_chunks(frames=slice(1, 14, 3))] == [4, 2]
    simulate(tmp_path, 16, seed=1)
    assert new_chunks() == 4
    shutil.copy(root / "crates/models/models/default.safetensors", model)
    assert new_chunks() == 4


def test_tensors_merge_too_and_a_cut_frame_is_reported(client, tmp_path):
    topology, options = simulate(tmp_path, 8)
    options["trajectory"].write_bytes(options["trajectory"].read_bytes()[:-50])
    with pytest.warns(nmr_predict.NmrWarning, match="run.xtc"):
        table = cluster.trajectory(client, topology, tmp_path / "store", shielding=True, chunk=2, **options)
    assert_same(table, nmr_predict.shielding(topology, **options))
    assert (table["frames"] == 7).all()


def test_a_folder_goes_on_past_a_bad_file(client, tmp_path):
    shutil.copy(UBIQUITIN, tmp_path / "a.pdb")
    (tmp_path / "b.pdb").write_text("no structure")
    (tmp_path / "c.PDB").write_text(peptide(range(1, 9)))
    with pytest.warns(nmr_predict.NmrWarning, match="b.pdb"):
        table = cluster.structures(client, tmp_path, tmp_path / "store")
    assert list(table.attrs["refused"]) == [str(tmp_path / "b.pdb")] and table["file"].nunique() == 2
    for name, rows in table.groupby("file"):
        assert_same(rows.drop(columns="file").reset_index(drop=True), nmr_predict.shifts(name))


def test_a_list_goes_on_past_a_missing_file(client, tmp_path):
    table = cluster.structures(client, [tmp_path / "none.pdb", UBIQUITIN], tmp_path / "store", model="fast")
    assert list(table.attrs["refused"]) == [str(tmp_path / "none.pdb")] and set(table["file"]) == {str(UBIQUITIN)}


@pytest.mark.parametrize("ending", ["xtc", "dcd", "nc", "pdb"])
def test_a_task_starts_at_its_own_frames(client, tmp_path, ending):
    topology, options = simulate(tmp_path, 7)
    mdtraj.load(options["trajectory"], top=topology).save(tmp_path / f"copy.{ending}")
    options = {"trajectory": [tmp_path / f"copy.{ending}"] * 2, "frames": slice(1, None, 2), "model": "fast"}
    chunks, _ = cluster._chunks(Files.new(topology, options), 2, str(tmp_path / "copy.trr"))
    assert len(chunks) == 4 and all(chunk.start is not None for chunk in chunks)
    table = cluster.trajectory(client, topology, tmp_path / "store", chunk=2, **options)
    pd.testing.assert_frame_equal(table, nmr_predict.shifts(topology, **options), rtol=0, atol=1e-4)


def test_weights_and_replicas_give_the_table_of_one_process(client, tmp_path):
    topology, options = simulate(tmp_path, 45)
    shutil.move(options["trajectory"], tmp_path / "first.xtc")
    files = [tmp_path / "first.xtc", simulate(tmp_path, 50, seed=1)[1]["trajectory"]]
    weights = np.random.default_rng(0).random(85) * (np.arange(85) // 14 != 1)
    options = {"trajectory": files, "replicas": True, "frames": slice(5, None), "weights": weights, "model": "fast"}
    options |= {"per_frame": True, "flag_shares": True, "secondary": True}
    own, expected = (
        cluster.trajectory(client, topology, tmp_path / "store", chunk=7, **options),
        nmr_predict.shifts(topology, **options),
    )
    assert_same(own.table, expected.table)
    assert own.table["standard_error"].gt(0).all() and (own.frames == expected.frames).all()
    assert own.table.attrs["effective_frames"] == pytest.approx(expected.table.attrs["effective_frames"])
