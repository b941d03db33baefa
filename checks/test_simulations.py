"""Sampling errors, the ranking of simulations, and reweighting."""

import json

import mdtraj
import nmr_predict
import numpy as np
import pandas as pd
import pytest
from conftest import peptide, read_table
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

pytestmark = pytest.mark.filterwarnings("ignore")
MIXTURE = np.array([0.4, 0.25, 0.15, 0.1, 0.1, 0, 0, 0, 0, 0])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """top.pdb, ten smoothly bent conformers in ten.xtc, and in mixed.csv the shifts of a known mixture of them."""
    folder, random = tmp_path_factory.mktemp("simulations"), np.random.default_rng(0)
    (folder / "top.pdb").write_text(peptide(range(1, 41)))
    frames = mdtraj.load(folder / "top.pdb")[[0] * 10]
    for own in frames.xyz:
        own += 0.025 * np.sin(own @ random.normal(0, 3, (3, 3)) + random.uniform(0, 6, 3))
    frames.save(folder / "ten.xtc")
    table, _, values = nmr_predict.shifts(
        folder / "top.pdb", trajectory=folder / "ten.xtc", model="fast", per_frame=True
    )
    table.assign(shift=MIXTURE @ values + 1.5 * table["atom"].eq("CA")).to_csv(folder / "mixed.csv", index=False)
    return folder


def conformers(folder, name, order):
    mdtraj.load(folder / "ten.xtc", top=folder / "top.pdb")[list(order)].save(folder / name)
    return name


def test_a_known_mixture_comes_back_by_every_route(run, folder):
    source = ["top.pdb", "--trajectory", "ten.xtc", "--model", "fast"]
    summary = json.loads(run(folder, "reweight", *source, "--shifts", "mixed.csv", "-o", "w.csv", "--json"))
    weights = pd.read_csv(folder / "w.csv")
    assert list(weights["frame"]) == list(range(10)) and np.abs(weights["weight"] - MIXTURE).max() < 0.05
    assert summary["left_out"]["after"] < 0.3 * summary["left_out"]["before"] and 0.3 < summary["effective_share"] < 0.6
    theta = ["--theta", summary["theta"], "--shifts", "mixed.csv"]
    for name in ("frames.npy", "frames.csv"):
        run(folder, "shift", *source, "-o", "table.csv", "--per-frame", name)
        assert (
            np.abs(read_table(run(folder, "reweight", "table.csv", "--per-frame", name, *theta)) - weights).max().max()
            < 0.01
        )
    own = nmr_predict.reweight(folder / "top.pdb", folder / "mixed.csv", trajectory=folder / "ten.xtc", model="fast")
    assert np.abs(own.weights - weights).max().max() < 1e-6 and own.theta == summary["theta"]
    after = json.loads(run(folder, "compare", *source, "--weights", "w.csv", "--shifts", "mixed.csv", "--json"))
    assert after["roles"]["N"]["corrected_rmse"] < 0.05


@pytest.mark.parametrize("theta", [0.3, 10])
def test_the_weights_are_scipys_from_bmes_tables_and_with_free_offsets(folder, theta):
    frames = nmr_predict.shifts(folder / "top.pdb", trajectory=folder / "ten.xtc", model="fast", per_frame=True)
    measured, prior = pd.read_csv(folder / "mixed.csv").query("atom in ['H', 'N', 'CA']"), np.arange(1.0, 11)
    measured["shift"] += np.random.default_rng(1).normal(0, 0.3 * measured["sigma"])
    own = nmr_predict.reweight(frames, measured, theta=theta, weights=prior, bme=folder / "bme")
    table = pd.read_csv(folder / "bme_exp.dat", sep=" ", skiprows=1, names=["label", "value", "sigma"])
    values, sigma = np.loadtxt(folder / "bme_calc.dat")[:, 1:], table["sigma"].to_numpy()
    units = pd.get_dummies(table["label"].str.split("_").str[-1]).to_numpy() / sigma[:, None]

    def loss(logarithms, free):
        errors = (softmax(logarithms) @ values - table["value"].to_numpy()) / sigma
        errors -= free * units @ np.linalg.lstsq(units, errors)[0]
        return theta * softmax(logarithms) @ (logarithms - logsumexp(logarithms) - np.log(prior)) + errors @ errors / 2

    for free in (0, 1):
        found = minimize(loss, np.zeros(10), (free,), "BFGS", "3-point", options={"gtol": 1e-7})
        assert np.abs(softmax(found.x) - own.weights["weight"]).max() < 1e-4


def test_a_prior_that_is_right_is_kept_through_noise(folder):
    table = nmr_predict.shifts(folder / "top.pdb", model="fast", atoms="backbone")
    for seed in range(5):
        random = np.random.default_rng(seed)
        values = random.normal(table["shift"], table["sigma"], (300, len(table)))
        measured = table.assign(shift=random.normal(values.mean(axis=0), table["sigma"]))
        own = nmr_predict.reweight(nmr_predict.Frames(table, np.arange(300), values), measured)
        assert own.effective_share > 0.8 and own.errors["after"]["all"] <= own.errors["before"]["all"]


def test_a_run_too_long_for_the_search_is_still_reweighted(folder):
    table, random = nmr_predict.shifts(folder / "top.pdb", model="fast"), np.random.default_rng(0)
    motions = random.normal(0, table["sigma"] / 3, (10, len(table)))
    values = random.normal(table["shift"].to_numpy() + random.normal(size=(20_000, 10)) @ motions, table["sigma"] / 2)
    measured = table.assign(shift=random.normal(table["shift"] + 0.7 * motions.sum(axis=0), table["sigma"] / 2))
    errors = nmr_predict.reweight(nmr_predict.Frames(table, np.arange(20_000), values), measured).errors.loc["all"]
    assert errors["after"] < 0.85 * errors["before"]


def test_reweighting_refuses_what_has_no_answer(run, refusal, folder):
    run(folder, "shift", "top.pdb", "--trajectory", "ten.xtc", "--model", "fast", "--per-frame", "all.npy")
    run(folder, "shift", "top.pdb", "--atoms", "CA", "-o", "few.csv")
    for words, cause in [
        (["top.pdb"], "one frame"),
        (["top.pdb", "--trajectory", "ten.xtc", "--theta", 0], "theta must be"),
        (["few.csv", "--per-frame", "all.npy"], "but the table has 40 rows"),
    ]:
        assert cause in refusal(folder, "reweight", *words, "--shifts", "mixed.csv")


def test_ensembles_are_ranked_with_their_sampling_error(run, folder):
    random = np.random.default_rng(0)
    conformers(folder, "right.xtc", random.choice(10, 120, p=MIXTURE))
    conformers(folder, "wrong.xtc", random.choice(10, 120, p=MIXTURE[::-1]))
    conformers(folder, "slow.xtc", np.repeat(random.choice(10, 6, p=MIXTURE[::-1]), 20))
    names = [f"--ensemble={name}=top.pdb,{name}.xtc" for name in ("wrong", "right", "slow")]
    printed = json.loads(run(folder, "compare", *names, "--shifts", "mixed.csv", "--model", "fast", "--json"))
    ranks = {own["name"]: own for own in printed["ranking"]}
    assert (
        printed["structure"] == "right"
        and ranks["wrong"]["score"] - ranks["right"]["score"] > 2 * ranks["wrong"]["uncertainty"]
    )
    assert ranks["slow"]["uncertainty"] > ranks["slow"]["sampling_error"] > 2 * ranks["wrong"]["sampling_error"] > 0
    last = ranks["wrong"]["by_time"][-1]
    assert (last["frames"], last["score"]) == (120, pytest.approx(ranks["wrong"]["score"], abs=2e-4))
    entries = {
        name: {"structure": folder / "top.pdb", "trajectory": folder / f"{name}.xtc"}
        for name in ("wrong", "right", "slow")
    }
    assert nmr_predict.compare(entries, folder / "mixed.csv", model="fast").json == printed


def test_replicas_are_runs_of_their_own(run, folder):
    files = [conformers(folder, f"replica{k}.xtc", [9, 9, *[k] * 10]) for k in range(4)]
    words = ["shift", "top.pdb", "--model", "fast", "--atoms", "N", "--trajectory", *files]
    table = read_table(run(folder, *words, "--replicas", "--frames", "2:", "--per-frame", "replicas.npy"))
    means = np.load(folder / "replicas.npy").reshape(4, 10, -1).mean(axis=1)
    between = means.std(axis=0, ddof=1) / 2
    assert (table["frames"] == 40).all() and table["flags"].str.contains("unconverged").all()
    assert (table["standard_error"] > between).all() and np.median(table["standard_error"] / between) < 2.5
