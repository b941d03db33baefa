"""Each way to install, from the last commit and into a folder outside the checkout."""

import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from conftest import ROOT, UBIQUITIN, read_table

# The limit of crates.io.
LARGEST_CRATE = 10 * 1024 * 1024
URL = ROOT.as_uri()
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
# Apart from the program that the installed ones are held against.
INSTALL = ["cargo", "install", "--target-dir", TARGET / "installs"]


def call(*words, folder):
    return subprocess.run(list(map(str, words)), cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def assert_runs_both_models(program, run, folder):
    for command, column in [("shift", "shift"), ("shielding", "isotropic")]:
        own = read_table(call(program, command, UBIQUITIN, folder=folder))
        assert own[column].tolist() == read_table(run(folder, command, UBIQUITIN))[column].tolist()


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """A folder in which the packaged crates stand in for those of crates.io."""
    folder, patches = tmp_path_factory.mktemp("crates"), "[patch.crates-io]\n"
    call(
        "cargo",
        "package",
        "--locked",
        "--allow-dirty",
        "--exclude=xtask",
        "--exclude=nmr-python",
        "--workspace",
        folder=ROOT,
    )
    for crate in (TARGET / "package").glob("*.crate"):
        assert crate.stat().st_size < LARGEST_CRATE
        name = crate.name.rpartition("-")[0]
        with tarfile.open(crate) as archive:
            archive.extractall(folder, filter="data")
        (folder / crate.stem).rename(folder / name)
        patches += f"{name} = {{ path = '{folder / name}' }}\n"
    (folder / ".cargo").mkdir()
    (folder / ".cargo/config.toml").write_text(patches)
    return folder


def test_the_packaged_crates_install(unpacked, run):
    call(*INSTALL, "--path", "nmr-cli", "--root", "installed", folder=unpacked)
    assert_runs_both_models(unpacked / "installed/bin/nmr", run, unpacked)


@pytest.mark.parametrize("crate", ["nmr-irreps", "nmr-predict"])
def test_the_example_of_a_readme_is_a_whole_outside_project(unpacked, crate):
    project = unpacked / "projects" / crate
    (project / "src").mkdir(parents=True)
    shutil.copytree(ROOT / "testdata", unpacked / "testdata", dirs_exist_ok=True)
    (project / "Cargo.toml").write_text(f"[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{crate} = '0.1'")
    (project / "src/main.rs").write_text(
        (unpacked / crate / "README.md").read_text().split("```")[1].removeprefix("rust")
    )
    assert call("cargo", "run", folder=project) == ""


def test_cargo_installs_from_git(run, tmp_path):
    call(*INSTALL, "--locked", "--git", URL, "nmr-cli", "--root", tmp_path, folder=tmp_path)
    assert_runs_both_models(tmp_path / "bin/nmr", run, tmp_path)


def test_pip_installs_from_git(run, tmp_path):
    call(sys.executable, "-m", "venv", "venv", folder=tmp_path)
    call(tmp_path / "venv/bin/pip", "install", "--quiet", f"git+{URL}", folder=tmp_path)
    assert_runs_both_models(tmp_path / "venv/bin/nmr", run, tmp_path)
    code = f"import nmr_predict; print(len(nmr_predict.shifts({str(UBIQUITIN)!r}, atoms='CA')))"
    assert call(tmp_path / "venv/bin/python", "-c", code, folder=tmp_path) == "76\n"
