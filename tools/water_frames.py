"""Simulates the compact proteins of a shift corpus in water with GROMACS, each with one of four force fields.

    python tools/water_frames.py MANIFEST OUT [--split train] [--count 100] [--teacher MODEL]

OUT gets a structure of eight frames for one entry of each family, and a manifest that gives them the entry's list. With
a teacher, a second row gives them what it predicts for the structure that they started from, which has every atom and
no referencing error. A second run does what is missing. It needs `gmx` on the path, and was written for GROMACS 2026.
"""

import argparse
import csv
import gzip
import io
import itertools
import os
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import gemmi
import nmr_predict
from nmr_predict._files import replace

# Each force field, with the bonds that its users constrain.
FORCE_FIELDS = [
    ("amber14sb", "h-bonds"),
    ("charmm27", "h-bonds"),
    ("amber99sb-ildn", "h-bonds"),
    ("oplsaa", "all-bonds"),
    ("amber99sb-ildn", "all-bonds"),
]
FRAMES = 8
# In picoseconds. Hydrogens are made heavy enough for it.
STEP = 0.004
# In picoseconds: the time between frames, and that to the first.
SPACING, SETTLING = 2.0, 10.0
# The weight of a row in training is 1 / MISFIT².
MISFIT = "0.3"
# The columns of a manifest that describe the sample.
SAMPLE = ["ph", "temperature", "kelvin", "deuteration", "deuterated"]
# In ångströms.
LONGEST_PEPTIDE_BOND = 2.0
FORCES = {"coulombtype": "reaction-field", "rcoulomb": 0.9, "rvdw": 0.9}
MINIMISATION = FORCES | {"integrator": "steep", "nsteps": 80}
DYNAMICS = FORCES | {
    "dt": STEP,
    "mass-repartition-factor": 3,
    "dispcorr": "enerpres",
    "verlet-buffer-tolerance": 0.02,
    "tcoupl": "v-rescale",
    "tc-grps": "system",
    "tau-t": 0.1,
    "ref-t": 300,
    "pcoupl": "c-rescale",
    "tau-p": 1,
    "ref-p": 1,
    "compressibility": 4.5e-5,
    "gen-vel": "yes",
    "compressed-x-grps": "protein",
}


class Unsuitable(Exception):
    """The protein cannot be simulated as it is."""


def gmx(folder: Path, command: str, answer: str = "") -> None:
    done = subprocess.run(["gmx", "-quiet", *command.split()], cwd=folder, input=answer, capture_output=True, text=True)
    if done.returncode:
        cause = " ".join(done.stderr.partition("Fatal error:")[2].partition("For more")[0].split())
        raise Unsuitable(f"{command.split()[0]} failed. {cause[:200]}")


def run(folder: Path, start: str, name: str, settings: dict[str, object]) -> None:
    (folder / f"{name}.mdp").write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
    gmx(folder, f"grompp -f {name} -c {start} -o {name} -maxwarn 1")
    gmx(folder, f"mdrun -nt 1 -deffnm {name}")


def bare_chain(path: Path) -> gemmi.Structure:
    """The heavy atoms of the first model, which must be one unbroken chain of standard residues."""
    structure = gemmi.read_structure(str(path))
    del structure[1:]
    structure.remove_alternative_conformations()
    structure.remove_hydrogens()
    chain = structure[0][0]
    if len(structure[0]) > 1 or not all(own.find_atom("N", "*") and own.find_atom("C", "*") for own in chain):
        raise Unsuitable("it is not one bare chain")
    if any(own["C"][0].pos.dist(after["N"][0].pos) > LONGEST_PEPTIDE_BOND for own, after in itertools.pairwise(chain)):
        raise Unsuitable("its chain has a gap")
    return structure


def simulate(structure: Path, seed: int, most_atoms: int) -> bytes:
    """The frames as a PDB file."""
    force_field, constraints = FORCE_FIELDS[seed % len(FORCE_FIELDS)]
    spacing, steps = round(SPACING / STEP), round((SETTLING + (FRAMES - 1) * SPACING) / STEP)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bare_chain(structure).write_minimal_pdb(str(folder / "start.pdb"))
        gmx(folder, f"pdb2gmx -f start.pdb -ff {force_field} -water tip3p -o protein")
        gmx(folder, "editconf -f protein -bt dodecahedron -d 0.55 -o box")
        gmx(folder, "solvate -cp box -cs -p topol -o wet")
        if (atoms := int((folder / "wet.gro").read_text().splitlines()[1])) > most_atoms:
            raise Unsuitable(f"its box has {atoms} atoms")
        run(folder, "wet", "minimum", MINIMISATION)
        own = {"nsteps": steps, "nstxout-compressed": spacing, "constraints": constraints}
        run(folder, "minimum", "run", DYNAMICS | own | {"gen-seed": seed, "ld-seed": seed})
        gmx(folder, f"trjconv -f run.xtc -s run -pbc whole -b {SETTLING - STEP} -o frames.pdb", "Protein-H")
        return (folder / "frames.pdb").read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--split", default="train")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--teacher", help="a shift model")
    parser.add_argument("--most-atoms", type=int, default=14_000, help="in a box, with the water")
    given = parser.parse_args()
    with given.manifest.open(newline="", encoding="utf-8-sig") as file:
        entries = [entry for entry in csv.DictReader(file) if entry["split"] == given.split]
    sample = [column for column in SAMPLE if column in entries[0]]
    given.out.mkdir(parents=True, exist_ok=True)
    families, rows = set[str](), list[dict[str, str]]()
    for entry in entries:
        name, family = entry["entry"], entry.get("family") or entry["entry"]
        if len(families) == given.count or family in families:
            continue
        start, frames = given.manifest.parent / entry["structure"], given.out / f"{name}.pdb.gz"
        try:
            if not frames.exists():
                text = simulate(start, zlib.crc32(name.encode()) // 2, given.most_atoms)
                replace(frames, gzip.compress(text))
        except Unsuitable as reason:
            print(f"{name} is left out: {reason}", file=sys.stderr)
            continue
        families.add(family)
        # A row with no family is drawn in every epoch.
        row = {"split": given.split, "structure": frames.name, "ensemble": "1", "misfit": MISFIT}
        shifts = os.path.relpath(given.manifest.parent / entry["shifts"], given.out)
        rows.append(row | {"entry": f"{name}_water", "shifts": shifts} | {k: entry[k] for k in sample})
        if given.teacher:
            nmr_predict.write(
                nmr_predict.shifts(start, model=given.teacher, frames=slice(1)), given.out / f"{name}.csv"
            )
            rows.append(row | {"entry": f"{name}_taught", "shifts": f"{name}.csv"})
    table = io.StringIO()
    writer = csv.DictWriter(table, ["entry", "split", "structure", "shifts", "ensemble", "misfit", *sample])
    writer.writeheader()
    writer.writerows(rows)
    replace(given.out / "manifest.csv", table.getvalue().encode())


if __name__ == "__main__":
    main()
