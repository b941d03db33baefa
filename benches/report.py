"""Times the report of a large protein in Chromium: python benches/report.py"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from corpus import run, table
from playwright.sync_api import sync_playwright
from speed import RESIDUES, lattice

COPIES, REPEATS = 14, 9
# Runs an action, and gives the milliseconds until the page has been painted again.
TIMED = """async ([action, k]) => {
  const [find, start] = [(place) => document.querySelector(place), performance.now()];
  const type = (place, value) => Object.assign(find(place), { value }).dispatchEvent(new Event("input"));
  eval(action);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
ACTIONS = {
    "select a residue": "type('#selection input', String(40 + 100 * k))",
    "zoom the HSQC": "find(`#hsqc [aria-label='zoom ${k % 2 ? 'out' : 'in'}']`).click()",
    "zoom the strips": "find(`[data-name=errors] [aria-label='zoom ${k % 2 ? 'out' : 'in'}']`).click()",
    "filter the table": "type('#shifts input[type=search]', k % 2 ? '' : 'CA')",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        structure, measured, report = (Path(name) / own for own in ("a.pdb", "list.csv", "report.html"))
        structure.write_text(lattice(COPIES))
        rows = table("shift", structure)
        rows.assign(shift=np.random.default_rng(0).normal(rows["shift"], rows["sigma"])).to_csv(measured, index=False)
        run("compare", structure, "--shifts", measured, "--report", report)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, start = browser.new_page(viewport={"width": 1100, "height": 1400}), time.perf_counter()
        page.goto(report.as_uri())
        page.evaluate(TIMED, ["", 0])
        print(f"{COPIES * RESIDUES:,} residues, {len(rows):,} shifts: opens in {time.perf_counter() - start:.2f} s")
        for title, action in ACTIONS.items():
            print(f"{title}: {statistics.median(page.evaluate(TIMED, [action, k]) for k in range(REPEATS)):.0f} ms")


if __name__ == "__main__":
    main()
