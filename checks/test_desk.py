"""Measured lists, references, selections and assemblies, through the command and Python."""

import json
import pickle

import gemmi
import nmr_predict
import numpy as np
import openpyxl
import pandas as pd
import pynmrstar
import pytest
from conftest import ROOT, UBIQUITIN, peptide, read_table

pytestmark = pytest.mark.filterwarnings("ignore")
SHIFTS = ROOT / "testdata/ubiquitin_shifts.csv"


def assert_same(own, printed, within=5.1e-4):
    pd.testing.assert_frame_equal(own, printed, check_dtype=False, rtol=0, atol=within)


def test_a_workbooks_sheets_are_lists_that_are_named(run, tmp_path):
    book, measured = openpyxl.Workbook(), pd.read_csv(SHIFTS)
    book.active.append(["Notes on the samples"])
    for name, offset in [("free", 0.0), ("bound", 3.0)]:
        sheet = book.create_sheet(name)
        sheet["B2"] = "Ubiquitin"
        for row in [measured.columns, *measured.assign(shift=measured["shift"] + offset).to_numpy()]:
            sheet.append([None, *row])
    book.save(tmp_path / "shifts.xlsx")
    expected, first, second = (
        json.loads(run(tmp_path, "compare", UBIQUITIN, "--json", "--shifts", *words))
        for words in ([SHIFTS], ["shifts.xlsx"], ["shifts.xlsx", "--list", 2])
    )
    assert first["roles"] == expected["roles"]
    assert second["nuclei"]["N"]["offset"] == pytest.approx(first["nuclei"]["N"]["offset"] + 3, abs=1e-3)
    assert "used list 1 (free), and not list 2 (bound)" in run(
        tmp_path, "compare", UBIQUITIN, "--shifts", "shifts.xlsx"
    )


def test_python_compares_as_the_command_does(run, tmp_path):
    printed = json.loads(run(tmp_path, "compare", UBIQUITIN, "--shifts", SHIFTS, "--json", "--residues", "5-60"))
    for shifts in (SHIFTS, pd.read_csv(SHIFTS)):
        assert nmr_predict.compare(UBIQUITIN, shifts, residues=range(5, 61)).json == printed
    of_table = nmr_predict.compare(nmr_predict.shifts(UBIQUITIN, residues="5-60"), SHIFTS)
    assert of_table.json["roles"] == printed["roles"] and list(of_table.roles.index) == [
        "H",
        "HA",
        "N",
        "CA",
        "CB",
        "C",
    ]
    assert of_table.shifts["z"].abs().median() < 1 and "<iframe" in of_table._repr_html_()
    ranked = nmr_predict.compare({"folded": UBIQUITIN, "unfolded": None}, SHIFTS).ranking
    assert list(ranked["name"]) == ["folded", "unfolded"] and ranked["score"].diff()[1] > 3 * ranked["uncertainty"][1]
    with pytest.raises(FileNotFoundError):
        nmr_predict.compare(UBIQUITIN, tmp_path / "missing.str")


def test_a_corrected_list_is_read_by_pynmrstar_and_claims_no_stereo_assignment(run, tmp_path):
    measured = pd.read_csv(SHIFTS)
    moved = measured.assign(shift=measured["shift"] + 2.5 * measured["atom"].str.startswith("C"))
    moved.to_csv(tmp_path / "moved.csv", index=False)
    run(tmp_path, "compare", UBIQUITIN, "--shifts", "moved.csv", "--corrected", "command.str")
    nmr_predict.compare(UBIQUITIN, moved).write_corrected(tmp_path / "python.str")
    assert (tmp_path / "command.str").read_text() == (tmp_path / "python.str").read_text()
    entry = pynmrstar.Entry.from_file(str(tmp_path / "command.str"))
    rows = entry.get_loops_by_category("_Atom_chem_shift")[0].get_tag(
        ["Auth_seq_ID", "Atom_ID", "Val", "Ambiguity_code"]
    )
    values = {(int(number), atom): float(value) for number, atom, value, _ in rows}
    assert max(abs(values[row.residue_number, row.atom] - row.shift) for row in measured.itertuples()) < 0.25
    assert {code for _, atom, _, code in rows if atom == "HA2"} == {"2"} and not entry.validate()


def test_coil_references_and_selections_are_the_commands(run, tmp_path):
    coil = run(
        tmp_path, "coil", "--sequence", "MDVFXKGLH", "--ph", 5, "--temperature", 283, "--atoms", "methyl,aromatic"
    )
    own = nmr_predict.coil("MDVFXKGLH", ph=5, temperature=283, atoms=["methyl", "aromatic"])
    assert_same(own, read_table(coil))
    words = ["--reference", SHIFTS, "--reference-structure", UBIQUITIN, "--residues", "10-20,GLY", "--secondary"]
    printed = read_table(run(tmp_path, "shift", UBIQUITIN, "--atoms", "backbone", *words))
    options = {"reference": SHIFTS, "reference_structure": UBIQUITIN, "residues": "10-20,GLY", "secondary": True}
    assert_same(nmr_predict.shifts(UBIQUITIN, atoms="backbone", **options), printed, 5.1e-3)
    assert list(printed)[-4:] == ["flags", "standard_error", "borrowed", "secondary"]
    assert {*printed["residue_number"]} == {*range(10, 21), 35, 47, 53, 75, 76} and printed["borrowed"].median() > 0.9


def test_python_writes_the_commands_files(run, tmp_path):
    (tmp_path / "gap.pdb").write_text(peptide([*range(1, 15), *range(18, 25)]))
    table = pickle.loads(pickle.dumps(nmr_predict.shifts(tmp_path / "gap.pdb", ph=4)))
    for name in ["a.csv", "a.str", "a.tab", "pred.tab", "a.cs"]:
        nmr_predict.write(table, tmp_path / name)
        run(tmp_path, "shift", "gap.pdb", "--ph", 4, "-o", f"command.{name}")
        assert (tmp_path / name).read_text() == (tmp_path / f"command.{name}").read_text()
    nmr_predict.write(pd.read_csv(tmp_path / "a.csv").query("atom == 'CA'")[::-1], tmp_path / "few.nef")
    assert len(pynmrstar.Entry.from_file(str(tmp_path / "few.nef")).get_tag("_nef_chemical_shift.value")) == 21
    nmr_predict.write(nmr_predict.shielding(tmp_path / "gap.pdb"), tmp_path / "a.magres")
    run(tmp_path, "shielding", "gap.pdb", "-o", "command.magres")
    assert (tmp_path / "a.magres").read_text() == (tmp_path / "command.magres").read_text()
    with pytest.raises(ValueError, match="not written as .pdb"):
        nmr_predict.write(table, tmp_path / "gap.pdb")


@pytest.mark.parametrize("ending", ["pdb", "cif"])
def test_an_assembly_is_the_one_that_gemmi_builds(run, tmp_path, ending):
    structure = gemmi.read_pdb_string(peptide(range(1, 18)))
    structure.setup_entities()
    points = np.array([own.atom.pos.tolist() for own in structure[0].all()])
    assembly, generator = gemmi.Assembly("1"), gemmi.Assembly.Gen()
    generator.chains, generator.subchains = ["A"], [structure[0][0][0].subchain]
    for name, sign in [("1", 1), ("2", -1)]:
        operator, tip = gemmi.Assembly.Operator(), points[points[:, 0].argmax()] + [2, 0, 0]
        operator.name = name
        operator.transform.mat.fromlist(np.diag([sign, sign, 1]).tolist())
        operator.transform.vec.fromlist((1 - sign) * tip * [1, 1, 0])
        generator.operators.append(operator)
    assembly.generators.append(generator)
    structure.assemblies.append(assembly)
    structure.write_pdb(str(tmp_path / "a.pdb"))
    structure.make_mmcif_document().write_file(str(tmp_path / "a.cif"))
    structure.transform_to_assembly("1", gemmi.HowToNameCopiedChain.Short)
    structure.write_minimal_pdb(str(tmp_path / "built.pdb"))
    alone, own, built = (
        read_table(run(tmp_path, "shift", *words))
        for words in ([f"a.{ending}"], [f"a.{ending}", "--assembly", 1], ["built.pdb"])
    )
    assert len(own) == 2 * len(alone) and np.abs(own["shift"] - built["shift"]).max() < 0.02
    assert (
        0 < alone["flags"].str.contains("interface").mean() < 0.5 and not own["flags"].str.contains("interface").any()
    )
