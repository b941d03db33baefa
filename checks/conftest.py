"""Where the checks find the repository, its release binaries and the sample files."""

import os
from pathlib import Path

import pytest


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
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def release(root: Path) -> Path:
    """The folder of release builds. The checks build nothing."""
    return root / os.environ.get("CARGO_TARGET_DIR", "target") / "release"


@pytest.fixture(scope="session")
def nmr(release: Path) -> Path:
    """The `nmr` binary."""
    return existing(release / "nmr", "run `cargo build --release`")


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
