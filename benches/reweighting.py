"""Times `nmr reweight`, with its search for θ, on 100,000 saved frames of 1,000 shifts."""

import tempfile
from pathlib import Path

import numpy as np
from corpus import NMR, table
from speed import lattice, run

FRAMES, SHIFTS, MOTIONS = 100_000, 1_000, 30


def main() -> None:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        structure, mean, frames, measured = (Path(name) / own for own in ("a.pdb", "a.csv", "a.npy", "list.csv"))
        structure.write_text(lattice(3))
        rows = table("shift", structure, "--model", "fast", "--atoms", "H,N,CA,CB,C").head(SHIFTS)
        shift, sigma = rows["shift"].to_numpy(), rows["sigma"].to_numpy()
        # A few collective motions move all shifts, and the sample lies off the run's mean along each.
        motions = random.normal(0, sigma / MOTIONS**0.5, (MOTIONS, SHIFTS))
        values = np.lib.format.open_memmap(frames, "w+", np.float32, (FRAMES, SHIFTS))
        for part in np.array_split(values, 100):
            part[:] = random.normal(shift + random.normal(size=(len(part), MOTIONS)) @ motions, sigma / 2)
        rows.assign(shift=values.mean(axis=0, dtype=float), frames=FRAMES).to_csv(mean, index=False)
        rows.assign(shift=random.normal(shift + 0.4 * motions.sum(axis=0), sigma / 2)).to_csv(measured, index=False)
        del values, part
        done = run(NMR, "reweight", mean, "--per-frame", frames, "--shifts", measured, "-o", f"{name}/w.csv", "--json")
    print(
        f"{done.seconds:.1f} s, {done.megabytes:.0f} MB, θ {done['theta']:.3g}, {done['effective_share']:.0%} effective"
    )


if __name__ == "__main__":
    main()
