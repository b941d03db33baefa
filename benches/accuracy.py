"""Tables and a plot from the residuals that `nmr evaluate --residuals` writes."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

ROLES = ["H", "HA", "N", "CA", "CB", "C", "other H", "other C", "other N"]
RESAMPLINGS = 10_000
# An atom type with fewer shifts gets no figure of its own.
FEWEST = 10

Row = dict[str, str]


def read(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def mean_of(paths: list[Path]) -> None:
    """The MAE of the mean of several models' predictions."""
    tables, errors = [read(path) for path in paths], defaultdict(list)
    for rows in zip(*tables, strict=True):
        errors[rows[0]["role"]].append(abs(np.mean([float(row["measured"]) - float(row["predicted"]) for row in rows])))
    means = [float(np.mean(errors[role])) for role in ROLES]
    print(*(f"{role} {mean:.3f}," for role, mean in zip(ROLES, means, strict=True)), end=" ")
    print(f"backbone {np.exp(np.log(means[:6]).mean()):.3f}")


def error(row: Row) -> float:
    return abs(float(row["measured"]) - float(row["predicted"]))


def side_chains(rows: list[Row]) -> None:
    """MAE / RMSE of each atom type. Geminal partners are pooled, since they are compared low with low."""
    errors: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row["role"].startswith("other"):
            residue, atom = row["residue_name"], row["atom"].rstrip("%")
            keeps_digit = residue in ("HIS", "TRP") and atom[:2] != "HB" or residue == "THR"
            if residue == "ILE" or atom[0] == "N":
                atom = atom[:3]
            errors[residue][atom if keeps_digit or residue == "ILE" or atom[0] == "N" else atom[:2]].append(error(row))
    print("| | H | C | N |\n|---|---|---|---|")
    for residue, atoms in sorted(errors.items()):
        ordered = sorted(atoms.items(), key=lambda item: ("BGDEZH".index(item[0][1]), item[0]))
        texts = [
            (atom, f"{atom} {np.mean(own):.2f}/{np.sqrt(np.mean(np.square(own))):.2f}")
            for atom, own in ordered
            if len(own) >= FEWEST
        ]
        cells = [", ".join(text for atom, text in texts if atom[0] == element) for element in "HCN"]
        print(f"| {residue.title()} | {' | '.join(cells)} |")


def difference(first: list[Row], second: list[Row]) -> None:
    """The second's MAE against the first's in percent, with a 95% interval from resampling proteins."""
    entries = sorted({row["entry"] for row in first})
    sums = np.zeros((2, len(entries), len(ROLES)))
    if len(first) != len(second):
        raise SystemExit("the two files do not hold the same shifts")
    for which, rows in enumerate((first, second)):
        for row in rows:
            sums[which, entries.index(row["entry"]), ROLES.index(row["role"])] += error(row)
    draws = np.random.default_rng(0).multinomial(len(entries), [1 / len(entries)] * len(entries), RESAMPLINGS)
    totals = np.einsum("de,wer->wdr", np.vstack([np.ones(len(entries)), draws]), sums)
    with np.errstate(invalid="ignore"):
        ratios = np.log(totals[1] / totals[0])
    for name, logarithms in [*zip(ROLES, ratios.T, strict=True), ("backbone", ratios[:, :6].mean(axis=1))]:
        change = 100 * np.expm1(logarithms)
        low, high = np.nanpercentile(change[1:], [2.5, 97.5])
        print(f"{name:9} {change[0]:+5.1f}% ({low:+.1f} to {high:+.1f})")


def plot(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10.5, 5.4), layout="constrained")
    for axes, role in zip(figure.subplots(2, 4).flat, ROLES, strict=False):
        own = [row for row in rows if row["role"] == role and row["random_coil"]]
        x, y = ([float(row[k]) - float(row["random_coil"]) for row in own] for k in ("predicted", "measured"))
        limits = (min(x + y), max(x + y))
        axes.plot(limits, limits, color="0.7", linewidth=0.8)
        axes.scatter(x, y, s=3, alpha=0.25, linewidths=0, color="#0b62a4")
        axes.set(title=f"{role}, r = {np.corrcoef(x, y)[0, 1]:.2f}", aspect="equal")
    figure.supxlabel("predicted secondary shift (ppm)")
    figure.supylabel("measured secondary shift (ppm)")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("residuals", type=Path)
    parser.add_argument("other", type=Path, nargs="?", help="another model's residuals, to print the difference")
    parser.add_argument("--plot", type=Path, metavar="OUT.png")
    parser.add_argument("--mean-with", type=Path, nargs="+", help="further models' residuals, to score the mean of all")
    given = parser.parse_args()
    rows = read(given.residuals)
    if given.other:
        difference(rows, read(given.other))
    elif given.mean_with:
        mean_of([given.residuals, *given.mean_with])
    else:
        side_chains(rows)
    if given.plot:
        plot(rows, given.plot)


if __name__ == "__main__":
    main()
