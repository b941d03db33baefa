"""Splits a model's squared error into the lists' noise, the structures' error and the rest, from its residuals.

    python benches/error_split.py MANIFEST TRAINING_RESIDUALS VALIDATION_RESIDUALS

Two lists of one protein differ by their noise and their samples, and the predictions for two structures of one list by
the structures' errors. Half of each variance belongs to one of the two. A list's median error in a role is its offset.
"""

import itertools
import sys

import numpy as np
import pandas as pd
from corpus import BACKBONE

# In standard deviations: differences are cut off here, since a few blunders would otherwise decide.
CUT = 4.0
# Two lists are of one protein if this share of the shorter one pairs up, and copies if they agree this well in ppm.
SAME, COPIES = 0.9, 0.01
KEY = ["residue", "residue_name", "atom", "role"]


def variance(differences: pd.Series) -> float:
    spread = differences.abs().mean() * np.sqrt(np.pi / 2)
    return float((differences.clip(-CUT * spread, CUT * spread) ** 2).mean())


def centred(differences: pd.Series) -> pd.Series:
    return differences - differences.groupby(level="role").transform("median")


def main() -> None:
    manifest, training, validation = (pd.read_csv(path, dtype={"residue": str}) for path in sys.argv[1:])
    lists = {name: own.set_index(KEY) for name, own in training[training["role"].isin(BACKBONE)].groupby("entry")}
    twins = [(own[:-1], own) for own in map(str, lists) if own.endswith("b") and own[:-1] in lists]
    structures = [centred((lists[a]["predicted"] - lists[b]["predicted"]).dropna()) for a, b in twins]
    samples = []
    for _, family in manifest[manifest["entry"].isin(lists) & ~manifest["entry"].str.endswith("b")].groupby("family"):
        for a, b in itertools.pairwise(family["entry"]):
            own = (lists[a]["measured"] - lists[b]["measured"]).dropna()
            if len(own) > SAME * min(len(lists[a]), len(lists[b])) and centred(own).abs().median() > COPIES:
                samples.append(centred(own))
    errors = (validation["measured"] - validation["predicted"]).set_axis(
        pd.MultiIndex.from_frame(validation[["entry", "role"]])
    )
    within = errors - errors.groupby(level=["entry", "role"]).transform("median")
    total, rest, of_lists, of_structures = (
        own.groupby(level="role").agg(variance)[BACKBONE]
        for own in (errors, within, pd.concat(samples), pd.concat(structures))
    )
    shares = {"offsets": total - rest, "lists": of_lists / 2, "structures": of_structures / 2}
    shares["the rest"] = total - sum(shares.values())
    print(f"{len(samples)} pairs of lists, and {len(structures)} pairs of structures; % of the squared error")
    print((100 * pd.DataFrame(shares).T / total).round().astype(int).to_string())


if __name__ == "__main__":
    main()
