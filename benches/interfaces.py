"""Times each way of using `nmr` on one core, beside another build of it, and prints Markdown.

    python benches/interfaces.py MANIFEST [OTHER_NMR]

The proteins are the largest and the smallest test structure and the 1,000 smallest training ones, of those with no
ligand, and MDAnalysis's adenylate kinase. No large package is imported, as a child's peak memory starts from ours.
"""

import csv
import os
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from speed import Run, run, table

FILES, REPEATS = 1000, 3
IMPORTS = "import time, MDAnalysis, nmr_predict; nmr_predict.compare"
# It writes the DCD file as XTC, and prints the sample's files among MDTraj's remarks.
KINASE = """
import sys, mdtraj
from MDAnalysisTests.datafiles import DCD, GRO, PSF, XTC
mdtraj.load(DCD, top=PSF).save(sys.argv[1])
print(PSF, DCD, GRO, XTC, sep="\\n")
"""


def by_size(manifest: Path, split: str) -> list[SimpleNamespace]:
    with manifest.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split and not row["ligands"]]
    rows.sort(key=lambda row: int(row["residues"]))
    paths = ("structure", "shifts")
    return [SimpleNamespace(**row | {key: str(manifest.parent / row[key]) for key in paths}) for row in rows]


def timed(programs: list[str], words: list[str | Path], repeats: int) -> list[Run]:
    """The builds take turns, so that a busy spell meets both."""
    runs = [[run(program, *words, "--threads", "1") for program in programs] for _ in range(repeats)]
    return [min(own) for own in zip(*runs, strict=True)]


def main() -> None:
    manifest, programs = Path(sys.argv[1]), [os.environ.get("NMR", "target/release/nmr"), *sys.argv[2:]]
    small, *_, large = by_size(manifest, "test")
    many = [entry.structure for entry in by_size(manifest, "train")[:FILES]]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        xtc = os.path.join(folder, "adk.xtc")
        printed = run(sys.executable, "-c", KINASE, xtc).output.splitlines()
        psf, dcd_file, gro, solvated_xtc = [line for line in printed if os.path.isfile(line)]
        dcd, solvated = [psf, "--trajectory", dcd_file], [gro, "--trajectory", solvated_xtc]
        frames = [psf, "--trajectory", xtc]
        jobs: dict[str, tuple[list[str | Path], str | None]] = {
            f"{small.residues} residues": (["shift", small.structure], f"shifts({small.structure!r}"),
            f"{large.residues} residues": (["shift", large.structure], f"shifts({large.structure!r}"),
            f"{FILES:,} small files": (["shift", *many, "--out-dir", Path(folder, "many")], None),
            "214 residues, 98 frames, XTC": (["shift", *frames], f"shifts({psf!r}, trajectory={xtc!r}"),
            "the same as DCD": (["shift", *dcd], f"shifts(MDAnalysis.Universe({psf!r}, {dcd_file!r})"),
            "the same with `fast`": (
                ["shift", *dcd, "--model", "fast"],
                f"shifts({psf!r}, trajectory={dcd_file!r}, model='fast'",
            ),
            "in water, 47,681 atoms, 10 frames": (
                ["shift", *solvated],
                f"shifts({gro!r}, trajectory={solvated_xtc!r}",
            ),
            f"`compare`, {large.residues} residues": (
                ["compare", large.structure, "--shifts", large.shifts],
                f"compare({large.structure!r}, {large.shifts!r}",
            ),
            "`shielding`, 214 residues, 4 frames": (
                ["shielding", *dcd, "--frames", ":4"],
                f"shielding({psf!r}, trajectory={dcd_file!r}, frames=slice(4)",
            ),
        }
        for name, (words, call) in jobs.items():
            ours, *others = timed(programs, words, REPEATS if call else 1)
            code = f"{IMPORTS}; start = time.time(); nmr_predict.{call}, threads=1); print(time.time() - start)"
            python = f"{float(run(sys.executable, '-c', code).output):.3g} s" if call else ""
            ratios = [
                f"{own.seconds:.3g} s, {own.megabytes:.0f} MB, {own.seconds / ours.seconds:.2f}×" for own in others
            ]
            rows.append([name, f"{ours.seconds:.3g} s, {ours.megabytes:.0f} MB", python, *ratios])
    table(["input", "the command", "Python, after its imports", *programs[1:]], rows)


if __name__ == "__main__":
    main()
