"""Trains small frame networks on ten residues: by themselves, from teachers, and on means over frames."""

import json

import mdtraj
import numpy as np
from conftest import read_table

SETTINGS = """
stages = [{ encoders = "off", epochs = 150, learning_rate = 0.01 }]
batch = 2
muon = true
screen_lists = false
%s
[model]
encoders = "off"
blocks = ["ring_currents"]
readout_width = 16
frames = { moments = "near_moments", atom_width = 16, residue_width = 16, layers = 1, contact_width = 16 }
"""


def train(run, folder, name, more="", data="shifts.csv", *options):
    (folder / f"{name}.toml").write_text(SETTINGS % more)
    run(folder, "train", "shift", "--data", data, "--config", f"{name}.toml", "--out", name, *options)
    return f"{name}/model.safetensors"


def test_a_run_fits_its_lists_and_no_thread_changes_a_bit(run, labelled):
    rows = "".join(f"{name},train,ten.pdb,measured.csv\n" for name in "abc")
    (labelled / "three.csv").write_text(f"entry,split,structure,shifts\n{rows}")
    one, two = (train(run, labelled, f"t{k}", "thermal_share = 0.3", "three.csv", "--threads", k) for k in (1, 2))
    assert (labelled / one).read_bytes() == (labelled / two).read_bytes()
    assert json.loads(run(labelled, "evaluate", "--data", "shifts.csv", "--model", one, "--json"))["N"]["mae"] < 0.7


def test_a_student_follows_the_mean_of_its_teachers(run, labelled):
    def nitrogens(model):
        return read_table(run(labelled, "shift", "ten.pdb", "--atoms", "N", "--model", model))["shift"]

    (labelled / "train.csv").write_text("entry,split,structure,shifts\na,train,ten.pdb,measured.csv\n")
    student = train(
        run, labelled, "student", "distilled_from = ['default', 'fast']\ndistilled_weight = 20", "train.csv"
    )
    mean, alone = (nitrogens("default") + nitrogens("fast")) / 2, train(run, labelled, "alone", "", "train.csv")
    assert (nitrogens(student) - mean).abs().mean() < 0.4 * (nitrogens(alone) - mean).abs().mean()


def test_a_student_also_learns_its_teacher_on_unmeasured_structures(run, labelled):
    other = mdtraj.load(labelled / "ten.pdb")
    other.xyz += np.random.default_rng(0).normal(0, 0.012, other.xyz.shape)
    other.save(labelled / "other.pdb")
    measured = "entry,split,structure,shifts\na,train,ten.pdb,measured.csv\n"
    (labelled / "one.csv").write_text(measured)
    (labelled / "both.csv").write_text(f"{measured}b,unmeasured,other.pdb,\n")
    settings = "distilled_from = ['default']\ndistilled_weight = 20"
    models = [train(run, labelled, name, settings, f"{name}.csv") for name in ("one", "both")]
    teacher, without, student = (
        read_table(run(labelled, "shift", "other.pdb", "--atoms", "N", "--model", own))["shift"]
        for own in ("default", *models)
    )
    assert (student - teacher).abs().mean() < 0.4 * (without - teacher).abs().mean()
    assert run(labelled, "info", models[1], "--entries").split() == ["a"]


def test_only_an_unmeasured_entry_may_lack_a_list_and_it_cannot_be_scored(refusal, labelled):
    def scored(row):
        (labelled / "row.csv").write_text(f"entry,split,structure,shifts,ensemble\n{row}\n")
        return refusal(labelled, "evaluate", "--data", "row.csv", "--split", row.split(",")[1])

    assert "shifts" in scored("a,train,ten.pdb,,0")
    assert "distilled_from" in scored("a,unmeasured,ten.pdb,,0")
    assert "has no shifts" in scored("a,unmeasured,ten.pdb,measured.csv,0")
    assert "no ensemble" in scored("a,unmeasured,ten.pdb,,1")


def test_an_ensemble_is_fitted_as_its_mean(run, labelled):
    frames = mdtraj.load(labelled / "ten.pdb")[[0] * 3]
    frames.xyz += np.random.default_rng(0).normal(0, 0.01, frames.xyz.shape)
    frames.save(labelled / "models.pdb")
    (labelled / "mean.csv").write_text("entry,split,structure,shifts,ensemble\na,train,models.pdb,measured.csv,1\n")
    model = train(run, labelled, "mean", "coordinate_noise = 0.0", "mean.csv")
    scores = ["evaluate", "--data", "mean.csv", "--split", "train", "--model", model, "--json", "--frames"]
    mean, first = (json.loads(run(labelled, *scores, own))["N"]["mae"] for own in ("0:3", "0:1"))
    assert mean < 0.6 * first
