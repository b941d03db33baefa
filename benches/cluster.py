"""Times one Dask worker against two, on a trajectory of shaken ubiquitin: python benches/cluster.py"""

import tempfile
import time
import warnings
from pathlib import Path

import mdtraj
import numpy as np
from distributed import Client, LocalCluster
from nmr_predict import NmrWarning, cluster

UBIQUITIN = Path(__file__).resolve().parent.parent / "testdata/1ubi.pdb"
FRAMES, CHUNK, RUNS = 160, 20, 2


def seconds(workers: int, trajectory: Path) -> float:
    """From an empty store, once the workers are up and have done a first frame each."""
    local = LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with local, Client(local) as client, tempfile.TemporaryDirectory() as store:
        cluster.trajectory(client, UBIQUITIN, store, trajectory=trajectory, chunk=1, frames=slice(4))
        start = time.perf_counter()
        cluster.trajectory(client, UBIQUITIN, store, trajectory=trajectory, chunk=CHUNK)
        return time.perf_counter() - start


def main() -> None:
    warnings.simplefilter("ignore", NmrWarning)
    with tempfile.TemporaryDirectory() as folder:
        frames, path = mdtraj.load(UBIQUITIN)[[0] * FRAMES], Path(folder) / "run.xtc"
        frames.xyz += np.random.default_rng(0).normal(0, 0.004, frames.xyz.shape)
        frames.save(path)
        one, two = np.min([[seconds(workers, path) for workers in (1, 2)] for _ in range(RUNS)], axis=0)
    print(f"| Dask, {FRAMES} frames in chunks of {CHUNK} | {one:.3g} s | {two:.3g} s | {one / two:.2f}× |")


if __name__ == "__main__":
    main()
