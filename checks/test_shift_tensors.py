"""The shift tensors of `nmr shielding`, against the shift model, SciPy, Tcl and mrsimulator."""

import subprocess

import mdtraj
import nmr_predict
import numpy as np
import pandas as pd
import pytest
from conftest import UBIQUITIN, peptide
from mrsimulator import Simulator
from mrsimulator.utils.cartesian_tensor import from_haeberlen_params
from scipy.spatial.transform import Rotation

pytestmark = pytest.mark.filterwarnings("ignore::nmr_predict.NmrWarning")
DELTAS, SIGMAS = ([f"{name}{k}{k}" for k in "123"] for name in ("delta", "sigma"))
AXES = [f"axis{k}{k}_{axis}" for k in "123" for axis in "xyz"]
# As in SIMPSON, `spinsys` runs its block, and each line of that is a command.
TCL = """
proc spinsys {block} {eval $block}
proc channels {isotope} {}
proc nuclei {isotope} {set ::isotope $isotope}
proc shift {spin iso aniso eta a b c} {
    puts "$::isotope [string trimright $iso p] [string trimright $aniso p] $eta $a $b $c"
}
source out.spinsys
"""


@pytest.fixture(scope="module")
def table():
    return nmr_predict.shielding(UBIQUITIN).set_index(["residue_number", "atom"], drop=False)


def axes(table):
    return table[AXES].to_numpy().reshape(-1, 3, 3)


def matrices(table, columns):
    return np.einsum("nk,nki,nkj->nij", table[columns].to_numpy(), axes(table), axes(table))


def test_the_isotropic_part_is_the_shift_models(table):
    shifts = nmr_predict.shifts(UBIQUITIN, ph=7).set_index(["residue_number", "atom"])
    both = table.join(shifts[["shift", "sigma"]], how="inner")
    both = both[both["atom"].isin(["N", "H", "CA", "HA", "C", "CB"])]
    assert len(both) > 430
    np.testing.assert_allclose(both[["delta_iso", "delta_iso_error"]], both[["shift", "sigma"]], atol=1e-6)
    known = table.dropna(subset="delta_iso")
    np.testing.assert_allclose(known[DELTAS].mean(axis=1), known["delta_iso"], atol=1e-6)
    assert (np.diff(known[DELTAS]) <= 0).all() and (known["delta11_error"] > known["delta_iso_error"]).all()
    assert table.loc[table["atom"].str[0].isin(["O", "S"]), DELTAS].isna().all(axis=None)


def test_a_shift_follows_its_atom_where_the_file_swaps_two_names(tmp_path):
    text = peptide(range(1, 19))
    (tmp_path / "plain.pdb").write_text(text)
    (tmp_path / "swapped.pdb").write_text(
        text.replace("CG1 VAL", "#").replace("CG2 VAL", "CG1 VAL").replace("#", "CG2 VAL")
    )
    plain, swapped = (nmr_predict.shielding(tmp_path / f"{name}.pdb") for name in ("plain", "swapped"))
    first, second = (
        own[(own["residue_number"] == 17) & own["atom"].isin(["CG1", "CG2"])][["x", *DELTAS]].to_numpy()
        for own in (plain, swapped)
    )
    assert abs(first[0, 1:].mean() - first[1, 1:].mean()) > 1
    np.testing.assert_allclose(first, second[::-1], atol=0.01)


def test_amides_have_the_size_and_the_tilt_that_relaxation_measures(table):
    n = table[table["atom"] == "N"].dropna(subset="beta")
    assert len(n) == 72
    assert n["anisotropy"].mean() < -152
    assert 163 < (n["delta11"] - (n["delta22"] + n["delta33"]) / 2).mean() < 180
    for atom, partner, axis, limits in [("N", "H", 0, (15, 22)), ("C", "O", 1, (1, 10))]:
        own = table[table["atom"] == atom].dropna(subset="beta")
        bonds = table.loc[[(k, partner) for k in own["residue_number"]], [*"xyz"]].to_numpy() - own[[*"xyz"]].to_numpy()
        cosines = np.abs((bonds * axes(own)[:, axis]).sum(axis=1)) / np.linalg.norm(bonds, axis=1)
        np.testing.assert_allclose(np.degrees(np.arccos(cosines)), own["beta"], atol=0.01)
        assert limits[0] < own["beta"].mean() < limits[1]


def test_a_wrong_bond_length_moves_the_shielding_and_hardly_the_shift_tensor():
    frames = mdtraj.load(UBIQUITIN)
    before = nmr_predict.shielding(frames, atoms="N").dropna(subset="beta")
    carbon, oxygen = (frames.topology.select(f"protein and name {name}") for name in "CO")
    frames.xyz[0, oxygen] += 0.03 * (frames.xyz[0, oxygen] - frames.xyz[0, carbon])
    after = nmr_predict.shielding(frames, atoms="N").dropna(subset="beta")
    computed, calibrated = (
        (after[first] - after[mean]).mean() - (before[first] - before[mean]).mean()
        for first, mean in [("sigma11", "isotropic"), ("delta11", "delta_iso")]
    )
    assert computed < -2 and abs(calibrated) < 0.2 * abs(computed)


def test_the_euler_angles_turn_the_files_axes_into_the_principal_ones(table):
    turns = Rotation.from_euler("ZYZ", table[["euler_alpha", "euler_beta", "euler_gamma"]].to_numpy(), degrees=True)
    np.testing.assert_allclose(turns.as_matrix().transpose(0, 2, 1), axes(table), atol=1e-6)


def test_mrsimulator_reads_the_sites_as_the_table(run, table, tmp_path):
    run(tmp_path, "shielding", UBIQUITIN, "-o", "out.mrsys")
    simulator, known = Simulator(), table.dropna(subset="delta_iso")
    simulator.load_spin_systems(str(tmp_path / "out.mrsys"))
    sites = [system.sites[0] for system in simulator.spin_systems]
    assert [site.isotope.symbol[-1] for site in sites] == [atom[0] for atom in known["atom"]]
    read = []
    for site in sites:
        own = site.shielding_symmetric
        read.append(
            -from_haeberlen_params([own.alpha, own.beta, own.gamma], own.zeta, own.eta, -site.isotropic_chemical_shift)
        )
    np.testing.assert_allclose(read, matrices(known, DELTAS), atol=0.03)


def test_tcl_reads_the_simpson_blocks_as_the_table(run, table, tmp_path):
    run(tmp_path, "shielding", UBIQUITIN, "-o", "out.spinsys")
    lines = subprocess.check_output(["tclsh"], input=TCL, cwd=tmp_path, text=True).splitlines()
    known = table.dropna(subset="delta_iso")
    assert [line.split()[0][-1] for line in lines] == [atom[0] for atom in known["atom"]]
    iso, aniso, eta, *angles = np.array([line.split()[1:] for line in lines], float).T
    values = iso + aniso * np.array([-(1 + eta) / 2, -(1 - eta) / 2, np.ones_like(eta)])
    # The angles turn the principal axes into the crystal's, so the rows of the matrix are the principal axes.
    turns = Rotation.from_euler("ZYZ", np.transpose(angles), degrees=True).as_matrix()
    np.testing.assert_allclose(np.einsum("kn,nki,nkj->nij", values, turns, turns), matrices(known, DELTAS), atol=0.06)


def test_motion_narrows_the_mean_tensor_but_not_the_mean_principal_values(table):
    frames = mdtraj.load(UBIQUITIN)
    frames = frames.atom_slice(frames.topology.select("protein"))[[0, 0]]
    frames.unitcell_vectors = None
    # The tail turns by 60° about the bond from CA to C of Leu 73.
    start, end = (frames.xyz[0, frames.topology.select(f"resSeq 73 and name {name}")[0]] for name in ("CA", "C"))
    tail = frames.topology.select("resSeq > 73 or (resSeq 73 and name O)")
    turn = Rotation.from_rotvec((end - start) / np.linalg.norm(end - start) * np.pi / 3)
    frames.xyz[1, tail] = turn.apply(frames.xyz[1, tail] - end) + end
    mean, _, values = nmr_predict.shielding(frames, atoms="N", per_frame=True)
    np.testing.assert_allclose(
        mean[[f"mean_{own}" for own in SIGMAS]], np.linalg.eigvalsh(values).mean(axis=0), atol=1e-3
    )
    traceless = values - np.trace(values, axis1=2, axis2=3)[..., None, None] * np.eye(3) / 3
    order = (traceless.mean(axis=0) ** 2).sum(axis=(1, 2)) / (traceless**2).sum(axis=(2, 3)).mean(axis=0)
    np.testing.assert_allclose(mean["order_parameter"], order, atol=1e-4)
    core, moved = (mean.set_index("residue_number").loc[number] for number in (30, 75))
    assert core["order_parameter"] > 0.999 and moved["order_parameter"] < 0.9
    assert moved["mean_delta11"] > moved["delta11"] + 5
    np.testing.assert_allclose(table["order_parameter"], 1, atol=1e-9)


def test_python_writes_what_the_command_does(run, table, tmp_path):
    run(tmp_path, "shielding", UBIQUITIN, "-o", "command.csv")
    nmr_predict.write(table.reset_index(drop=True), tmp_path / "python.csv")
    pd.testing.assert_frame_equal(*(pd.read_csv(tmp_path / f"{name}.csv") for name in ("command", "python")), atol=2e-3)


def test_a_neutral_acid_is_flagged_and_its_beta_carbon_is_more_shielded():
    neutral, charged = (nmr_predict.shielding(UBIQUITIN, ph=ph, residues="39", atoms="CB").iloc[0] for ph in (1, 7))
    assert (neutral["flags"], charged["flags"]) == ("untrained_state", "")
    assert 2 < neutral["isotropic"] - charged["isotropic"] < 9
