"""Labels structures with a shielding model's tensors, so that a cheaper model can learn from far more than DFT gave.

    python tools/taught_tensors.py TEACHER OUT MANIFEST...

The manifests are those for shifts, or those of simulated frames. OUT gets a magres file for the first model of one
small training entry of each family, and a manifest of those. Train on its rows together with those of the DFT labels.
"""

import csv
import sys
from pathlib import Path

import nmr_predict

MOST_RESIDUES = 110
# Training calibrates a model only if all of its labels state this level of theory.
THEORY = "GIAO PBE/pcSseg-1, as a network learned it"


def chosen(manifest: Path) -> list[dict[str, str]]:
    with manifest.open() as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if row["split"] == "train" and int(row.get("residues") or 0) <= MOST_RESIDUES
        ]
    return list({row.get("family") or row["entry"]: row for row in rows}.values())


def main() -> None:
    teacher, out, *manifests = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    rows = [["entry", "split", "structure", "shielding"]]
    for index, manifest in enumerate(manifests):
        for row in chosen(manifest):
            structure, labels = (manifest.parent / row["structure"]).resolve(), out / f"{row['entry']}_{index}.magres"
            nmr_predict.write(nmr_predict.shielding(structure, model=teacher, frames=slice(1)), labels)
            labels.write_text(labels.read_text().replace("calc_code nmr", f"calc_code {THEORY}"))
            rows.append([labels.stem, "train", str(structure), labels.name])
    with (out / "manifest.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    main()
