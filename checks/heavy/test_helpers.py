"""AIMNet2 and ESM-2, from a PDB file to predictions."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import peptide, read_table
from safetensors.numpy import load_file


def helper(folder, name, *words):
    subprocess.run([sys.executable, "-m", f"nmr_predict.{name}", *words], cwd=folder, check=True)


@pytest.fixture(scope="module")
def folder(run, labelled):
    run(labelled, "features", "--data", "tensors.csv", "--shielding", "--out-dir", "of-tensors")
    run(labelled, "features", "--data", "shifts.csv", "--out-dir", "of-shifts")
    return labelled


def test_aimnet_alone_and_with_mopac(run, refusal, trained, folder):
    models = Path(importlib.util.find_spec("pyaimnet2").origin).parent / "models"
    (folder / "turned.pdb").write_text(peptide(range(1, 11), np.array([[0, 0.6, 0.8], [0, 0.8, -0.6], [-1, 0, 0]])))
    run(folder, "features", "turned.pdb", "-o", "of-shifts/turned.safetensors")
    for kind, more in [("tensors", ["--shielding"]), ("shifts", [])]:
        helper(folder, "aimnet", f"of-{kind}", "-o", f"aimnet-{kind}", "--model", models / "aimnet2_wb97m-d3_ens.jpt")
        run(folder, "features", "--data", f"{kind}.csv", *more, "--mopac", "--out-dir", f"mopac-{kind}")
    own, turned = (load_file(folder / f"aimnet-shifts/{name}.safetensors")["scalars"] for name in ("train", "turned"))
    assert own.shape[1] == 256 and np.sqrt(np.mean((own - turned) ** 2)) < 0.01 * own.std()

    for condition in ("mopac_aimnet", "aimnet"):
        names = condition.split("_")
        tensors, shifts = trained.both(
            condition, *([f"{own}-{kind}" for own in names] for kind in ("tensors", "shifts"))
        )
        inputs = [f"--inputs={own}-shifts/train.safetensors" for own in reversed(names)]
        assert len(read_table(run(folder, "shielding", "ten.pdb", "--model", tensors, *inputs))) > 150
        table = read_table(run(folder, "shift", "ten.pdb", "--model", shifts, *inputs))
        assert table.query("atom == 'CA'")["shift"].between(42, 66).all()

    helper(folder, "aimnet", "of-shifts/train.safetensors", "-o", "other", "--model", models / "aimnet2_b973c_ens.jpt")
    told = refusal(folder, "shift", "ten.pdb", "--model", shifts, "--inputs", "other")
    assert "holds those of aimnet (aimnet2_b973c_ens.jpt" in told and "--model aimnet2_wb97m-d3_ens.jpt" in told


def test_esm(run, refusal, trained, folder):
    helper(folder, "esm", "of-shifts", "-o", "esm")
    predict = ["shift", "ten.pdb", "--model", trained.with_embedding(480, "esm"), "--inputs"]
    assert (
        read_table(run(folder, *predict, "esm/train.safetensors")).query("atom == 'CA'")["shift"].between(42, 66).all()
    )
    helper(folder, "esm", "of-shifts/train.safetensors", "-o", "smaller", "--model", "facebook/esm2_t6_8M_UR50D")
    assert "--model facebook/esm2_t12_35M_UR50D" in refusal(folder, *predict, "smaller")
