"""MOPAC's inputs, through the real program, on peptides of ubiquitin."""

import json
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from conftest import peptide, read_table
from safetensors import safe_open
from safetensors.numpy import load_file
from scipy.spatial.transform import Rotation

TURN = Rotation.from_rotvec([0.7, -1.1, 0.4]).as_matrix()


@pytest.fixture(scope="module")
def folder(nmr, labelled):
    """With the inputs of a peptide that has a sulfur, a ring, charges and an open end, and of a turned copy."""
    assert shutil.which("mopac"), "install MOPAC, from conda-forge or Debian"
    (labelled / "turned.pdb").write_text(peptide(range(1, 11), TURN))
    for name in ("ten", "turned"):
        subprocess.run([nmr, "features", f"{name}.pdb", "--mopac", "-o", f"{name}.mopac"], cwd=labelled, check=True)
    return labelled


def matrices(rank2):
    """From e3nn's five components on the second axis."""
    xz, xy, axial, yz, rhombic = np.moveaxis(rank2, 1, 0) / np.sqrt(2)
    yy = axial * 2 / np.sqrt(3)
    return np.array([[-yy / 2 - rhombic, xy, xz], [xy, yy, yz], [xz, yz, -yy / 2 + rhombic]]).transpose(2, 0, 1, 3)


def assert_turned(before, after, rank):
    """Both are (rows, components, channels)."""
    if rank == 1:
        before = np.einsum("ij,njc->nic", TURN, before)
    if rank == 2:
        before, after = np.einsum("ij,njkc,lk->nilc", TURN, matrices(before), TURN), matrices(after)
    error, size = (np.sqrt(np.mean(x.reshape(-1, x.shape[-1]) ** 2, axis=0)) for x in (before - after, after))
    assert (size > 0).all() and (error < 0.02 * size).all(), error / size


def test_every_channel_is_used_and_turns_as_its_rank_demands(folder):
    own, turned = load_file(folder / "ten.mopac"), load_file(folder / "turned.mopac")
    for rank, (name, channels) in enumerate({"scalars": 65, "vectors": 21, "rank2": 18}.items()):
        assert own[name].shape[-1] == channels
        assert_turned(own[name], turned[name], rank)
        assert np.linalg.matrix_rank(own[name].reshape(-1, channels)) >= channels - 6

    rows = [{tuple(pair): row for row, pair in enumerate(file["pairs"])} for file in (own, turned)]
    common = rows[0].keys() & rows[1].keys()
    assert len(common) > 0.99 * max(map(len, rows))
    before, after = ([rows[k][pair] for pair in common] for k in (0, 1))
    assert_turned(own["pair_descriptors"][before], turned["pair_descriptors"][after], 0)
    for rank, start in [(0, 0), (0, 1), (1, 2), (1, 5), (1, 8), (2, 11)]:
        part = slice(start, start + 2 * rank + 1)
        assert_turned(own["pair_blocks"][before, part, None], turned["pair_blocks"][after, part, None], rank)


def test_charges_and_bond_orders_are_those_that_mopac_prints(nmr, folder):
    spy = folder / "spy"
    spy.write_text('#!/bin/sh\nsed -i "1s/$/ ALLBONDS/" "$1" && mopac "$1" && cp "${1%.mop}.out" report.out\n')
    spy.chmod(0o755)
    subprocess.run([nmr, "features", "ten.pdb", "--mopac", "--mopac-path", spy, "-o", "spied"], cwd=folder, check=True)
    report, own = (folder / "report.out").read_text(), load_file(folder / "spied")
    table = report.split("NET ATOMIC CHARGES")[1].split("DIPOLE  ")[0]
    charges = [float(value) for value in re.findall(r"^ +\d+ +[A-Z] +(\S+)", table, re.MULTILINE)]
    # The last is the hydrogen that closes the chain's open end.
    assert own["scalars"][:, 0] == pytest.approx(charges[:-1], abs=2e-4)
    assert sum(charges) == pytest.approx(2, abs=1e-3)

    orders = {tuple(pair + 1): row[0] for pair, row in zip(own["pairs"], own["pair_descriptors"], strict=True)}
    compared = 0
    for atom, partners in re.findall(r"^ +(\d+) +[A-Z] +\(\S+\)(.*)", report.split("BOND ORDERS")[-1], re.MULTILINE):
        for other, order in re.findall(r"(\d+) +[A-Z] +(\S+)", partners):
            if float(order) > 0.02 and max(int(atom), int(other)) < len(charges):
                assert orders[int(atom), int(other)] == pytest.approx(float(order), abs=2e-3)
                compared += 1
    assert compared > 2 * len(charges)


def test_a_failure_quotes_mopac_and_writes_nothing(refusal, folder):
    impatient = folder / "impatient"
    impatient.write_text('#!/bin/sh\nsed -i "1s/$/ ITRY=3/" "$1" && mopac "$1"\n')
    impatient.chmod(0o755)
    start = ["features", "ten.pdb", "--mopac", "-o", "none", "--mopac-path"]
    assert 'MOPAC failed: "THE SCF CALCULATION FAILED."' in refusal(folder, *start, impatient)
    assert "install MOPAC" in refusal(folder, *start, "no-such-program")
    assert not (folder / "none").exists()


def test_a_protein_past_the_limit_is_refused_before_mopac_starts(refusal, biopython_samples, tmp_path):
    large = biopython_samples / "2XHE.pdb.gz"
    assert "at most 4000" in refusal(tmp_path, "features", large, "--mopac", "--mopac-path", "false", "-o", "none")


def test_both_models_train_on_the_inputs_and_predict_from_them(nmr, run, refusal, trained, folder):
    told = refusal(
        folder, "train", "shielding", "--data", "tensors.csv", "--config", trained.config("mopac"), "--out", "x"
    )
    assert told.strip().endswith("after: nmr features --data tensors.csv --shielding --mopac --out-dir mopac")
    for data, out in [(["tensors.csv", "--shielding"], "for-tensors"), (["shifts.csv"], "for-shifts")]:
        run(folder, "features", "--data", *data, "--mopac", "--out-dir", out)
    run(folder, "features", "--data", "shifts.csv", "--mopac", "--mopac-path", "false", "--out-dir", "for-shifts")
    tensors, shifts = trained.both("mopac", ["for-tensors"], ["for-shifts"])

    predict = {name: ["shift", f"{name}.pdb", "--model", shifts] for name in ("ten", "turned")}
    own, turned = (read_table(run(folder, *predict[name], "--inputs", f"{name}.mopac")) for name in predict)
    assert np.abs(own["shift"] - turned["shift"]).max() < 0.05
    assert len(read_table(run(folder, "shielding", "ten.pdb", "--model", tensors, "--inputs", "ten.mopac"))) > 150
    assert "mopac (PM7, channels 1)" in run(folder, "info", shifts)

    assert "is for other coordinates" in refusal(folder, *predict["ten"], "--inputs", "turned.mopac")
    assert "which the model does not read" in refusal(folder, "shift", "ten.pdb", "--inputs", "ten.mopac")
    told = refusal(folder, *predict["ten"], "--inputs", "ten.mopac", "--ph", "9")
    assert "other atoms or protons in MET A:1" in told
    subprocess.run([nmr, *shlex.split(told.split("after: nmr ")[1])], cwd=folder, check=True)
    run(folder, *predict["ten"], "--inputs", "mopac.safetensors", "--ph", "9")


def test_a_file_says_what_made_it_and_for_which_atoms(folder):
    with safe_open(folder / "ten.mopac", "numpy") as file:
        header = json.loads(file.metadata()["nmr_inputs"])
    assert header["producer"]["program"] == "mopac" and header["mopac"].startswith("2")
    assert header["structure"]["name"] == "ten.pdb"
    assert header["structure"]["residues"][9]["atoms"] == "N CA C O H HA2 HA3"
