"""Every format that `nmr shift` writes, read by an independent program."""

import io
import json
import shutil
import subprocess

import gemmi
import nmrglue
import pandas as pd
import pynmrstar
import pytest

BACKBONE = {"N", "H", "HA", "HA2", "HA3", "CA", "CB", "C"}


@pytest.fixture
def run(nmr, tmp_path):
    def run(*arguments, succeeds=True):
        done = subprocess.run(
            [nmr, *map(str, arguments), "--model", "fast"], capture_output=True, text=True, cwd=tmp_path
        )
        assert (done.returncode == 0) == succeeds, done.stderr
        return done.stdout if succeeds else done.stderr

    return run


@pytest.fixture
def ubiquitin(root):
    return root / "testdata/1ubi.pdb"


@pytest.fixture
def awkward(ubiquitin, tmp_path):
    """Two chains with names that need quotes, negative numbers, an insertion code and a gap."""
    structure = gemmi.read_structure(str(ubiquitin))
    structure.remove_waters()
    first = structure[0][0]
    del first[30:33]
    first.name = "_x'"
    for residue in first:
        residue.seqid = gemmi.SeqId("5A") if residue.seqid.num == 11 else gemmi.SeqId(str(residue.seqid.num - 5))
    second = first.clone()
    second.name = "data_x"
    for atom in (atom for residue in second for atom in residue):
        atom.pos += gemmi.Position(60, 0, 0)
    structure[0].add_chain(second)
    structure.make_mmcif_document(gemmi.MmcifOutputGroups(False, atoms=True, block_name=True)).write_file(
        str(tmp_path / "awkward.cif")
    )
    return tmp_path / "awkward.cif"


@pytest.fixture
def nef(tmp_path):
    if not shutil.which("nef"):
        pytest.fail("nef is missing: install nef-pipelines in an environment of its own, and put it on PATH")

    def run(*arguments):
        done = subprocess.run(["nef", *arguments], capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def table(run, structure, *options):
    rows = pd.read_csv(io.StringIO(run("shift", structure, *options)), dtype={"insertion_code": str})
    return rows.assign(place=rows.residue_number.astype(str) + rows.insertion_code.fillna(""))


def shifts(rows, *columns):
    return {tuple(key): shift for *key, shift in rows[[*columns, "shift"]].itertuples(index=False)}


def expanded(found, expected):
    """`found`, with each `%` replaced by the atoms of `expected` that it stands for."""
    fits = lambda name, atom: atom == name or name[-1] == "%" and atom.startswith(name[:-1])  # noqa: E731
    atoms = {}
    for *residue, atom in expected:
        atoms.setdefault(tuple(residue), []).append(atom)
    return {(*key[:-1], a): value for key, value in found.items() for a in atoms[key[:-1]] if fits(key[-1], a)}


def test_nmr_star(run, awkward, tmp_path):
    run("shift", awkward, "-o", "out.str")
    entry, rows = pynmrstar.Entry.from_file(str(tmp_path / "out.str")), table(run, awkward)
    assert entry.validate(validate_schema=False) == []
    # The three missing residues take up places in the sequence.
    places = dict(entry.get_loops_by_category("Atom_chem_shift")[0].get_tag(["Auth_seq_ID", "Seq_ID"]))
    assert int(places["29"]) - int(places["25"]) == 4
    loop = entry.get_loops_by_category("Atom_chem_shift")[0]
    found = loop.get_tag(["Auth_asym_ID", "Auth_seq_ID", "Comp_ID", "Atom_ID", "Val", "Val_err"])
    columns = ["chain", "place", "residue_name", "atom", "shift", "sigma"]
    assert [[*row[:4], *map(float, row[4:])] for row in found] == rows[columns].values.tolist()
    sequences = entry.get_loops_by_category("Entity_comp_index")
    for entity, index, name in loop.get_tag(["Entity_assembly_ID", "Comp_index_ID", "Comp_ID"]):
        assert sequences[int(entity) - 1].data[int(index) - 1][2] == name
    rings = {(name, atom) for name, atom, code in loop.get_tag(["Comp_ID", "Atom_ID", "Ambiguity_code"]) if code == "3"}
    assert rings == {
        (name, e + place + side) for name in ("PHE", "TYR") for e in "HC" for place in "DE" for side in "12"
    }
    schema = pynmrstar.utils.get_schema()
    assert all(tag.lower() in schema.schema for own in [loop, *sequences] for tag in own.get_tag_names())


def test_nmr_star_is_valid_by_the_dictionary(run, ubiquitin, tmp_path):
    run("shift", ubiquitin, "-o", "out.str")
    assert pynmrstar.Entry.from_file(str(tmp_path / "out.str")).validate() == []


def test_nef_states_links_and_variants(run, awkward, mdanalysis_samples):
    def loop(structure, name, tags, *options):
        entry = pynmrstar.Entry.from_string(run("shift", structure, "--format", "nef", *options))
        return entry.get_loops_by_category(name)[0].get_tag(tags)

    linking = dict(loop(awkward, "nef_sequence", ["sequence_code", "linking"]))
    assert [linking[code] for code in ("-4", "24", "25", "29", "71")] == ["start", "middle", "break", "middle", "end"]
    variants = dict(loop(awkward, "nef_sequence", ["sequence_code", "residue_variant"], "--ph", "5"))
    assert variants["63"] == "+HE2" and variants["-3"] == "."

    knot = mdanalysis_samples / "nmr_neopetrosiamide.pdb"
    bonds = loop(knot, "nef_covalent_links", ["sequence_code_1", "sequence_code_2"], "--frames", "0:1")
    stated = gemmi.read_structure(str(knot))
    sulfurs = {str(own.seqid.num): own["SG"][0].pos for own in stated[0][0] if own.name == "CYS"}
    assert len(bonds) == 3 and all(sulfurs[a].dist(sulfurs[b]) < 2.2 for a, b in bonds)
    cis = dict(loop(mdanalysis_samples / "adk_open.pdb", "nef_sequence", ["sequence_code", "cis_peptide"]))
    assert [code for code, value in cis.items() if value == "true"] == ["87"]


def test_nef(run, awkward, ubiquitin, nef, tmp_path):
    run("shift", awkward, "-o", "out.nef")
    entry, expected = pynmrstar.Entry.from_file(str(tmp_path / "out.nef")), table(run, awkward)
    assert entry["nef_nmr_meta_data"]["format_version"] == ["1.1"]
    loop = entry.get_loops_by_category("nef_chemical_shift")[0]
    found = {
        tuple(row[:3]): float(row[3]) for row in loop.get_tag(["chain_code", "sequence_code", "atom_name", "value"])
    }
    assert expanded(found, expected := shifts(expected, "chain", "place", "atom")) == expected

    run("shift", ubiquitin, "-o", "plain.nef")
    assert "MQIFVKTLTG KTITLEVEPS DTIENVKAKI QDKEG" in nef("fasta", "export", "sequence", "--in", "plain.nef", "-")


@pytest.mark.parametrize("name", ["talos.tab", "pred.tab"])
def test_talos_and_sparta(run, ubiquitin, tmp_path, name):
    run("shift", ubiquitin, "-o", name)
    comments, _, found = nmrglue.pipe.read_table(str(tmp_path / name))
    rows = table(run, ubiquitin, "--secondary").query("atom in @BACKBONE")
    atoms = [atom.decode().replace("HN", "H") for atom in found["ATOMNAME"]]
    assert dict(zip(zip(found["RESID"], atoms, strict=True), found["SHIFT"], strict=True)) == shifts(
        rows, "residue_number", "atom"
    )
    sequence = "".join("".join(line.split()[2:]) for line in comments if line.startswith("DATA SEQUENCE"))
    assert [sequence[number - 1] for number in found["RESID"]] == [letter.decode() for letter in found["RESNAME"]]
    if name == "pred.tab":
        assert found["SIGMA"] == pytest.approx(rows.sigma.values)
        assert found["SS_SHIFT"] == pytest.approx(rows.secondary.fillna(0).values)
        assert found["SS_SHIFT"] + found["RC_SHIFT"] == pytest.approx(found["SHIFT"], abs=0.002)


def test_shiftx2(run, ubiquitin, biopython_samples):
    found = pd.read_csv(io.StringIO(run("shift", ubiquitin, "--format", "shiftx2")))
    assert list(found) == ["NUM", "RES", "ATOMNAME", "SHIFT"]
    expected = shifts(table(run, ubiquitin), "residue_number", "atom")
    means = found.query("RES == 'G' and ATOMNAME == 'HA'")
    twins = [(expected[number, "HA2"] + expected[number, "HA3"]) / 2 for number in means.NUM]
    assert len(means) == 6 and list(means.SHIFT) == pytest.approx(twins, abs=1e-3)
    found = found.drop(means.index)
    named = {(n, atom if (n, atom) in expected else f"{atom}%"): shift for n, _, atom, shift in found.values}
    assert expanded(named, expected) == expected
    several = run("shift", biopython_samples / "2BEG.pdb.gz", "--format", "shiftx2")
    assert list(pd.read_csv(io.StringIO(several)).CHAIN.unique()) == list("ABCDE")


def test_json(run, awkward):
    found = pd.DataFrame(json.loads(run("shift", awkward, "--format", "json", "--secondary"))["shifts"])
    columns = ["chain", "residue_number", "residue_name", "atom", "shift", "sigma", "secondary"]
    pd.testing.assert_frame_equal(found[columns], table(run, awkward, "--secondary")[columns])


@pytest.mark.parametrize(("element", "isotope", "count"), [("N", "15N", 85), ("C", "13C", 350)])
def test_sparky(run, ubiquitin, nef, element, isotope, count):
    run("shift", ubiquitin, "-o", "sequence.nef")
    run("shift", ubiquitin, "--format", f"sparky-{element}", "-o", "hsqc.list")
    text = nef("sparky", "import", "peaks", "--in", "sequence.nef", "--nuclei", f"{isotope},1H", "hsqc.list")
    loop = pynmrstar.Entry.from_string(text).get_loops_by_category("nef_peak")[0]
    expected = shifts(table(run, ubiquitin), "place", "atom")
    assert len(loop.data) > count
    for axis in "12":
        for number, atom, position in loop.get_tag([f"sequence_code_{axis}", f"atom_name_{axis}", f"position_{axis}"]):
            assert float(position) == expected[number, f"H{atom[1:]}1" if atom[0] == "Q" else atom.replace("%", "1")]


@pytest.mark.parametrize("name", ["sparta", "talos", "shiftx2", "sparky-n"])
def test_a_format_that_would_merge_rows_is_refused(run, awkward, tmp_path, name):
    (tmp_path / "out").write_text("earlier")
    message = run("shift", awkward, "--format", name, "-o", "out", succeeds=False)
    assert "write csv, json, nef or nmr-star" in message
    assert "insertion code" in run("shift", awkward, "--format", name, "--chain", "data_x", succeeds=False)
    assert (tmp_path / "out").read_text() == "earlier"


def test_annotation(run, ubiquitin, root, tmp_path):
    result = json.loads(
        run("compare", ubiquitin, "--shifts", root / "testdata/ubiquitin_shifts.csv", "--json", "--annotate", "out.pdb")
    )
    squares = (
        pd.DataFrame(result["shifts"]).assign(square=lambda rows: rows.z**2).groupby("residue_number").square.mean()
    )
    original, written = (gemmi.read_structure(str(path))[0][0] for path in (ubiquitin, tmp_path / "out.pdb"))
    assert len(written) == 76
    for before, after in zip(original, written, strict=False):
        assert after["CA"][0].pos.dist(before["CA"][0].pos) < 1e-3
        assert [atom.b_iso for atom in after] == pytest.approx(
            [squares.get(after.seqid.num, 0) ** 0.5] * len(before), abs=0.006
        )
