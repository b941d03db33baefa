"""Holds stereo suggestions against depositors' assignments, in lists that have both ambiguity codes, 1 and 2.

    python benches/stereo.py MANIFEST SPLIT...

Many such lists give the code 1 to pairs that they only sorted, or name a whole class the other way round. So a class of
a list also counts as meant for the suggestions in its even residues if those in its odd ones agree, and the reverse.
"""

import sys
from pathlib import Path

import pandas as pd
from corpus import compare, entries

# The first members of the geminal pairs, each with its second.
PAIRS = {f"H{own}2": f"H{own}3" for own in ("A", "B", "G", "D", "E", "G1")} | {
    "HD21": "HD22", "HE21": "HE22", "CG1": "CG2", "CD1": "CD2", "HG1%": "HG2%", "HD1%": "HD2%",
}  # fmt: skip
CLASSES = {"HD21": "amide", "HE21": "amide", "HB2": "methylene", "HG12": "methylene"}


def main() -> None:
    rows, pairs = [], 0
    for entry in entries(Path(sys.argv[1]), *sys.argv[2:]):
        shifts = pd.read_csv(entry.shifts)
        codes = {(own.residue_number, own.atom): own.ambiguity for own in shifts.itertuples()}
        paired = [code for (number, atom), code in codes.items() if (number, PAIRS.get(str(atom))) in codes]
        if paired.count(1) < 3 or paired.count(2) < 3:
            continue
        pairs += len(paired)
        for own in compare(entry.structure, shifts)["stereo"]:
            number, first = own["residue_number"], own["atoms"][0]
            is_assigned = all(codes.get((number, atom)) == 1 for atom in own["atoms"])
            rows.append((entry.entry, CLASSES.get(first, "methyl"), number % 2, is_assigned, not own["swapped"]))
    table = pd.DataFrame(rows, columns=["entry", "kind", "half", "assigned", "agrees"])
    print(f"{len(table) / pairs:.1%} of {pairs} pairs in {table['entry'].nunique()} lists get a suggestion")
    table = table[table["assigned"]]
    other = table.assign(half=1 - table["half"]).groupby(["entry", "kind", "half"])["agrees"].agg(["mean", "size"])
    meant = table.join(other, on=["entry", "kind", "half"]).query("mean >= 0.75 and size >= 2")
    for title, part in [("with the code 1", table), ("and meant", meant)]:
        print(
            f"{title}: {part['agrees'].mean():.1%} of {len(part)} agree",
            part.groupby("kind")["agrees"].mean().round(2).to_dict(),
        )


if __name__ == "__main__":
    main()
