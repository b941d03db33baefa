"""Scores the mean tensor of each atom type in its local bond frame: python -m benches.shielding_baseline STRUCTURES

The means are of the training labels, and the errors are on the validation labels, as `nmr evaluate` defines them.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import gemmi
import numpy as np
from nmr_predict.dft.fragments import unit
from nmr_predict.dft.free_atom import Array
from nmr_predict.dft.protein import Atom, Protein

LABELS = Path(__file__).resolve().parent.parent / "labels"
ROLES = ["H", "HA", "N", "CA", "CB", "C", "other H", "other C", "other N"]


def position(row: dict[str, str], chain: gemmi.Chain) -> Array:
    if row["x"]:
        return np.array([float(row[axis]) for axis in "xyz"])
    listed = chain[row["residue_number"]][0][row["atom"]][0].pos.tolist()
    return np.array(listed) + [float(row[f"d{axis}"] or 0) for axis in "xyz"]


def local_tensors(labels: Path, structure: Path) -> Iterator[tuple[tuple[str, ...], Array]]:
    """Each labelled atom's type, and its tensor in axes that two of its nearest heavy atoms define."""
    rows = list(csv.DictReader(labels.read_text().splitlines()[2:]))
    chain = gemmi.read_structure(str(structure))[0][0]
    at = np.array([position(row, chain) for row in rows])
    protein = Protein([Atom(*(row[field] for field in Atom._fields)) for row in rows], at)

    def by_name(atoms: list[int]) -> list[int]:
        return sorted(atoms, key=lambda atom: (protein.elements[atom] == "H", protein.atoms[atom].atom))

    for index, row in enumerate(rows):
        if row["xx"]:
            first, *others = by_name(protein.bonded[index])
            second = (others or [atom for atom in by_name(protein.bonded[first]) if atom != index])[0]
            along = unit(at[first] - at[index])
            normal = unit(np.cross(along, at[second] - at[index]))
            axes = np.array([along, np.cross(normal, along), normal])
            tensor = np.array([[float(row["".join(sorted(a + b))]) for b in "xyz"] for a in "xyz"])
            # The bonded elements tell termini, disulfides and tautomers apart.
            bonded = "".join(sorted(protein.elements[atom] for atom in protein.bonded[index]))
            terminal = row["atom"] in ("N", "H1", "H2", "H3") and bonded != "CCH" or bonded == "COO"
            yield ("" if terminal else row["residue_name"], row["atom"], bonded), axes @ tensor @ axes.T


def main() -> None:
    splits: dict[str, list[tuple[tuple[str, ...], Array]]] = defaultdict(list)
    for entry in csv.DictReader((LABELS / "manifest.csv").read_text().splitlines()):
        splits[entry["split"]] += local_tensors(LABELS / entry["shielding"], Path(sys.argv[1], entry["structure"]))
    seen, pairs = defaultdict(list), defaultdict(list)
    for kind, tensor in splits["train"]:
        seen[kind].append(tensor)
    for kind, tensor in splits["validation"]:
        name = "HA" if kind[1] in ("HA2", "HA3") else kind[1]
        pairs[name if name in ROLES else f"other {name[0]}"].append([np.mean(seen[kind], axis=0) - tensor, tensor])
    print(f"{'role':8} {'labels':>7} {'MAE':>7} {'RMSE':>7} {'traceless':>10}")
    for role in ROLES:
        both = np.array(pairs[role])
        isotropic = np.trace(both, axis1=2, axis2=3) / 3
        missed, whole = ((both - isotropic[..., None, None] * np.eye(3)) ** 2).sum(axis=(0, 2, 3))
        mae, rmse = abs(isotropic[:, 0]).mean(), np.sqrt((isotropic[:, 0] ** 2).mean())
        print(f"{role:8} {len(both):7} {mae:7.3f} {rmse:7.3f} {np.sqrt(missed / whole):10.3f}")


if __name__ == "__main__":
    main()
