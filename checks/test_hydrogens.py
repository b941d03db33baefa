"""Rebuilt hydrogens against those that depositors placed and the wwPDB named."""

import csv
import io
import math
import subprocess
from collections import defaultdict
from statistics import median

import gemmi
import pytest

# Methyls, amines and hydroxyls turn freely, so their places say nothing about names.
TURNING = {"HZ", "HG", "HG1", "HH", "H1", "H2", "H3"}


@pytest.mark.parametrize("name", ["2OFG.cif.gz", "2BEG.cif.gz"])
def test_hydrogens_have_the_deposited_names_and_places(release, biopython_samples, name):
    path = biopython_samples / name
    text = subprocess.run([release / "examples/complete", path], capture_output=True, text=True, check=True).stdout
    rows = csv.DictReader(io.StringIO(text))
    built = {(row["chain"], int(row["residue_number"]), row["atom"]): [float(row[k]) for k in "xyz"] for row in rows}
    distances = defaultdict(list)
    for site in gemmi.read_structure(str(path))[0].all():
        atom, residue = site.atom, site.residue
        siblings = sum(other.name[:-1] == atom.name[:-1] for other in residue)
        turns = (atom.name in TURNING and residue.name not in ("LEU", "PHE")) or (siblings == 3 and len(atom.name) > 2)
        position = built.get((site.chain.name, residue.seqid.num, atom.name))
        if atom.is_hydrogen() and position and not turns:
            distances[residue.name, atom.name].append(math.dist(position, atom.pos.tolist()))
    assert len(distances) > 25
    assert {kind: found for kind, found in distances.items() if median(found) > 0.25} == {}
