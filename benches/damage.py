"""Damages a manifest's validation structures, to measure the ranking of structures and the error bars of flags."""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gemmi
import numpy as np
from scipy.spatial.transform import Rotation

BACKBONE = {"N", "CA", "C", "O", "OXT"}
COPIES = 4
# Standard deviations in degrees.
CRANK, CHI1 = 5.0, 10.0
# One residue in this many is damaged.
SPACING = 25

Damage = Callable[[gemmi.Chain, np.random.Generator], None]


def disturb_torsions(chain: gemmi.Chain, random: np.random.Generator, factor: float = 1.0) -> None:
    """Turns each ψ, and the next φ back by the same angle, which keeps the fold. Then turns each χ1."""
    atoms = [(index, atom) for index, residue in enumerate(chain) for atom in residue]
    residues, names = np.array([index for index, _ in atoms]), np.array([atom.name for _, atom in atoms])
    positions = np.array([atom.pos.tolist() for _, atom in atoms])

    def turn(index: int, bond: tuple[str, str], moving: Any, degrees: float) -> None:
        ends = [positions[(residues == index) & (names == name)] for name in bond]
        if all(map(len, ends)):
            axis = (ends[1][0] - ends[0][0]) / np.linalg.norm(ends[1][0] - ends[0][0])
            positions[moving] = Rotation.from_rotvec(axis * degrees, True).apply(positions[moving] - ends[1][0])
            positions[moving] += ends[1][0]

    for index in range(1, len(chain)):
        if chain[index].name != "PRO":
            angle = random.normal(0, factor * CRANK)
            turn(index - 1, ("CA", "C"), (residues >= index) | (residues == index - 1) & (names == "O"), angle)
            turn(index, ("N", "CA"), residues >= index, -angle)
            turn(
                index,
                ("CA", "CB"),
                (residues == index) & ~np.isin(names, list(BACKBONE)),
                random.normal(0, factor * CHI1),
            )
    for (_, atom), position in zip(atoms, positions, strict=True):
        atom.pos = gemmi.Position(*position)


def chosen(chain: gemmi.Chain) -> range:
    return range(SPACING // 2, len(chain) - 3, SPACING)


def cut_side_chain(residue: gemmi.Residue) -> list[gemmi.Atom]:
    outer = [k for k, atom in enumerate(residue) if atom.name not in BACKBONE | {"CB"}]
    atoms = [residue[k].clone() for k in outer]
    for k in reversed(outer):
        del residue[k]
    return atoms


def gap(chain: gemmi.Chain, _: np.random.Generator) -> None:
    for index in reversed(chosen(chain)):
        del chain[index : index + 3]


def rebuilt(chain: gemmi.Chain, _: np.random.Generator) -> None:
    for index in chosen(chain):
        cut_side_chain(chain[index])


def ligand(chain: gemmi.Chain, _: np.random.Generator) -> None:
    """A large side chain stands for a ligand: the sample has it, and the model does not see it."""
    large = [k for k, residue in enumerate(chain) if len(residue) >= 9 and residue.name != "PRO"]
    for number, index in enumerate(large[2::12], 9000):
        group = gemmi.Residue()
        group.name, group.seqid, group.het_flag = "LIG", gemmi.SeqId(str(number)), "H"
        for atom in cut_side_chain(chain[index]):
            group.add_atom(atom)
        chain[index].name = "ALA"
        chain.add_residue(group)


def distorted(chain: gemmi.Chain, random: np.random.Generator) -> None:
    for index in chosen(chain):
        for atom in chain[index]:
            atom.pos += gemmi.Position(*random.normal(0, 0.2, 3))


def clash(chain: gemmi.Chain, random: np.random.Generator) -> None:
    """A side chain in another rotamer."""
    for residue in (chain[index + step] for index in chosen(chain) for step in (0, 2)):
        if residue.name != "PRO" and residue.find_atom("CB", "*"):
            origin, end = (np.array(residue[name][0].pos.tolist()) for name in ("CA", "CB"))
            turn = Rotation.from_rotvec(
                (end - origin) / np.linalg.norm(end - origin) * random.choice([-120, 120]), True
            )
            for atom in (atom for atom in residue if atom.name not in BACKBONE):
                atom.pos = gemmi.Position(*turn.apply(np.array(atom.pos.tolist()) - origin) + origin)


class Bench:
    def __init__(self, given: argparse.Namespace, folder: Path) -> None:
        self.command = [given.nmr, "compare", "--json", "--threads", "1", "--frames", "0:1", "--model", given.model]
        self.manifest, self.folder, self.random = given.manifest, folder, np.random.default_rng(given.seed)

    def entries(self) -> Iterator[tuple[Path, Path]]:
        with self.manifest.open(newline="") as file:
            for row in csv.DictReader(file):
                if row["split"] == "validation":
                    yield self.manifest.parent / row["structure"], self.manifest.parent / row["shifts"]

    def damaged(self, path: Path, damages: list[Damage], name: str) -> tuple[Path, float]:
        """The copy, and the RMSD of its CA from the original's."""
        original, structure = gemmi.read_structure(str(path)), gemmi.read_structure(str(path))
        for damage in damages:
            damage(structure[0][0], self.random)
        structure.write_minimal_pdb(str(self.folder / name))
        alphas = ([r["CA"][0].pos for r in own[0][0] if r.find_atom("CA", "*")] for own in (original, structure))
        first, second = alphas
        return self.folder / name, gemmi.superpose_positions(first, second).rmsd if len(first) == len(second) else 0.0

    def compare(self, structures: list[Path], shifts: Path) -> Any:
        done = subprocess.run([*self.command, "--shifts", shifts, *structures], capture_output=True, text=True)
        if done.returncode:
            print("refused:", done.stderr.strip().splitlines()[-1])
        return None if done.returncode else json.loads(done.stdout)

    def ranking(self) -> None:
        firsts, distances = [], []
        for structure, shifts in self.entries():
            copies = [self.damaged(structure, [disturb_torsions], f"{k}.pdb") for k in range(COPIES)]
            if result := self.compare([path for path, _ in copies] + [structure], shifts):
                firsts.append(result["ranking"][0]["name"] == str(structure))
                distances += [distance for _, distance in copies]
        print(f"first for {sum(firsts)} of {len(firsts)} proteins; median CA RMSD {np.median(distances):.2f} Å")

    def flags(self) -> None:
        print(
            "| flag | shifts | σ, against intact | error, against intact | within 1 σ | within 2 σ |\n"
            + "|---" * 6
            + "|"
        )
        damages: list[Damage] = [gap, rebuilt, ligand, distorted, clash]
        found = defaultdict(list)
        for structure, shifts in self.entries():
            intact = {key(row): row for row in self.compare([structure], shifts)["shifts"]}
            for damage in damages:
                result = self.compare([self.damaged(structure, [damage], "copy.pdb")[0]], shifts)
                for row in result["shifts"] if result else []:
                    if damage.__name__ in row["flags"] and (before := intact.get(key(row))):
                        errors = [abs(own["measured"] - own["predicted"]) for own in (row, before)]
                        found[damage.__name__].append(np.array([row["sigma"], *errors]) / before["sigma"])
        for flag, rows in found.items():
            sigma, error, before = np.transpose(rows)
            ratios = f"{sigma.mean():.2f} | {error.mean() / before.mean():.2f}"
            shares = " | ".join(f"{np.mean(error <= bars * sigma):.0%}" for bars in (1, 2))
            print(f"| `{flag}` | {len(rows)} | {ratios} | {shares} |")


def key(row: dict[str, Any]) -> tuple[Any, ...]:
    return row["residue_number"], row["insertion_code"], row["atom"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["ranking", "flags"])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--nmr", default="nmr")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", default="default")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        getattr(Bench(given, Path(folder)), given.what)()


if __name__ == "__main__":
    main()
