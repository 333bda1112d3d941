"""Chromium picks places on the search page: from the suggestions, and among those of one name."""

import pytest
from browsing import axe_findings, chromium, watched_page
from conftest import Deepsonde
from playwright.sync_api import expect
from test_portal import start

BOXES = {
    "Harbor wetlands": (-71.19, 42.23, -70.92, 42.4),
    "Fen wetlands": (-0.06, 52.95, 0.01, 53.0),
    "Isar wetlands": (11.36, 48.06, 11.72, 48.25),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    program = Deepsonde(tmp_path_factory.mktemp("places"))
    layers = "".join(
        f"<Layer><Name>{title.split()[0]}</Name><Title>{title}</Title>"
        f'<LatLonBoundingBox minx="{west}" miny="{south}" maxx="{east}" maxy="{north}"/></Layer>'
        for title, (west, south, east, north) in BOXES.items()
    )
    (program.folder / "maps.xml").write_text(
        '<WMT_MS_Capabilities version="1.1.1" xmlns:xlink="http://www.w3.org/1999/xlink"><Capability><Request><GetMap>'
        '<DCPType><HTTP><Get><OnlineResource xlink:href="http://127.0.0.1/wms"/></Get></HTTP></DCPType></GetMap>'
        f"</Request><Layer><SRS>EPSG:4326</SRS>{layers}</Layer></Capability></WMT_MS_Capabilities>"
    )
    program.run("add", "maps.xml")
    with chromium() as browser, watched_page(browser, start(program, "serve")) as page:
        yield page
    program.stop()


def test_the_area_is_picked_from_suggestions_by_keys_or_pointer(page):
    page.goto("/")
    field, options = page.locator("[aria-controls=places]"), page.get_by_role("listbox").get_by_role("option")
    field.fill("Münch")
    expect(options.first).to_contain_text("Munich, Bavaria, Germany")
    field.press("ArrowDown")
    expect(field).to_have_attribute("aria-activedescendant", options.first.get_attribute("id"))
    assert axe_findings(page) == []
    field.press("Enter")
    expect(page.locator(".hit h3")).to_have_text(["Isar wetlands"])

    field.fill("bosto")
    expect(options.first).to_be_visible()
    field.press("Escape")
    expect(options).to_have_count(0)
    field.press("ArrowDown")
    options.filter(has_text="Boston, Lincolnshire").click()
    expect(page.locator(".hit h3")).to_have_text(["Fen wetlands"])


def test_the_reading_is_shown_changed_and_undone(page):
    page.goto("/?q=wetlands+Boston")
    titles = page.locator(".hit h3")
    expect(page.locator(".reading")).to_contain_text("In Boston, Massachusetts, United States.")
    expect(titles).to_have_text(["Harbor wetlands"])
    page.get_by_text("Other places").click()
    assert axe_findings(page) == []
    page.get_by_role("link", name="Boston, Lincolnshire").click()
    expect(titles).to_have_text(["Fen wetlands"])
    page.get_by_role("link", name="Take “Boston” as a word").click()
    expect(titles).to_have_count(3)

    page.wait_for_selector("[aria-controls=places]")
    page.get_by_label("Words").fill("wetlands Munich")
    page.get_by_label("Words").press("Enter")
    expect(titles).to_have_text(["Isar wetlands"])
