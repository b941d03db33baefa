"""Labels proteins with DFT shielding tensors. A second run does only the fragments that are missing."""

import argparse
import shutil
import sys
import zlib
from pathlib import Path

import numpy as np

from .._extras import needs
from .._files import replace

with needs("dft"):
    from . import fragments, giao, hydration, label_file, variety
    from .free_atom import Array
    from .ground_state import Unreliable
    from .protein import Protein
    from .recipe import Recipe


def tensors_of(protein: Protein, basis: str, name: str, finished: Path) -> Array:
    """Each atom's tensor, or NaN. Fragments are kept in the folder `finished` as they are done."""
    tensors = np.full((len(protein.atoms), 3, 3), np.nan)
    recipe, cores = Recipe(protein, basis), fragments.cores(protein)
    finished.mkdir(exist_ok=True)
    for number, core in enumerate(cores, 1):
        kept = finished / f"{core[0]}-{core[-1]}"
        try:
            if not kept.exists():
                replace(kept, recipe.tensors(core).astype(float).tobytes())
            tensors[core] = np.fromfile(kept).reshape(-1, 3, 3)
            print(f"{name}: fragment {number} of {len(cores)}, {len(core)} atoms", file=sys.stderr)
        except Unreliable as reason:
            print(f"{name}: fragment {number} of {len(cores)} gets no labels: {reason}", file=sys.stderr)
    return tensors


def label(original: Protein, destination: Path, given: argparse.Namespace) -> None:
    name, basis = destination.stem, given.basis
    random = np.random.default_rng(zlib.crc32(name.encode()))
    protein = original if given.as_given else variety.turn_rotors(original, random)
    original = protein = variety.neutralise(protein, given.neutral, random) if given.neutral else protein
    if not given.as_given:
        protein = variety.shake(protein, given.shake, random)
    # The tensors belong to exactly the positions that the file will hold.
    protein = Protein(protein.atoms, protein.positions.round(3))
    system = hydration.hydrated(protein) if given.waters else protein
    finished = destination.with_name(f".{name}.{basis}.{zlib.crc32(system.positions.tobytes()):08x}")
    tensors = tensors_of(system, basis, name, finished)
    text = label_file.text(None if given.frame else original, protein, tensors, basis, given.waters)
    replace(destination, text.encode())
    shutil.rmtree(finished)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m nmr_predict.dft", description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, help="each protein's atoms, from `nmr shielding -o NAME.csv`")
    parser.add_argument("--out", required=True, type=Path, help="the folder for the labels, NAME.csv for each")
    parser.add_argument("--basis", choices=giao.BASES, default=giao.BASIS, help="the basis set (default: %(default)s)")
    parser.add_argument("--waters", action="store_true", help="add the waters that exposed polar groups bind")
    parser.add_argument("--neutral", type=float, default=0.0, metavar="SHARE", help="protonate this share of the acids")
    parser.add_argument("--frame", action="store_true", help="store every position, as a simulated frame needs")
    moves = parser.add_mutually_exclusive_group()
    moves.add_argument("--as-given", action="store_true", help="do not turn methyl and hydroxyl groups at random")
    moves.add_argument("--shake", type=float, default=0.0, metavar="Å", help="move heavy atoms at random by this much")
    arguments = parser.parse_args()
    if len({table.stem for table in arguments.tables}) < len(arguments.tables):
        parser.error("two tables have the same name")
    if not 0 <= arguments.shake <= 0.05:
        parser.error("--shake must be from 0 to 0.05")
    if not 0 <= arguments.neutral <= 1:
        parser.error("--neutral must be from 0 to 1")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for table in arguments.tables:
        destination = arguments.out / f"{table.stem}.csv"
        if destination.resolve() == table.resolve():
            sys.exit(f"{table} is an input: choose another folder for the labels")
        if destination.exists():
            print(f"{destination} exists, and is kept", file=sys.stderr)
            continue
        try:
            original = Protein.read(table)
        except (OSError, ValueError) as error:
            sys.exit(f"{table}: {error}")
        label(original, destination, arguments)


if __name__ == "__main__":
    main()
