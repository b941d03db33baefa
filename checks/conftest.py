"""Where the checks find the repository, its release binaries and the sample files."""

import io
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parent.parent
UBIQUITIN = ROOT / "testdata/1ubi.pdb"


def peptide(numbers, turn=None) -> str:
    """These residues of ubiquitin as a PDB file, turned by a matrix."""
    lines = [x for x in UBIQUITIN.read_text().splitlines(True) if x.startswith("ATOM") and int(x[22:26]) in numbers]
    points = np.array([line[30:54].split() for line in lines], float) @ (np.eye(3) if turn is None else turn).T
    return "".join(f"{a[:30]}{x:8.3f}{y:8.3f}{z:8.3f}{a[54:]}" for a, (x, y, z) in zip(lines, points, strict=True))


def read_table(text: str) -> pd.DataFrame:
    texts = dict.fromkeys(["chain", "insertion_code", "file_atom", "flags"], str)
    return pd.read_csv(io.StringIO(text), dtype=texts).fillna(dict.fromkeys(texts, ""))


def existing(path: Path, remedy: str) -> Path:
    if not path.exists():
        pytest.fail(f"{path} is missing: {remedy}", pytrace=False)
    return path


def debian_samples(package: str, folder: str) -> Path:
    remedy = f"install Debian's {package}, or unpack it with `dpkg -x` and set NMR_SAMPLES to that folder"
    return existing(Path(os.environ.get("NMR_SAMPLES", "/")) / folder, remedy)


@pytest.fixture(scope="session")
def root() -> Path:
    """The repository."""
    return ROOT


@pytest.fixture(scope="session")
def release(root: Path) -> Path:
    """The folder of release builds. The checks build nothing."""
    return root / os.environ.get("CARGO_TARGET_DIR", "target") / "release"


@pytest.fixture(scope="session")
def nmr(release: Path) -> Path:
    """The `nmr` binary."""
    return existing(release / "nmr", "run `cargo build --release`")


@pytest.fixture(scope="session")
def run(nmr: Path):
    """Standard output of a command that succeeds in a folder."""

    def call(folder, *words):
        done = subprocess.run([nmr, *map(str, words)], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


@pytest.fixture(scope="session")
def refusal(nmr: Path):
    """Standard error of a command that fails in a folder."""

    def call(folder, *words):
        done = subprocess.run([nmr, *map(str, words)], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 1 and not done.stdout, done.stderr
        return done.stderr

    return call


@pytest.fixture(scope="module")
def labelled(tmp_path_factory) -> Path:
    """A folder with ten.pdb, the first ten residues of ubiquitin, and manifests of its tensors and its shifts."""
    folder = tmp_path_factory.mktemp("labelled")
    (folder / "ten.pdb").write_text(peptide(range(1, 11)))
    shutil.copy(ROOT / "testdata/ubiquitin_1_10_labels.csv", folder / "labels.csv")
    shutil.copy(ROOT / "testdata/ubiquitin_shifts.csv", folder / "measured.csv")
    for name, column, file in [("tensors", "shielding", "labels"), ("shifts", "shifts", "measured")]:
        rows = "".join(f"{split},{split},ten.pdb,{file}.csv\n" for split in ("train", "validation"))
        (folder / f"{name}.csv").write_text(f"entry,split,structure,{column}\n{rows}")
    return folder


class Trained:
    """Very small models of the labelled peptide."""

    def __init__(self, run, folder):
        self.run, self.folder = run, folder

    def config(self, condition):
        text = f"epochs = 20\n[model]\ncondition = '{condition}'\nchannels = 2\nradial_width = 4"
        (self.folder / f"{condition}.toml").write_text(text)
        return f"{condition}.toml"

    def train(self, kind, data, name, inputs, *more):
        inputs = [f"--inputs={own}" for own in inputs]
        self.run(self.folder, "train", kind, "--data", data, "--out", name, *inputs, *more)
        losses = pd.read_json(self.folder / name / "metrics.jsonl", lines=True)["loss"]
        assert losses.iloc[-1] < 0.9 * losses.iloc[0]
        return f"{name}/model.safetensors"

    def both(self, condition, for_tensors, for_shifts):
        """A shielding model, and a shift model that starts from it."""
        tensors = self.train("shielding", "tensors.csv", condition, for_tensors, "--config", self.config(condition))
        return tensors, self.train("shift", "shifts.csv", f"{condition}-shift", for_shifts, "--init", tensors)

    def with_embedding(self, width, folder):
        text = f"[model]\nencoders = 'off'\nresidue_embedding = {{ width = {width}, projected = 4 }}"
        (self.folder / "embedding.toml").write_text(text)
        return self.train("shift", "shifts.csv", f"{folder}-shift", [folder], "--config", "embedding.toml")


@pytest.fixture
def trained(run, labelled):
    return Trained(run, labelled)


@pytest.fixture(scope="session")
def dump(release: Path) -> Path:
    """The example that prints what the readers make of a file."""
    return existing(release / "examples/dump", "run `cargo build --release -p nmr-formats --example dump`")


@pytest.fixture(scope="session")
def prody_samples() -> Path:
    """ProDy's test files, such as pdb1ubi.pdb."""
    return debian_samples("python3-prody-tests", "usr/lib/python3/dist-packages/prody/tests/datafiles")


@pytest.fixture(scope="session")
def biopython_samples() -> Path:
    """Biopython's test files, such as 1A8O.cif.gz."""
    folder = debian_samples("python-biopython-doc", "usr/share/doc/python-biopython-doc/Tests/PDB")
    return existing(folder / "1A8O.cif.gz", "slim images drop /usr/share/doc; unpack the package instead").parent


@pytest.fixture(scope="session")
def mdanalysis_samples() -> Path:
    """MDAnalysis's test files, such as adk.psf."""
    from MDAnalysisTests import datafiles

    return Path(datafiles.PSF).parent
