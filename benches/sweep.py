"""Predicts every structure and trajectory in some folders that gemmi or MDAnalysis reads as an all-atom protein.

A trajectory is paired with the topology of its size whose name is most like its own. A file that the command does not
read goes through Python as an MDAnalysis universe. Each file that gives no shifts is listed with the message.
"""

import argparse
import contextlib
import difflib
import os
import subprocess
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import gemmi
import MDAnalysis
import nmr_predict
from MDAnalysis.coordinates.core import reader
from MDAnalysis.lib.util import guess_format

FRAMES = 3
BACKBONE = {"N", "CA", "C"}
GEMMI_FORMATS = {"PDB", "ENT", "CIF", "MMCIF"}


@dataclass(frozen=True)
class Reading:
    """What another program makes of a file."""

    path: Path
    atoms: int
    names_atoms: bool = False
    has_protein: bool = False
    has_frames: bool = True


def by_gemmi(path: Path) -> Reading:
    model = gemmi.read_structure(str(path))[0]
    residues = (own for chain in model for own in chain if gemmi.find_tabulated_residue(own.name).is_amino_acid())
    whole = sum({atom.name for atom in residue} >= BACKBONE for residue in residues)
    return Reading(path, model.count_atom_sites(), True, whole > 0)


def by_mdanalysis(path: Path) -> Reading:
    universe = MDAnalysis.Universe(str(path), to_guess=())
    whole = sum(set(residue.atoms.names) >= BACKBONE for residue in universe.select_atoms("protein").residues)
    return Reading(path, len(universe.atoms), True, whole > 0, hasattr(universe, "trajectory"))


def as_trajectory(path: Path) -> Reading:
    return Reading(path, reader(str(path)).n_atoms)


def read(path: Path) -> Reading | None:
    readings = []
    # These programs raise errors of every kind for a file that is not theirs.
    with contextlib.suppress(Exception):
        attempts = [by_gemmi] * (guess_format(str(path)) in GEMMI_FORMATS) + [by_mdanalysis, as_trajectory]
        for attempt in attempts:
            with contextlib.suppress(Exception):
                readings.append(attempt(path))
    return max(readings, key=lambda reading: reading.has_protein, default=None)


def partner(reading: Reading, candidates: list[Reading]) -> Reading | None:
    def likeness(other: Reading) -> tuple[bool, float]:
        first, second = (own.path.name.split(".")[0] for own in (reading, other))
        return other.path.parent == reading.path.parent, difflib.SequenceMatcher(None, first, second).ratio()

    return max((other for other in candidates if other.atoms == reading.atoms), key=likeness, default=None)


def jobs(readings: list[Reading]) -> list[tuple[Path, ...]]:
    """Each structure alone, and each trajectory and each topology with a partner."""
    topologies = [own for own in readings if own.names_atoms]
    found: list[tuple[Path, ...]] = []
    for own in readings:
        if own.has_protein and own.has_frames:
            found.append((own.path,))
        elif own.has_protein and (frames := partner(own, [other for other in readings if other.has_frames])):
            found.append((own.path, frames.path))
        elif not own.names_atoms and (topology := partner(own, topologies)) and topology.has_protein:
            found.append((topology.path, own.path))
    return list(dict.fromkeys(found))


def predict(nmr: str, files: tuple[Path, ...]) -> tuple[str, str]:
    """The way that gave shifts, or `refused` and the messages."""
    words = [nmr, "shift", str(files[0]), *(f"--trajectory={path}" for path in files[1:])]
    done = subprocess.run([*words, "--model=fast", f"--frames=:{FRAMES}"], capture_output=True, text=True)
    if done.returncode == 0:
        return "command", ""
    message = done.stderr.strip().splitlines()[-1]
    if not any(phrase in message for phrase in ("unknown format", "not read")):
        return "refused", message
    try:
        nmr_predict.shifts(MDAnalysis.Universe(*map(str, files)), model="fast", frames=slice(FRAMES))
    except (OSError, ValueError) as error:
        return "refused", f"{message}; in Python: {error}"
    return "Python", message


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--nmr", default="target/release/nmr", help="the command")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    outcomes = Counter[str]()
    for folder in arguments.folders:
        paths = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
        for files in jobs([reading for reading in map(read, paths) if reading]):
            outcome, message = predict(arguments.nmr, files)
            outcomes[outcome] += 1
            if outcome != "command":
                names = " + ".join(str(path.relative_to(folder)) for path in files)
                print(f"{outcome}: {names}: {message.replace(f'{folder}{os.sep}', '')}", flush=True)
    print(", ".join(f"{outcome}: {count}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main()
