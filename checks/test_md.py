"""The tool that simulates frames, on two short pieces of ubiquitin."""

import csv
import json
import subprocess
import sys

import gemmi
import mdtraj
import numpy as np
from conftest import peptide
from scipy.spatial.distance import pdist


def test_frames_are_thermal_resumable_and_ready_to_score(nmr, root, tmp_path):
    lines = [line for line in (root / "testdata/1ubi.pdb").read_text().splitlines(True) if line.startswith("ATOM")]
    pieces = {"gapped": [2, 3, 4, 8, 9], "helix": range(23, 35), "hairpin": range(1, 18)}
    for name, numbers in pieces.items():
        (tmp_path / f"{name}.pdb").write_text("".join(line for line in lines if int(line[22:26]) in numbers))
    shifts = root / "testdata/ubiquitin_shifts.csv"
    rows = zip(pieces, ["train", "train", "validation"], strict=True)
    text = "".join(f"{name},{split},{name}.pdb,{shifts}\n" for name, split in rows)
    (tmp_path / "manifest.csv").write_text("entry,split,structure,shifts\n" + text)
    out = tmp_path / "frames"
    options = ["--train", "1", "--validation", "1", "--frames", "3", "--settling", "1"]
    command = [sys.executable, "-m", "nmr_predict.md", tmp_path / "manifest.csv", out, *options]

    told = subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stderr
    assert "gapped is left out: its chain has a gap before residue 8" in told
    helix, hairpin = csv.DictReader((out / "manifest.csv").open())
    structure = gemmi.read_structure(str(out / hairpin["structure"]))
    assert len(structure) == 3
    assert structure[0].count_atom_sites() == gemmi.read_structure(str(tmp_path / "hairpin.pdb"))[0].count_atom_sites()
    bonds = [residue["CA"][0].pos.dist(residue["C"][0].pos) for model in structure for residue in model[0]]
    # Equipartition gives 0.031 Å for this bond at 300 K.
    assert 0.02 < np.std(bonds) < 0.045

    (out / helix["structure"]).unlink()
    told = subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stderr
    assert "helix: simulated" in told and "hairpin" not in told
    scores = subprocess.run(
        [nmr, "evaluate", "--data", out / "manifest.csv", "--json"], check=True, capture_output=True
    )
    assert json.loads(scores.stdout)["CA"]["mae"] < 1.5


def test_a_frame_in_water_holds_the_protein_alone(root, tmp_path):
    (tmp_path / "p.pdb").write_text(peptide(range(23, 27)))
    shifts = root / "testdata/ubiquitin_shifts.csv"
    (tmp_path / "manifest.csv").write_text(f"entry,split,structure,shifts\np,train,p.pdb,{shifts}\n")
    options = ["--train", "1", "--validation", "0", "--settling", "0.2", "--water"]
    subprocess.run([sys.executable, "-m", "nmr_predict.md", "manifest.csv", "out", *options], cwd=tmp_path, check=True)
    start, frame = (
        np.array([own.atom.pos.tolist() for own in gemmi.read_structure(str(path))[0].all()])
        for path in (tmp_path / "p.pdb", *(tmp_path / "out").glob("*.pdb.gz"))
    )
    assert 0.05 < np.abs(pdist(start) - pdist(frame)).mean() < 0.7


def test_heating_lets_a_structure_drift_and_leaves_its_bonds_at_room_temperature(root, tmp_path):
    (tmp_path / "p.pdb").write_text(peptide(range(1, 18)))
    shifts = root / "testdata/ubiquitin_shifts.csv"
    (tmp_path / "manifest.csv").write_text(f"entry,split,structure,shifts\np,train,p.pdb,{shifts}\n")
    start, drifts = mdtraj.load(tmp_path / "p.pdb"), []
    for heating in ("0", "5"):
        options = [
            "--train",
            "1",
            "--validation",
            "0",
            "--train-frames",
            "8",
            "--settling",
            "0.5",
            "--heating",
            heating,
        ]
        command = [sys.executable, "-m", "nmr_predict.md", "manifest.csv", heating, *options]
        subprocess.run(command, cwd=tmp_path, check=True)
        frames = mdtraj.load(*(tmp_path / heating).glob("*.pdb.gz"))
        drifts.append(mdtraj.rmsd(frames, start).mean())
    bonds = [[own.atom("CA").index, own.atom("C").index] for own in frames.topology.residues]
    assert drifts[1] > 1.5 * drifts[0]
    assert 10 * mdtraj.compute_distances(frames, bonds, periodic=False).std(axis=0).mean() < 0.034
