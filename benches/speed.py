"""Times `nmr` beside its peers, and prints Markdown. `cargo xtask bench` installs them and runs this."""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ATOMS = [line for line in (HERE.parent / "testdata/1ubi.pdb").read_text().splitlines() if line.startswith("ATOM")]
RESIDUES, SPACING = 76, 45.0
FRAMES = 100
# CAUSTIC predicts each frame afresh, so a few give its rate.
CAUSTIC_FRAMES = 3
# What the command sets for itself.
ONE_POOL = ("env", "RAYON_NUM_THREADS=1", "CANDLE_NUM_THREADS=1")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    megabytes: float
    output: str

    def __getitem__(self, key: str) -> float:
        return float(json.loads(self.output)[key])


def run(*command: str | Path, repeats: int = 1, one_core: bool = True) -> Run:
    """The fastest of some runs of a whole process, by the wall clock."""
    cores, runs = os.sched_getaffinity(0), []
    os.sched_setaffinity(0, {max(cores)} if one_core else cores)
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=output, stderr=errors, env=os.environ | ONE_THREAD)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            output.seek(0)
            errors.seek(0)
            if status:
                sys.exit(f"{command} failed:\n{errors.read()}")
            runs.append(Run(seconds, usage.ru_maxrss / 1024, output.read()))
    os.sched_setaffinity(0, cores)
    return min(runs)


def lattice(copies: int, noise: float = 0.0) -> str:
    """Copies of ubiquitin that do not overlap, numbered as one chain, since CAUSTIC predicts only one."""
    lines = []
    for copy, place in enumerate(itertools.islice(itertools.product(range(4), repeat=3), copies)):
        for line in ATOMS:
            xyz = (float(line[30 + 8 * k :][:8]) + SPACING * place[k] + random.gauss(0, noise) for k in range(3))
            number = int(line[22:26]) + RESIDUES * copy
            lines.append(f"{line[:22]}{number:4}{line[26:30]}{''.join(f'{v:8.3f}' for v in xyz)}{line[54:]}\n")
    return "".join(lines)


def write_inputs(folder: Path) -> dict[str, Path]:
    random.seed(0)
    texts = {f"{RESIDUES * copies:,} residues": lattice(copies) for copies in (1, 4, 40)}
    texts[f"{FRAMES} frames"] = "".join(f"MODEL {k + 1:8}\n{lattice(1, 0.02)}ENDMDL\n" for k in range(FRAMES))
    paths = {name: folder / f"{index}.pdb" for index, name in enumerate(texts)}
    for name, text in texts.items():
        paths[name].write_text(text)
    (folder / "peptide.pdb").write_text("".join(f"{line}\n" for line in ATOMS if int(line[22:26]) <= 17))
    return paths


def table(header: list[str], rows: list[list[str]]) -> None:
    print("\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), end="\n\n", flush=True)


def peer(*arguments: str | Path) -> Run:
    return run(sys.executable, HERE / "peers.py", *arguments)


def encoder(nmr: Path, xtask: Path, peptide: Path) -> None:
    atoms = peptide.with_suffix(".csv")
    run(nmr, "shielding", peptide, "-o", atoms)
    # Ours is over in a moment, so it runs on both sides of e3nn, in case the machine is busy during one.
    runs = [run(*ONE_POOL, xtask, "time-encoder", peptide) for _ in range(4)]
    theirs = peer("e3nn", atoms)
    runs += [run(*ONE_POOL, xtask, "time-encoder", peptide) for _ in range(4)]
    ours = min(runs, key=lambda timing: timing["both"])
    rows = []
    for name, key in (("forward", "forward"), ("with the backward pass", "both")):
        times = [f"{1e3 * side[key] / ours['atoms']:.3g}" for side in (theirs, ours)]
        rows.append([name, *times, f"{theirs[key] / ours[key]:.0f}×"])
    rows.append(["peak MB", f"{theirs.megabytes:,.0f}", f"{ours.megabytes:,.0f}", ""])
    table(["published encoder, ms an atom", "e3nn", "nmr", "ratio"], rows)


def models(nmr: Path, inputs: dict[str, Path], skipped: list[str]) -> None:
    commands = [["shift"], ["shift", "--atoms", "backbone"], ["shift", "--model", "fast"], ["shielding"]]
    rows = []
    for name, path in inputs.items():
        frames = CAUSTIC_FRAMES if "frames" in name else 1
        theirs = None if name in skipped else peer("caustic", path, str(frames))
        seconds = theirs["seconds"] * (FRAMES / frames if frames > 1 else 1) if theirs else None
        cells = [f"{seconds:.3g} s, {theirs.megabytes:,.0f} MB" if theirs else "not run"]
        for command in commands:
            repeats = 5 if "fast" in command or path.stat().st_size < 500_000 else 1
            ours = run(nmr, *command, path, "--threads", "1", repeats=repeats)
            ratio = f", {seconds / ours.seconds:,.0f}×" if seconds and command[0] == "shift" else ""
            cells.append(f"{ours.seconds:.3g} s, {ours.megabytes:,.0f} MB{ratio}")
        rows.append([name, *cells])
    table(["input", "CAUSTIC", *(f"`{' '.join(command)}`" for command in commands)], rows)


def start_up(nmr: Path, ubiquitin: Path) -> None:
    theirs = run(Path(sys.executable).with_name("caustic"), ubiquitin, "-f", "csv", repeats=2).seconds
    ours = run(nmr, "shift", ubiquitin, "--threads", "1", repeats=5).seconds
    row = ["ubiquitin", f"{theirs:.3g} s", f"{ours:.3g} s", f"{theirs / ours:.0f}×"]
    table(["from process start", "`caustic`", "`nmr shift`", "ratio"], [row])


def threads(nmr: Path, large: Path, trajectory: Path) -> None:
    jobs: dict[str, list[str | Path]] = {
        "one large protein": [large],
        "32 frames": [trajectory, "--frames", ":32"],
        "1,000 frames, fast model": [trajectory, "--model", "fast", "--trajectory", *[trajectory] * 10],
    }
    rows = []
    for name, job in jobs.items():
        one, two = (run(nmr, "shift", "--threads", count, *job, repeats=2, one_core=False).seconds for count in "12")
        rows.append([name, f"{one:.3g} s", f"{two:.3g} s", f"{one / two:.2f}×"])
    table(["default model, unless stated", "one thread", "two threads", "ratio"], rows)


def stages(xtask: Path, inputs: list[tuple[str, Path]]) -> None:
    cases = [(name, path, model) for name, path in inputs for model in ("default", "fast")]
    timings = [json.loads(run(*ONE_POOL, xtask, "time-stages", path, model).output) for _, path, model in cases]
    rows = [[stages[0][0], *(f"{1e3 * seconds:.3g}" for _, seconds in stages)] for stages in zip(*timings, strict=True)]
    table(["stage, ms", *(f"{name}, {model}" for name, _, model in cases)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nmr", type=Path)
    parser.add_argument("xtask", type=Path)
    parser.add_argument("--all", action="store_true", help="run CAUSTIC on the largest protein too, which is slow")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        inputs = write_inputs(Path(folder))
        small, medium, large, trajectory = inputs.items()
        print(f"This core multiplies f32 matrices at {peer('gemm')['gflops']:.0f} GFLOP/s.\n")
        encoder(arguments.nmr, arguments.xtask, Path(folder, "peptide.pdb"))
        models(arguments.nmr, inputs, [] if arguments.all else [large[0]])
        start_up(arguments.nmr, small[1])
        threads(arguments.nmr, large[1], trajectory[1])
        stages(arguments.xtask, [small, medium, large])


if __name__ == "__main__":
    main()
