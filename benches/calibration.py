"""Fits the calibration of shift tensors to measured ones, and scores it with each residue left out of its own fit."""

import argparse
from collections.abc import Callable
from pathlib import Path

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


def traceless(values: Floats) -> Floats:
    return values - values.mean(axis=1, keepdims=True)


def fit(terms: Floats, measured: Floats) -> Floats:
    return np.linalg.lstsq(terms.reshape(-1, 3), measured.ravel())[0].astype(float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("structure", type=Path)
    parser.add_argument("measured", type=Path, help="tab-separated: residue_number, atom, d11, d22 and d33")
    parser.add_argument("--model", type=Path)
    given = parser.parse_args()
    predicted = nmr_predict.shielding(given.structure, model=given.model)
    table = pd.read_csv(given.measured, sep="\t").merge(predicted, on=["residue_number", "atom"])
    for atom, terms_of in TERMS.items():
        own = table[table["atom"] == atom]
        computed = traceless(-own[["sigma11", "sigma22", "sigma33"]].to_numpy(float))
        measured = traceless(own[["d11", "d22", "d33"]].to_numpy(float))
        terms = np.array([terms_of(*values) for values in computed]).transpose(0, 2, 1)
        left_out = [terms[k] @ fit(np.delete(terms, k, 0), np.delete(measured, k, 0)) for k in range(len(own))]
        # The measurement barely tells a nitrogen's δ22 from its δ33, so only δ11 is scored.
        scored = slice(1 if atom == "N" else 3)
        guesses = {"left out": np.array(left_out), "constant": measured.mean(axis=0), "as computed": computed}
        errors = [f"{name} {np.sqrt(((own - measured)[:, scored] ** 2).mean()):.2f}" for name, own in guesses.items()]
        bars = np.sqrt(((left_out - measured) ** 2).mean(axis=0))
        print(f"{atom}: factors {fit(terms, measured).round(3)}, error bars {bars.round(1)}, RMSE", ", ".join(errors))


if __name__ == "__main__":
    main()
