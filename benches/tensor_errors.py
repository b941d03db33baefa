"""Holds shielding models against the first on a validation split, with intervals from resampling its proteins."""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from accuracy import RESAMPLINGS, ROLES


def sums(command: list[str], entry: dict[str, str]) -> list[list[float]]:
    """For each backbone role of one entry: its tensors, their absolute isotropic errors and squared traceless ones."""
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as manifest:
        csv.writer(manifest).writerows([entry.keys(), entry.values()])
        manifest.flush()
        scores = json.loads(subprocess.check_output([*command, "--data", manifest.name]))
    return [[own["labels"] * x for x in (1, own["mae"], own["traceless"] ** 2)] for own in map(scores.get, ROLES[:6])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("structures")
    parser.add_argument("models", nargs="+", metavar="CHECKPOINT[,INPUTS...]")
    given, first = parser.parse_args(), None
    with given.manifest.open(newline="") as file:
        entries = [entry for entry in csv.DictReader(file) if entry["split"] == "validation"]
    entries = [entry | {"shielding": str(given.manifest.resolve().parent / entry["shielding"])} for entry in entries]
    draws = np.random.default_rng(0).multinomial(len(entries), [1 / len(entries)] * len(entries), RESAMPLINGS)
    for model, *inputs in (own.split(",") for own in given.models):
        command = ["nmr", "evaluate", "--shielding", "--json", "--structures", given.structures, "--model", model]
        own = [sums(command + [f"--inputs={folder}" for folder in inputs], entry) for entry in entries]
        count, isotropic, traceless = np.einsum("de,erk->kdr", np.vstack([np.ones(len(entries)), draws]), own)
        errors = np.exp(np.log([isotropic / count, np.sqrt(traceless / count)]).mean(axis=2))
        first = errors if first is None else first
        for name, error, change in zip(("isotropic", "traceless"), errors, 100 * (errors / first - 1), strict=True):
            low, high = np.percentile(change[1:], [2.5, 97.5])
            print(f"{model}: {name} {error[0]:.3f}, {change[0]:+.1f}% ({low:+.1f} to {high:+.1f})")


if __name__ == "__main__":
    main()
