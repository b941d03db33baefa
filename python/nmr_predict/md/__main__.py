"""Simulates a manifest's proteins briefly, and writes a manifest of the frames. A second run does what is missing."""

import argparse
import csv
import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from .._extras import needs
from .._files import replace

with needs("md"):
    from . import molecule, simulation

Entry = dict[str, str]


def read_manifest(path: Path) -> list[Entry]:
    """Its entries, smallest first where it has the column `residues`. Raises `ValueError`."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        entries = list(csv.DictReader(file, restval=""))
    if not entries or not entries[0].keys() >= {"entry", "split", "structure", "shifts"}:
        raise ValueError("it needs rows under the columns entry, split, structure and shifts")
    return sorted(entries, key=lambda entry: int(entry.get("residues") or 0))


def simulated(
    entries: list[Entry], count: int, protocol: simulation.Protocol, data: Path, out: Path
) -> Iterator[Entry]:
    """The first `count` entries that can be simulated, with paths that start from `out`."""
    for entry in entries:
        if count == 0:
            return
        name, structure = entry["entry"], data / entry["structure"]
        # The name holds all that the frames depend on, so none is reused for another structure or protocol.
        seed = zlib.crc32(structure.read_bytes() + json.dumps(asdict(protocol)).encode())
        destination = out / f"{quote(name, safe='')}.{seed:08x}.pdb.gz"
        try:
            if not destination.exists():
                protein = molecule.build(molecule.prepared_atoms(structure))
                frames = simulation.frames(protein, seed // 2 + 1, protocol)
                replace(destination, gzip.compress(simulation.pdb_text(protein, frames).encode(), mtime=0))
                print(f"{name}: simulated, and {count - 1} more to go in its split", file=sys.stderr)
        except molecule.Unsuitable as reason:
            print(f"{name} is left out: {reason}", file=sys.stderr)
            continue
        count -= 1
        paths = {"structure": destination.name, "shifts": os.path.relpath(data / entry["shifts"], out)}
        yield entry | paths | {"ensemble": "1"}
    if count:
        print(f"a split has {count} fewer usable entries than were asked for", file=sys.stderr)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m nmr_predict.md", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("manifest", type=Path, help="as for `nmr train shift`")
    parser.add_argument("out", type=Path, help="the folder for the frames and their manifest.csv")
    parser.add_argument("--train", type=int, default=200, help="training proteins")
    parser.add_argument("--train-frames", type=int, default=1, help="the frames of each, whose mean training fits")
    parser.add_argument("--validation", type=int, default=15, help="validation proteins")
    parser.add_argument("--frames", type=int, default=100, help="the frames of each validation protein")
    parser.add_argument("--heating", type=float, default=0.0, help="picoseconds at 450 K, before settling")
    parser.add_argument("--settling", type=float, default=2.0, help="picoseconds before the first frame")
    parser.add_argument("--spacing", type=float, default=0.08, help="picoseconds between frames")
    parser.add_argument("--water", action="store_true", help="simulate in explicit water, which is slower")
    given = parser.parse_args()
    if min(given.train, given.validation) < 0 or min(given.frames, given.train_frames) < 1:
        parser.error("the numbers of proteins cannot be negative, and those of frames must be 1 or more")
    if not (given.settling >= simulation.STEP and given.spacing >= simulation.STEP):
        parser.error(f"--settling and --spacing must be at least one step, {simulation.STEP} ps")
    if not given.heating >= 0:
        parser.error("--heating cannot be negative")
    if (given.out / "manifest.csv").resolve() == given.manifest.resolve():
        parser.error("the manifest would be overwritten: choose another folder for the frames")
    return given


def main() -> None:
    given, done = arguments(), list[Entry]()
    try:
        entries = read_manifest(given.manifest)
        given.out.mkdir(parents=True, exist_ok=True)
        for split, count, frames in [
            ("train", given.train, given.train_frames),
            ("validation", given.validation, given.frames),
        ]:
            of_split = [entry for entry in entries if entry["split"].lower() == split]
            protocol = simulation.Protocol(given.heating, given.settling, given.spacing, frames, given.water)
            done += simulated(of_split, count, protocol, given.manifest.parent.resolve(), given.out.resolve())
    except (OSError, ValueError) as error:
        sys.exit(f"{given.manifest}: {error}")
    text = io.StringIO()
    writer = csv.DictWriter(text, entries[0] | {"ensemble": ""})
    writer.writeheader()
    writer.writerows(done)
    replace(given.out / "manifest.csv", text.getvalue().encode())


if __name__ == "__main__":
    main()
