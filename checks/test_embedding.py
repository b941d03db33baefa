"""The file of features, and residue embeddings from arrays."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from conftest import UBIQUITIN, peptide, read_table
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy.spatial import KDTree

SEQUENCE = "GSHMQIFVKTLTGKT"
ARRAY = np.random.default_rng(0).normal(size=(len(SEQUENCE), 7)).astype(np.float32)


def convert(folder, features, embedding, output="out", sequence=SEQUENCE, producer="mine"):
    (folder / "seq.fasta").write_bytes(f">a protein\r\n{sequence[:6].lower()}\r\n{sequence[6:]}*\r\n".encode())
    options = ["--embedding", embedding, "--sequence", "seq.fasta", "--producer", producer, "-o", output]
    command = [sys.executable, "-m", "nmr_predict.embedding", features, *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr


def test_features_hold_the_atoms_of_the_tensor_table_and_their_neighbours(run, tmp_path):
    run(tmp_path, "features", UBIQUITIN, "-o", "features")
    own, table = load_file(tmp_path / "features"), read_table(run(tmp_path, "shielding", UBIQUITIN))
    with safe_open(tmp_path / "features", "numpy") as file:
        header = json.loads(file.metadata()["nmr_inputs"])
    assert " ".join(residue["atoms"] for residue in header["structure"]["residues"]).split() == list(table["atom"])
    assert KDTree(own["positions"]).query(table[["x", "y", "z"]])[0].max() < 2e-3
    assert header["charge"] == 0 and len(own["cap_positions"]) == 0

    elements = np.array(header["labels"][0]["categories"])[own["labels"][:, 0]]
    assert list(elements) == [name[0] for name in table["atom"]]
    helix = own["measurements"][own["residue"] == 27, header["measurements"].index("sin phi")]
    assert helix == pytest.approx(np.sin(np.radians(-65)), abs=0.05)
    nearest = KDTree(own["positions"]).query(own["positions"][40], 65)[1][1:]
    assert set(own["edges"][own["edges"][:, 1] == 40, 0]) == set(nearest)


def test_every_container_gives_the_rows_of_the_structures_residues(run, tmp_path):
    (tmp_path / "gapped.pdb").write_text(peptide([1, 2, 3, 4, 5, 6, 9, 10]))
    run(tmp_path, "features", "gapped.pdb", "-o", "features")
    np.save(tmp_path / "a.npy", ARRAY[None])
    np.savez(tmp_path / "b.npz", anything=ARRAY.astype(float))
    (tmp_path / "c_output_dict.pkl").write_bytes(pickle.dumps({"single": ARRAY, "plddt": ARRAY[:, 0], "sm": {}}))
    for name in ("a.npy", "b.npz", "c_output_dict.pkl"):
        assert convert(tmp_path, "features", name) == ""
        assert (load_file(tmp_path / "out")["residues"] == ARRAY[[3, 4, 5, 6, 7, 8, 11, 12]]).all()

    assert "is not in the sequence: it is MQIFVKTG" in convert(tmp_path, "features", "a.npy", sequence="A" * 15)
    assert "15 rows, but the sequence 14" in convert(tmp_path, "features", "a.npy", sequence=SEQUENCE[1:])
    assert "make one with `nmr features" in convert(tmp_path, "gapped.pdb", "a.npy")
    (tmp_path / "code.pkl").write_bytes(pickle.dumps({"single": os.getcwd}))
    assert "only NumPy's arrays" in convert(tmp_path, "features", "code.pkl")


def test_a_model_takes_its_own_embedding_for_any_frame_and_no_other(run, refusal, trained, labelled):
    run(labelled, "features", "ten.pdb", "-o", "features")
    np.save(labelled / "a.npy", ARRAY)
    np.save(labelled / "b.npy", ARRAY[::-1])
    (labelled / "mine").mkdir()
    for output, array, producer in [
        ("mine/train", "a", "mine"),
        ("mine/validation", "a", "mine"),
        ("changed", "b", "mine"),
        ("foreign", "a", "it's other"),
    ]:
        convert(labelled, "features", f"{array}.npy", f"{output}.safetensors", producer=producer)
    model = trained.with_embedding(7, "mine")

    (labelled / "two.pdb").write_text(f"{peptide(range(1, 11))}END\n{peptide(range(1, 11), np.diag([1, -1, -1]))}")
    predict = ["shift", "two.pdb", "--model", model, "--inputs"]
    own, changed = (read_table(run(labelled, *predict, f"{name}.safetensors")) for name in ("mine/train", "changed"))
    assert (own["frames"] == 2).all() and np.abs(own["shift"] - changed["shift"]).max() > 0.1

    (labelled / "listed.csv").write_text(
        "entry,split,structure,shifts,inputs\na,validation,ten.pdb,measured.csv,mine/train.safetensors\n"
    )
    scoring = ["evaluate", "--model", model, "--data"]
    assert run(labelled, *scoring, "listed.csv") == run(labelled, *scoring, "shifts.csv", "--inputs", "mine")

    told = refusal(labelled, *predict, "foreign.safetensors")
    assert "holds those of embedding (it's other, 7 values)" in told and "--producer mine" in told
    assert "they were not given" in refusal(labelled, *predict[:-1])
    told = refusal(labelled, "train", "shift", "--data", "shifts.csv", "--init", model, "--inputs", "no", "--out", "x")
    assert "no/train.safetensors does not exist" in told and "nmr features --data shifts.csv --out-dir" in told
    assert "it holds features" in refusal(labelled, *predict, "features")
    (labelled / "other.pdb").write_text(peptide(range(2, 12)))
    assert "has MET where this has GLN A:2" in refusal(
        labelled, "shift", "other.pdb", *predict[2:], "changed.safetensors"
    )
    with safe_open(labelled / "changed.safetensors", "numpy") as file:
        save_file({"residues": np.full((10, 7), np.nan, np.float32)}, labelled / "nan", file.metadata())
    assert "not all finite" in refusal(labelled, *predict, "nan")
