"""How the time and memory of `nmr shift` grow with atoms and with frames: scaling.py [NMR]

The inputs are copies of ubiquitin on a lattice, and repeats of it as a trajectory. All runs use one thread.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ATOMS = [line for line in (ROOT / "testdata/1ubi.pdb").read_text().splitlines() if line.startswith("ATOM")]
SPACING = 45.0


def lattice(copies: int) -> str:
    """Copies that do not overlap, each in a segment of its own."""
    places = itertools.islice(itertools.product(range(20), range(8), range(8)), copies)
    lines = []
    for number, place in enumerate(places):
        for line in ATOMS:
            xyz = (float(line[30 + 8 * axis : 38 + 8 * axis]) + SPACING * place[axis] for axis in range(3))
            lines.append(f"{line[:21]} {line[22:30]}{''.join(f'{v:8.3f}' for v in xyz)}{line[54:72]}{number:04}\n")
    return "".join(lines)


def measure(nmr: str, *arguments: str | Path) -> tuple[float, float]:
    """CPU seconds, and peak memory in MB."""
    command = [nmr, "shift", "--threads", "1", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    nmr = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "target/release/nmr")
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        structure, trajectory = Path(folder, "structure.pdb"), Path(folder, "trajectory.pdb")
        for copies in (1, 4, 17, 170):
            structure.write_text(lattice(copies))
            results[f"{76 * copies} residues, {len(ATOMS) * copies} heavy atoms"] = measure(nmr, structure)
        structure.write_text(lattice(1))
        for frames in (20, 200):
            trajectory.write_text(f"MODEL\n{lattice(1)}ENDMDL\n" * frames)
            results[f"76 residues, {frames} frames"] = measure(nmr, structure, "--trajectory", trajectory)
    for name, (seconds, memory) in results.items():
        print(f"{name:38}{seconds:7.2f} s{memory:7.0f} MB")
    *_, some_atoms, more_atoms, some_frames, more_frames = (seconds for seconds, _ in results.values())
    print(f"ten times the atoms: {more_atoms / some_atoms:.1f} times as long")
    print(f"ten times the frames: {more_frames / some_frames:.1f} times as long")


if __name__ == "__main__":
    main()
