"""The HTML report, in headless Chromium."""

import io
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import gemmi
import matplotlib.image
import mdtraj
import nmr_predict
import numpy as np
import pandas as pd
import pytest
from conftest import peptide
from playwright.sync_api import expect, sync_playwright

SHIFTS = "testdata/ubiquitin_shifts.csv"
MARKUP = "<img src=x onerror=alert(1)><script>&amp;"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.fail("chromium is not on PATH", pytrace=False)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser, nmr, tmp_path):
    """Opens the report of a command. The page must raise no error and load nothing."""
    page, faults = browser.new_page(viewport={"width": 1100, "height": 1400}), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", faults.append)
    page.on(
        "request", lambda request: re.match(r"data:|blob:|file:.*/report.html$", request.url) or faults.append(request)
    )

    def report(*arguments):
        subprocess.run([nmr, *arguments, "--report", "report.html"], check=True, capture_output=True, cwd=tmp_path)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield report
    page.close()
    assert faults == []


@pytest.fixture
def compared(report, root):
    return report("compare", root / "testdata/1ubi.pdb", "--shifts", root / SHIFTS)


def marks(page, place, style="predicted"):
    """The centres of a style's circles in a plot, in the page's pixels."""
    frame, path = page.locator(f"{place} .frame").bounding_box(), page.locator(f"{place} path.{style}")
    found = re.findall(r"M(\S+) ([^m]+)m", path.get_attribute("d")) if path.count() else []
    return [(frame["x"] + float(x), frame["y"] + float(y)) for x, y in found]


def ticks(page, place, axis="x"):
    return page.locator(f"{place} text.{axis}").all_text_contents()


def rows(page, place="#shifts", kind=""):
    return [own.split("\t") for own in page.locator(f"{place} tbody tr{kind}").all_inner_texts()]


def drag(page, place, start, end):
    page.locator(f"{place} .frame").scroll_into_view_if_needed()
    box = page.locator(f"{place} .frame").bounding_box()
    for (x, y), action in [(start, page.mouse.down), (end, page.mouse.up)]:
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        action()


def saved(page, place, label):
    with page.expect_download() as download:
        page.locator(place).get_by_role("button", name=label).click()
    return download.value.path().read_bytes()


def test_the_hsqc_is_labelled_runs_backwards_zooms_and_pans(compared):
    count, whole = len(marks(compared, "#hsqc")), ticks(compared, "#hsqc")
    assert count > 80 and len(marks(compared, "#hsqc", "measured")) > 65
    glycine, alanine = (
        compared.locator("#hsqc .label").get_by_text(name, exact=True).bounding_box() for name in ("G47", "A46")
    )
    assert glycine["y"] < alanine["y"] and alanine["x"] < glycine["x"], "low shifts are up and to the right"
    compared.keyboard.down("Shift")
    drag(compared, "#hsqc", (0.3, 0.4), (0.6, 0.7))
    compared.keyboard.up("Shift")
    zoomed = ticks(compared, "#hsqc")
    assert 5 < len(marks(compared, "#hsqc")) < count * 0.7
    drag(compared, "#hsqc", (0.2, 0.5), (0.7, 0.5))
    assert float(ticks(compared, "#hsqc")[0]) > float(zoomed[0])
    compared.locator("#hsqc svg.plot").dblclick()
    assert ticks(compared, "#hsqc") == whole
    compared.select_option("#hsqc select", "¹³C aliphatic")
    frame = compared.locator("#hsqc .frame").bounding_box()
    boxes = compared.locator("#hsqc .label").evaluate_all("all => all.map(own => own.getBoundingClientRect())")
    assert len(marks(compared, "#hsqc")) > 300
    assert all(frame["x"] - 1 <= box["left"] and box["right"] <= frame["x"] + frame["width"] + 1 for box in boxes)


def test_a_search_a_row_and_a_peak_are_one_selection(compared):
    compared.fill("#selection input", "gly47")
    assert rows(compared, kind="[aria-selected=true]")[0][:2] == ["G47", "H"]
    assert len(marks(compared, "#hsqc", "selected")) == 2, "the predicted peak and the measured one"
    assert marks(compared, "[data-name=errors]", "related")
    compared.locator("#shifts tbody tr", has_text="A46").filter(has_text="HB%").click()
    assert compared.input_value("#hsqc select") == "¹³C aliphatic" and marks(compared, "#hsqc", "selected")
    compared.select_option("#hsqc select", "¹⁵N amides")
    compared.locator("#hsqc .frame").scroll_into_view_if_needed()
    compared.mouse.click(*min(marks(compared, "#hsqc"), key=lambda own: own[1]))
    assert compared.inner_text("#selection output").startswith(
        rows(compared, kind="[aria-selected=true]")[0][0] + " H:"
    )


def test_the_strips_zoom_together_and_show_gaps(report, root, tmp_path):
    (tmp_path / "gap.pdb").write_text(peptide([*range(1, 30), *range(40, 77)]))
    page, strips = (
        report("compare", "gap.pdb", "--shifts", root / SHIFTS),
        ["[data-name=secondary-shifts]", "[data-name=errors]"],
    )
    whole = ticks(page, strips[1])
    assert page.locator(f"{strips[0]} path.gap").bounding_box()["width"] == pytest.approx(120, abs=20)
    page.locator(strips[0]).get_by_role("button", name="zoom in").click()
    assert ticks(page, strips[0]) == ticks(page, strips[1]) != whole


def test_outliers_are_the_commands_and_the_filter_keeps_the_sort(report, run, root, tmp_path):
    measured = pd.read_csv(root / SHIFTS)
    moved = {(10, "HA2"): 3.0, (47, "HA2"): 0.9, (47, "HA3"): -0.9, (20, "CA"): 9.0, (30, "CA"): -7.0}
    steps = [moved.get((row.residue_number, row.atom), 0) + 2.5 * (row.atom == "CA") for row in measured.itertuples()]
    measured.assign(shift=measured["shift"] + steps).to_csv(tmp_path / "moved.csv", index=False)
    words = ["compare", root / "testdata/1ubi.pdb", "--shifts", "moved.csv"]
    expected, page = json.loads(run(tmp_path, *words, "--json"))["outliers"], report(*words)
    assert [row[5] for row in rows(page, "#outliers")] == [f"{own['z']:.1f}" for own in expected]
    page.locator("#shifts").get_by_role("button", name="predicted").click()
    assert {row[0] for row in rows(page)[:2]} == {"L50", "I61"}, "these lie on the rings of Tyr 59 and Phe 45"
    page.get_by_label("only outliers").check()
    shown = rows(page)
    assert len(shown) == len(expected) and shown[0][0] == "G10"
    assert not any(row[0] == "G47" and row[1].startswith("HA") for row in shown), "the mean of its pair did not move"
    assert [float(row[2]) for row in shown] == sorted(float(row[2]) for row in shown)
    page.fill("#shifts input[type=search]", "25-35 ca")
    ((*_, error, z, _),) = rows(page)
    assert float(error) == pytest.approx(-7, abs=1.2) and float(z) < -4
    page.locator("#shifts tbody tr").click()
    page.locator("[data-name=errors] .frame").scroll_into_view_if_needed()
    page.mouse.move(*marks(page, "[data-name=errors]", "selected")[0])
    assert f"error less the offset {float(error):.2f}" in page.inner_text("#tip")


def test_plots_and_whole_tables_are_saved(compared):
    picture = ElementTree.fromstring(saved(compared, "#hsqc", "save as SVG"))
    assert "G47" in picture.itertext() and picture.find(".//{*}path[@class='predicted']").get("fill") == "#0b62a4"
    pixels = matplotlib.image.imread(io.BytesIO(saved(compared, "#hsqc", "save as PNG")))
    assert pixels.shape[0] == 1800 and 0.002 < (pixels[..., 0] < 0.2).mean() < 0.2
    table = pd.read_csv(io.BytesIO(saved(compared, "#shifts", "save as CSV")))
    assert len(table) > 800 and table["secondary"].min() < -5
    compared.get_by_role("region", name="shifts").evaluate("own => own.scrollTop = own.scrollHeight")
    compared.locator("#shifts tbody tr", has_text="G76").first.wait_for()
    assert rows(compared)[-1][:2] == list(table.iloc[-1, :2])


def test_it_works_narrow_by_keyboard_and_after_back(compared, tmp_path):
    compared.set_viewport_size({"width": 360, "height": 700})
    expect(compared.locator("#hsqc svg.plot")).to_have_attribute("width", re.compile(r"^3\d\d$"))
    assert compared.evaluate("document.documentElement.scrollWidth <= innerWidth")
    compared.select_option("#hsqc select", "¹³C aromatic")
    compared.select_option("#sequence select", "N")
    whole = ticks(compared, "#hsqc")
    compared.locator("#hsqc select").focus()
    for key in [*["Tab"] * 6, "+", "+", "ArrowLeft", "n"]:
        compared.keyboard.press(key)
    assert ticks(compared, "#hsqc") != whole and compared.inner_text("output").startswith("F4 HD%")
    compared.get_by_role("region", name="shifts").press("ArrowDown")
    assert compared.inner_text("output").startswith("F4 HE%")

    def view():
        choices = [compared.input_value(f"#{own} select") for own in ("hsqc", "sequence")]
        return (
            choices,
            ticks(compared, "#hsqc"),
            ticks(compared, "[data-name=errors]", "y"),
            compared.inner_text("output"),
        )

    before = view()
    compared.wait_for_timeout(300)
    compared.goto("about:blank")
    compared.go_back()
    assert view() == before


def test_ensembles_are_drawn_side_by_side_and_a_notebook_shows_the_page(report, root, tmp_path):
    for seed in (1, 2):
        frames = mdtraj.load(root / "testdata/1ubi.pdb")[[0] * 6]
        frames.xyz += np.random.default_rng(seed).normal(0, 0.003 * seed, frames.xyz.shape)
        frames.save(tmp_path / f"{seed}.xtc")
    names = [f"--ensemble=run{seed}={root}/testdata/1ubi.pdb,{seed}.xtc" for seed in (1, 2)]
    page = report("compare", *names, "--shifts", root / SHIFTS, "--model", "fast")
    for name, count in [("residue", 76), ("time", 6)]:
        assert [len(marks(page, f"[data-name=scores-by-{name}]", f"dots{k}")) for k in (0, 1)] == [count] * 2
    page.goto("about:blank")
    page.set_content(nmr_predict.report(nmr_predict.coil("MDVFMKGLS"))._repr_html_())
    page.frame_locator("iframe").locator("#selection input").fill("K6")
    expect(page.frame_locator("iframe").locator("output")).to_contain_text("K6 H: predicted")


def test_names_stay_text_and_flags_are_shown(report, root, tmp_path):
    structure = gemmi.read_structure(str(root / "testdata/1ubi.pdb"))
    del structure[0][0][30:33]
    second = structure[0][0].clone()
    second.name = "</script><b>"
    for atom in (atom for residue in second for atom in residue):
        atom.pos += gemmi.Position(60, 0, 0)
    structure[0].add_chain(second)
    structure.make_mmcif_document().write_file(str(tmp_path / MARKUP))
    page = report("shift", MARKUP)
    assert page.inner_text("h1").endswith(MARKUP)
    page.fill("#shifts input", "gap </script><b>:")
    assert page.locator("#shifts tbody tr").first.inner_text().startswith("</script><b>:")
    assert any(own.startswith("</script><b>:") for own in page.locator("#hsqc .label").all_text_contents())
    assert page.locator("img, b").count() == 0


def test_the_page_of_tensors_shows_the_selected_atoms_powder_pattern(report, root):
    page = report("shielding", root / "testdata/1ubi.pdb", "--atoms", "N,CA,C")
    assert len(marks(page, "[data-name=principal-values]", "dots0")) > 70
    row = page.locator("#tensors tbody tr", has_text="I3").filter(has_text="CA").first
    first, middle, last = map(float, row.inner_text().split("\t")[3:6])
    row.click()
    assert page.input_value("#sequence select") == "CA"
    expect(page.locator("#powder")).to_contain_text("I3 CA (ppm)")
    points = np.array(
        re.findall(r"M([\d.-]+) ([\d.-]+)", page.locator("#powder path.curve0").get_attribute("d")), float
    )
    left, right = points[0, 0], points[-1, 0]
    # The axis runs a tenth of the span beyond each edge, and a powder pattern is highest at δ22.
    top = first + (0.1 - 1.2 * (points[points[:, 1].argmin(), 0] - left) / (right - left)) * (first - last)
    assert left < right and top == pytest.approx(middle, abs=0.03 * (first - last))
