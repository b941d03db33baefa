"""Draws conformers for disordered stretches, from the loops of a shift corpus's training structures.

    python tools/coil_ensembles.py MANIFEST ENTRIES.csv SHIFTS.csv OUT

The entries and shifts are those that `crates/sample/examples/fit_coil.rs` reads. OUT gets a structure and a list for
each stretch, and a manifest that marks them as ensembles. The split `validation` is named `coil` there.
"""

import csv
import itertools
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import gemmi
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
CONFORMERS = 16
# A stretch's fewest and most residues with shifts, and those that are added on each side.
SHORTEST, LONGEST, FLANK = 6, 18, 3
# The stretches that make one family, of which an epoch draws one.
FAMILY = 4
# In Å: the least distance between heavy atoms of residues that are not bonded.
CLASH = 2.9
STRUCTURES = 500


class Piece(NamedTuple):
    """A residue of a loop, in the axes of the peptide bond before it."""

    names: list[str]
    positions: Floats
    # The axes of the peptide bond after it, as an origin and three rows.
    following: Floats


def axes(carbon: Floats, nitrogen: Floats, alpha: Floats) -> Floats:
    """The origin and the axes of the peptide bond from `carbon` to `nitrogen`."""
    along = (alpha - nitrogen) / np.linalg.norm(alpha - nitrogen)
    normal = np.cross(along, carbon - nitrogen)
    normal /= np.linalg.norm(normal)
    return np.array([nitrogen, along, np.cross(normal, along), normal])


def loop_pieces(path: Path) -> Iterator[tuple[tuple[str, bool], Piece]]:
    """Each trans residue that is in no helix and no paired strand, by its letter and whether proline follows."""
    chain = [residue for residue in gemmi.read_structure(str(path))[0][0] if residue.find_atom("CA", "*")]
    atoms = [{atom.name: np.array(atom.pos.tolist()) for atom in residue if atom.name != "OXT"} for residue in chain]
    alphas = np.array([own["CA"] for own in atoms])
    distances = np.linalg.norm(alphas[:, None] - alphas, axis=2)
    helical = np.convolve(np.diagonal(distances, 3) < 5.8, [1, 1, 1], "same") == 3
    remote = np.abs(np.subtract.outer(*[np.arange(len(chain))] * 2)) > 2
    paired = (np.where(remote, distances, 99).min(axis=1) < 5.4)[1:-1] & (np.diagonal(distances, 2) > 6.0)
    for index in range(3, len(chain) - 4):
        before, own, after = atoms[index - 1 : index + 2]
        is_trans = np.all(np.abs(distances[index, [index - 1, index + 1]] - 3.8) < 0.1)
        is_whole = all({"N", "C", "O"} <= residue.keys() for residue in (before, own, after))
        if (
            is_trans
            and is_whole
            and not helical[index - 3 : index + 1].any()
            and paired[index - 2 : index + 1].sum() < 2
        ):
            first, last = axes(before["C"], own["N"], own["CA"]), axes(own["C"], after["N"], after["CA"])
            positions = (np.array(list(own.values())) - first[0]) @ first[1:].T
            last[0] -= first[0]
            letter = gemmi.one_letter_code([chain[index].name])
            yield (letter, chain[index + 1].name == "PRO"), Piece(list(own), positions, last @ first[1:].T)


def library(manifest: Path) -> dict[tuple[str, bool], list[Piece]]:
    """The loops of experimental training structures, one of each family, with only the residues that are whole."""
    with manifest.open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "train" and row["method"] == "xray"]
    pieces = defaultdict(list)
    for row in list({row["family"]: row for row in rows}.values())[:STRUCTURES]:
        for key, piece in loop_pieces(manifest.parent / row["structure"]):
            pieces[key].append(piece)
    sizes = {letter: max(len(piece.names) for piece in pieces[letter, False]) for letter, _ in pieces}
    return {key: [piece for piece in own if len(piece.names) == sizes[key[0]]] for key, own in pieces.items()}


def conformer(choices: list[list[Piece]], random: np.random.Generator) -> list[dict[str, Floats]]:
    """Adds a piece of each choice in turn, and takes two back whenever one clashes."""
    frames, residues = [np.vstack([np.zeros(3), np.eye(3)])], list[dict[str, Floats]]()
    placed = [np.empty((0, 3))] * 2
    while len(residues) < len(choices):
        options, frame = choices[len(residues)], frames[-1]
        piece = options[random.integers(len(options))]
        positions = piece.positions @ frame[1:] + frame[0]
        if np.linalg.norm(placed[-2][:, None] - positions, axis=2).min(initial=CLASH) < CLASH:
            kept = len(residues) - int(random.integers(3))
            del residues[kept:], frames[kept + 1 :], placed[kept + 2 :]
            continue
        following = piece.following @ frame[1:]
        following[0] += frame[0]
        frames.append(following)
        placed.append(np.vstack([placed[-1], positions]))
        residues.append(dict(zip(piece.names, positions, strict=True)))
    return residues


def pdb_text(first: int, sequence: str, conformers: list[list[dict[str, Floats]]]) -> str:
    lines = []
    for residues in conformers:
        lines.append("MODEL")
        for number, (letter, atoms) in enumerate(zip(sequence, residues, strict=True), first):
            code = gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA)
            for name, (x, y, z) in sorted(atoms.items()):
                lines.append(f"ATOM      1  {name:<3} {code} A{number:4}    {x:8.3f}{y:8.3f}{z:8.3f}")
        lines.append("ENDMDL")
    return "\n".join(lines) + "\n"


def stretches(numbers: list[int]) -> Iterator[list[int]]:
    """Divides ascending residue numbers at their jumps, and wherever a stretch grows too long."""
    stretch: list[int] = []
    for number in [*numbers, sys.maxsize]:
        if stretch and (number - stretch[-1] > FLANK or number - stretch[0] >= LONGEST):
            if len(stretch) >= SHORTEST:
                yield stretch
            stretch = []
        stretch.append(number)


def main() -> None:
    manifest, entries, shifts, out = map(Path, sys.argv[1:])
    pieces, random, count = library(manifest), np.random.default_rng(0), itertools.count()
    measured = defaultdict[str, dict[int, list[dict[str, str]]]](lambda: defaultdict(list))
    with shifts.open() as file:
        for row in csv.DictReader(file):
            if row["coil"] == "1":
                measured[row["entry"]][int(row["residue_number"])].append(row)
    out.mkdir(parents=True, exist_ok=True)
    rows = ["entry,split,family,structure,shifts,ph,kelvin,deuterated,ensemble"]
    with entries.open() as file:
        for entry in csv.DictReader(file):
            first, own = int(entry["first_number"]), measured[entry["entry"]]
            for stretch in stretches(sorted(own)):
                start = max(stretch[0] - FLANK, first)
                sequence = entry["sequence"][start - first : stretch[-1] + FLANK + 1 - first]
                if "X" in sequence or not -999 <= start <= 9000:
                    continue
                choices = [pieces[letter, after == "P"] for letter, after in itertools.pairwise(sequence + "G")]
                name, split = f"{entry['entry']}_{stretch[0]}", "train" if entry["split"] == "train" else "coil"
                conformers = [conformer(choices, random) for _ in range(CONFORMERS)]
                (out / f"{name}.pdb").write_text(pdb_text(start, sequence, conformers))
                lines = [f"{k},{row['residue']},{row['atom']},{row['shift']}" for k in stretch for row in own[k]]
                (out / f"{name}.csv").write_text("\n".join(["residue_number,residue_name,atom,shift", *lines, ""]))
                conditions = f"{entry['ph']},{entry['kelvin']},{entry['deuterated']}"
                rows.append(f"{name},{split},coil {next(count) // FAMILY},{name}.pdb,{name}.csv,{conditions},1")
    (out / "manifest.csv").write_text("\n".join([*rows, ""]))


if __name__ == "__main__":
    main()
