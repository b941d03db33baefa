"""Copies training structures with a few side chains cut loose as a ligand, so that a model learns to read ligands.

    python tools/loose_side_chains.py MANIFEST OUT

The shifts around a side chain stay as they were measured, whatever it is called. OUT gets a copy of every third
training entry, and a manifest of those. Each keeps its family, and loses the shifts of the cut residues and their
neighbours.
"""

import csv
import random
import sys
from pathlib import Path

import gemmi

# How often each kind of side chain is chosen. Rings and polar groups are what most ligands have.
CHOICES = {"TRP": 6, "PHE": 4, "TYR": 4, "HIS": 3, "ASP": 2, "GLU": 2, "ASN": 2, "GLN": 1, "THR": 1, "ARG": 1, "LEU": 1}
# One side chain is cut for this many residues.
SPACING = 16
KEPT = ("N", "CA", "C", "O", "OXT", "CB")


def cut(structure: gemmi.Structure, generator: random.Random) -> set[int]:
    """Moves side chains of the first chain into one ligand. Gives the numbers of the alanines that are left."""
    del structure[1:]
    residues, ligand, chain = list(structure[0][0]), gemmi.Residue(), gemmi.Chain("Z")
    ligand.name, ligand.het_flag, ligand.seqid = "LIG", "H", gemmi.SeqId(1, " ")
    weights = [CHOICES.get(residue.name, 1e-6) for residue in residues]
    chosen = {own.seqid.num: own for own in generator.choices(residues, weights, k=len(residues) // SPACING)}
    for residue in chosen.values():
        for index in reversed(range(len(residue))):
            if residue[index].name not in KEPT:
                residue[index].name = f"{residue[index].element.name}{len(ligand)}"
                ligand.add_atom(residue[index])
                del residue[index]
        residue.name = "ALA"
    chain.add_residue(ligand)
    structure[0].add_chain(chain)
    return {number for number in chosen if number is not None}


def main() -> None:
    manifest, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    with manifest.open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "train"][::3]
    for row in rows:
        structure, name = gemmi.read_structure(str(manifest.parent / row["structure"])), f"{row['entry']}_loose"
        changed = {number + step for number in cut(structure, random.Random(name)) for step in (-1, 0, 1)}
        structure.write_minimal_pdb(str(out / f"{name}.pdb"))
        header, *lines = (manifest.parent / row["shifts"]).read_text().splitlines(keepends=True)
        column = header.split(",").index("residue_number")
        kept = [line for line in lines if int(line.split(",")[column]) not in changed]
        (out / f"{name}.csv").write_text("".join([header, *kept]))
        row.update(entry=name, structure=f"{name}.pdb", shifts=f"{name}.csv")
    with (out / "manifest.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
