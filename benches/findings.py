"""Plants the cause of each finding in the validation lists, and lists what they raise as they are.

python benches/findings.py MANIFEST
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpus import by_site, compare, entries, table

Plant = Callable[[Any, pd.DataFrame, np.random.Generator], pd.DataFrame | None]


def aliased(_: Any, shifts: pd.DataFrame, __: np.random.Generator) -> pd.DataFrame | None:
    """The side chains' carbons in a window of 25 ppm or, with none, the amide nitrogens in one of 18."""
    carbons = shifts["atom"].str.match("C[BGDE]") & (shifts["shift"] < 80)
    own, low, width = (carbons, 15, 25) if shifts["atom"].eq("CG").any() else (shifts["atom"].eq("N"), 110, 18)
    folded = shifts["shift"].mask(own, (shifts["shift"] - low) % width + low)
    return shifts.assign(shift=folded) if ((folded - shifts["shift"]).abs() > 1).sum() >= 3 else None


def paramagnetic(entry: Any, shifts: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame | None:
    """A low-spin haem's anisotropy, 3e-32 m³, at any atom. Peaks within 6 Å of it are lost."""
    positions = by_site(table("shielding", entry.structure, "--frames=0:1"), [*"xyz"], shifts)
    offsets, axis = positions - random.choice(positions[~np.isnan(positions[:, 0])]), random.normal(size=3)
    distances = np.linalg.norm(offsets, axis=1).clip(1)
    moved = 796 * (3 * (offsets @ axis / distances) ** 2 / (axis @ axis) - 1) / distances**3
    return shifts.assign(shift=shifts["shift"] + moved)[distances > 6] if shifts["atom"].eq("H").any() else None


def deuterated(entry: Any, shifts: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame | None:
    """Wholly, so that only the amide protons are left."""
    light, heavy = (by_site(table("coil", entry.structure, f"--deuteration={own}"), "shift", shifts) for own in (0, 1))
    moved = shifts.assign(shift=shifts["shift"] + heavy - light).dropna(subset="shift")
    return moved[~moved["atom"].str.match("H.")] if not entry.deuterated and shifts["atom"].eq("CA").any() else None


def stepped(name: str, needs: dict[str, float], steps: dict[str, float]) -> Plant:
    """Moves one residue of a kind, which has shifts under those that it `needs`."""

    def plant(_: Any, shifts: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame | None:
        own = shifts[(shifts["residue_name"] == name) & (shifts["shift"] < shifts["atom"].map(needs))]
        counts = own["residue_number"].value_counts()
        if not len(numbers := counts.index[counts == len(needs)]):
            return None
        is_chosen = shifts["residue_number"] == random.choice(numbers)
        return shifts.assign(shift=shifts["shift"] + is_chosen * shifts["atom"].map(steps).fillna(0))

    return plant


def cis_proline(_: Any, shifts: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame | None:
    """One trans proline's CB, and its distance from CG, are drawn as Schubert and others (2002) found them for cis."""
    carbons = (
        shifts[shifts["residue_name"] == "PRO"]
        .pivot_table("shift", "residue_number", "atom")
        .reindex(columns=["CB", "CG"])
    )
    if not len(numbers := carbons.index[carbons["CB"] - carbons["CG"] < 6.5]):
        return None
    beta, is_chosen = random.normal(34.2, 1.15), shifts["residue_number"] == random.choice(numbers)
    drawn = shifts["atom"].map({"CB": beta, "CG": beta - random.normal(9.64, 1.27)})
    return shifts.assign(shift=drawn.where(is_chosen).fillna(shifts["shift"]))


def disordered(entry: Any, shifts: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame | None:
    """Ten residues in a row get the coil's shifts, with noise of its error bars."""
    coil = by_site(table("coil", entry.structure), ["shift", "sigma"], shifts)
    numbers = shifts["residue_number"].unique()
    first = random.integers(len(numbers) - 10)
    is_chosen = shifts["residue_number"].isin(numbers[first : first + 10])
    return shifts.assign(shift=shifts["shift"].mask(is_chosen, random.normal(*coil.T))).dropna(subset="shift")


PLANTS: dict[str, Plant] = {
    "aliased": aliased,
    "paramagnetic": paramagnetic,
    "deuterated": deuterated,
    "histidine_tautomer": stepped("HIS", {"CD2": 122}, {"CD2": 7, "CG": -8, "CB": -2, "ND1": -77, "NE2": 84}),
    "histidine_charge": stepped("HIS", {"HE1": 8.0, "CE1": 150}, {"HE1": 0.92, "CE1": -2.6, "ND1": -70, "NE2": 5}),
    "cis_proline": cis_proline,
    "disordered": disordered,
}
PLANTINGS = 3


def main() -> None:
    random, raised = np.random.default_rng(0), defaultdict[str, list[bool]](list)
    for entry in entries(Path(sys.argv[1]), "validation"):
        shifts = pd.read_csv(entry.shifts)
        before = compare(entry.structure, shifts)["findings"]
        for own in before:
            print(entry.entry, own["message"])
        for kind, plant in [*PLANTS.items()] * PLANTINGS:
            if (planted := plant(entry, shifts, random)) is not None:
                after = compare(entry.structure, planted)["findings"]
                raised[kind].append(any(own["kind"] == kind and own not in before for own in after))
    for kind, own in raised.items():
        print(f"{kind}: raised for {sum(own)} of {len(own)} planted")


if __name__ == "__main__":
    main()
