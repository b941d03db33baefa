"""The commands of the how-to pages, through the wheel, and the manual's links."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import gemmi
import mdtraj
import numpy as np
import pytest
from conftest import ROOT, UBIQUITIN

EXPECTED = {
    "hsqc": r"flag low_plddt .*A:73–76",
    "bmrb": r"CA +7\d +0\.[3-7]",
    "simulations": r"(?s)2 +0\.[78]\d+ +0\.0\d+ +(amber|charmm).*effective share of the 3 frames",
    "refine": r"changes the energy by -[1-9]",
    "csa": r"mean +1[67]\d\.\d +(1[5-9]|2[01])\.\d",
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The files that the pages' readers have. The model and the simulations are made from the crystal structure."""
    folder, structure = tmp_path_factory.mktemp("desk"), gemmi.read_structure(str(UBIQUITIN))
    shutil.copy(UBIQUITIN, folder)
    shutil.copy(ROOT / "testdata/ubiquitin_shifts.csv", folder / "shifts.csv")
    shutil.copy(next(Path(shutil.which("nef")).resolve().parent.parent.rglob("bmr5387_3.str*")), folder / "bmr5387.str")
    structure.remove_waters()
    for own in structure[0].all():
        own.atom.b_iso = 90 if own.residue.seqid.num < 73 else 50
    model = structure.make_mmcif_document(gemmi.MmcifOutputGroups(False, atoms=True, block_name=True))
    model[0].set_pair("_software.name", "AlphaFold")
    model.write_file(str(folder / "model.cif"))
    for seed, name in enumerate(["amber", "charmm"]):
        frames = mdtraj.load(UBIQUITIN)[[0] * 4]
        frames[0].save(folder / f"{name}.gro")
        frames.xyz += np.random.default_rng(seed).normal(0, 0.003, frames.xyz.shape)
        frames.save(folder / f"{name}.xtc")
    return folder


@pytest.mark.parametrize("page", sorted((ROOT / "docs/how-to").iterdir()), ids=lambda page: page.stem)
def test_a_pages_commands_do_what_it_says(page, desk):
    environment, told = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}, ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL):
        command = [sys.executable, "-c", code] if language == "python" else ["sh", "-ec", code]
        done = subprocess.run(command, cwd=desk, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        told += done.stdout + done.stderr
    assert re.search(EXPECTED[page.stem], told), told


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page}: {file}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings], (page, anchor)
