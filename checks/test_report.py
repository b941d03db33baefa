"""The HTML report, in headless Chromium."""

import shutil
import subprocess

import gemmi
import pytest
from playwright.sync_api import sync_playwright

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
    page.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request))

    def report(*arguments):
        subprocess.run([nmr, *arguments, "--report", "report.html"], check=True, capture_output=True, cwd=tmp_path)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield report
    page.close()
    assert faults == []


@pytest.fixture
def compared(report, root):
    return report("compare", root / "testdata/1ubi.pdb", "--shifts", root / "testdata/ubiquitin_shifts.csv")


def test_the_hsqc_is_labelled_runs_backwards_and_zooms(compared):
    peaks = compared.locator("#hsqc circle.predicted")
    count = peaks.count()
    assert count > 80 and compared.locator("#hsqc circle.measured").count() > 65
    glycine, alanine = (
        compared.locator("#hsqc .label").get_by_text(name, exact=True).bounding_box() for name in ("G47", "A46")
    )
    assert glycine["y"] < alanine["y"] and alanine["x"] < glycine["x"], "low shifts are up and to the right"
    box = compared.locator("#hsqc .frame").bounding_box()
    compared.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.4 * box["height"])
    compared.mouse.down()
    compared.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 0.7 * box["height"])
    compared.mouse.up()
    assert 5 < peaks.count() < count * 0.7
    compared.locator("#hsqc svg.plot").dblclick()
    assert peaks.count() == count
    compared.select_option("#hsqc select", "¹³C aliphatic")
    assert peaks.count() > 300


def test_the_table_sorts_and_filters(compared):
    compared.locator("#shifts").get_by_role("button", name="predicted").click()
    lowest = {compared.locator("#shifts tbody tr").nth(row).inner_text().split()[0] for row in (0, 1)}
    assert lowest == {"L50", "I61"}, "these lie on the rings of Tyr 59 and Phe 45"
    compared.fill("#shifts input", "g10 ca")
    assert compared.locator("#shifts tbody tr").count() == 1
    assert compared.locator("#scatter svg.plot").count() == 6
    assert compared.locator("#sequence svg.plot").count() == 2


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
    assert page.locator("img, b").count() == 0
