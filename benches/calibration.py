"""Fits the calibration of shift tensors to measured ones, and scores it with each residue left out of its own fit."""

import argparse
from collections.abc import Callable
from pathlib import Path

import mdtraj
import nmr_predict
import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# The principal values, less their mean, that one ppm of each quantity stands for.
FIRST, MIDDLE = np.array([1, -0.5, -0.5]), np.array([-0.5, 1, -0.5])
SPAN, SPLIT = np.array([0.5, 0, -0.5]), np.array([0, 0.5, -0.5])
# For each atom, the three terms whose factors are fitted, from the computed δ11, δ22 and δ33 less their mean.
TERMS: dict[str, Callable[[float, float, float], list[Floats]]] = {
    "N": lambda first, middle, last: [FIRST, first * FIRST, (middle - last) * SPLIT],
    "CA": lambda first, middle, last: [MIDDLE, SPAN, (first - last) * SPAN],
    "C": lambda first, middle, last: [MIDDLE, middle * MIDDLE, SPAN],
}
# An amide's bonds N–C, C=O and N–CA, each atom with its residue's offset, and their standard lengths in Å.
BONDS = [((0, "N"), (-1, "C"), 1.331), ((-1, "C"), (-1, "O"), 1.232), ((0, "N"), (0, "CA"), 1.459)]
SHAKEN, SHAKE = 40, 0.001


def traceless(values: Floats) -> Floats:
    return values - values.mean(axis=-1, keepdims=True)


def fit(terms: Floats, measured: Floats) -> Floats:
    return np.linalg.lstsq(terms.reshape(-1, 3), measured.ravel())[0].astype(float)


def from_bond_lengths(structure: Path, model: str) -> dict[int, float]:
    """What its bonds' departures from their standard lengths add to each amide's δ11, by the model's own slopes."""
    frames = mdtraj.load(structure)[[0] * SHAKEN]
    frames.unitcell_vectors = None
    frames.xyz[1:] += np.random.default_rng(0).normal(0, SHAKE, frames.xyz[1:].shape)
    table, _, tensors = nmr_predict.shielding(frames, atoms="N", model=model, per_frame=True)
    is_amide = table["beta"].notna().to_numpy()
    numbers, first = (
        table["residue_number"][is_amide],
        traceless(-np.linalg.eigvalsh(tensors).astype(float))[:, is_amide, 0],
    )
    places = {(atom.residue.resSeq, atom.name): atom.index for atom in frames.topology.atoms}
    pairs = [[places[number + step, name] for step, name in bond[:2]] for number in numbers for bond in BONDS]
    stretches = 10 * mdtraj.compute_distances(frames, pairs).reshape(SHAKEN, -1, 3) - [bond[2] for bond in BONDS]
    slopes = fit(stretches - stretches.mean(axis=0), first - first.mean(axis=0))
    print(f"N: slopes of δ11 in ppm/Å {slopes.round()}")
    return dict(zip(numbers, stretches[0] @ slopes, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("structure", type=Path)
    parser.add_argument("measured", type=Path, help="tab-separated: residue_number, atom, d11, d22 and d33")
    parser.add_argument("--model", default="default")
    given = parser.parse_args()
    predicted = nmr_predict.shielding(given.structure, model=given.model)
    table = pd.read_csv(given.measured, sep="\t").merge(predicted, on=["residue_number", "atom"])
    for atom, terms_of in TERMS.items():
        own = table[table["atom"] == atom]
        computed = idealised = traceless(-own[["sigma11", "sigma22", "sigma33"]].to_numpy(float))
        measured = traceless(own[["d11", "d22", "d33"]].to_numpy(float))
        if atom == "N":
            added = own["residue_number"].map(from_bond_lengths(given.structure, given.model))
            idealised = computed - np.outer(added, FIRST)
        terms = np.array([terms_of(*values) for values in idealised]).transpose(0, 2, 1)
        left_out = [terms[k] @ fit(np.delete(terms, k, 0), np.delete(measured, k, 0)) for k in range(len(own))]
        # The measurement barely tells a nitrogen's δ22 from its δ33, so only δ11 is scored.
        scored = slice(1 if atom == "N" else 3)
        guesses = {"left out": np.array(left_out), "constant": measured.mean(axis=0), "as computed": computed}
        errors = [f"{name} {np.sqrt(((own - measured)[:, scored] ** 2).mean()):.2f}" for name, own in guesses.items()]
        bars = np.sqrt(((left_out - measured) ** 2).mean(axis=0))
        print(f"{atom}: factors {fit(terms, measured).round(3)}, error bars {bars.round(1)}, RMSE", ", ".join(errors))


if __name__ == "__main__":
    main()
