"""Scores `--reference` on the validation proteins, with their relatives and with their own lists.

python benches/references.py MANIFEST
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpus import BACKBONE, by_site, entries, table


def errors(entry: Any, *options: str) -> pd.DataFrame:
    shifts = pd.read_csv(entry.shifts).query("atom in @BACKBONE", local_dict={"BACKBONE": BACKBONE})
    shift, sigma = by_site(table("shift", entry.structure, *options), ["shift", "sigma"], shifts).T
    return shifts.assign(entry=entry.entry, error=(shifts["shift"] - shift).abs(), sigma=sigma).dropna(subset="error")


def report(title: str, pairs: list[tuple[pd.DataFrame, pd.DataFrame]]) -> None:
    def backbone(own: pd.DataFrame) -> float:
        return float(np.exp(np.log(own.groupby("atom")["error"].mean()).mean()))

    before, after = (pd.concat(own) for own in zip(*pairs, strict=True))
    worst, within = max(backbone(new) / backbone(old) for old, new in pairs), (after["error"] <= after["sigma"]).mean()
    change = backbone(after) / backbone(before)
    print(f"{title}: {len(pairs)} proteins, {change - 1:+.1%}, at worst {worst - 1:+.1%}, {within:.0%} within 1 sigma")


def main() -> None:
    manifest = Path(sys.argv[1])
    proteins, relatives = entries(manifest, "validation"), entries(manifest, "relative")
    alone = {entry.entry: errors(entry) for entry in proteins}
    for title, options in [("with structures", ["reference", "reference-structure"]), ("lists alone", ["reference"])]:
        pairs = list[tuple[pd.DataFrame, pd.DataFrame]]()
        for entry in proteins:
            files = [(own.shifts, own.structure) for own in relatives if own.family == entry.family]
            words = [f"--{name}={file}" for own in files for name, file in zip(options, own, strict=False)]
            try:
                pairs += [(alone[entry.entry], errors(entry, *words))] if files else []
            except subprocess.CalledProcessError as refusal:
                print(entry.entry, refusal.stderr.strip())
        report(f"relatives, {title}", pairs)
    report("own list", [(alone[entry.entry], errors(entry, f"--reference={entry.shifts}")) for entry in proteins])


if __name__ == "__main__":
    main()
