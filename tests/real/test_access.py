"""Every public page passes axe-core in both themes, fits a phone, and has targets that a finger can hit."""

import json
import urllib.request

import pytest
from browsing import axe_findings, chromium, press, resize, scroll_width, watched_page
from conftest import Deepsonde
from playwright.sync_api import expect
from test_portal import layer_id, start

# A link within running text is as high as its line, which the guidelines allow.
SMALL_TARGETS = """() => [...document.querySelectorAll("a[href], button, summary, select, textarea, input")]
  .filter((target) => target.checkVisibility())
  .filter((target) => {
    const line = target.closest("p, li, dd, td, div, h1, h2, h3");
    return getComputedStyle(target).display !== "inline" || line.textContent.trim() === target.textContent.trim();
  })
  .map((target) => [target, (target.closest(".choice") ?? target).getBoundingClientRect()])
  .filter(([, box]) => Math.min(box.width, box.height) < 43.5)
  .map(([target, box]) => `${location}: ${box.width} by ${box.height}: ${target.outerHTML.slice(0, 120)}`)"""
# It measures within the task that clicks, so before anything can have been drawn.
OPEN_AND_MEASURE = """async (menu) => {
  menu.querySelector("summary").click();
  await null;
  const { left, right } = menu.querySelector(".options").getBoundingClientRect();
  return [left, right];
}"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    program = Deepsonde(tmp_path_factory.mktemp("demo"))
    yield start(program, "demo")
    program.stop()


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def screens(page, demo):
    """Brings up each public page, and each state of the map, in turn."""
    cover, series, broken = (layer_id(demo, name) for name in ("lc_2010", "lc_annual", "lc_1990"))
    service = json.load(urllib.request.urlopen(f"{demo}/api/layers/{cover}"))["service"]
    searches = [
        "/?q=land+covr&kind=wms&limit=3",
        "/?group=service&q=cover+near+Nairobi&sort=newest",
        "/?group=product",
        "/?q=zzzz",
        "/?bbox=1,2",
    ]
    details = [f"/layers/{series}", f"/services/{service}", f"/compare?layer={cover}&layer={series}&point=-56,-13"]
    others = ["/overview", "/changes?since=2000-01-01", "/connect", "/preview", "/login", "/nowhere"]
    for path in [*searches, *details, *others, "/blocked?url=http://example.org/"]:
        page.goto(path)
        yield
    page.goto("/?q=land+cover&limit=2")
    page.get_by_text("Export").click()
    yield
    page.get_by_label("Area", exact=True).press_sequentially("Spring")
    expect(page.get_by_role("listbox")).to_be_visible()
    yield
    page.goto(f"/preview?layer={series}&layer={broken}&layer=0&base={cover}&swipe=50")
    expect(page.locator(".state.bad")).to_be_visible()
    yield
    page.locator(".map").press("Enter")
    expect(page.get_by_label("What lies here")).to_contain_text("class =")
    yield


def pages_without_layers(page):
    for path in ["/", "/overview", "/compare", "/blocked", "/blocked?url=%20:"]:
        page.goto(path)
        yield
    page.goto("/blocked?policy=pupils&url=http://poker.example.org/")
    yield
    press(page, "Ask to unblock it")
    expect(page.get_by_text("Your request is sent")).to_be_visible()
    yield


def faults_of(page):
    width = page.viewport_size["width"]
    is_too_wide = scroll_width(page) > width
    small_targets = page.evaluate(SMALL_TARGETS) if width < 640 else []
    return axe_findings(page) + small_targets + ([f"{page.url} scrolls sideways"] if is_too_wide else [])


@pytest.mark.parametrize("width", [1280, 360])
def test_every_page_of_the_catalogue_is_accessible(browser, demo, width):
    with watched_page(browser, demo, width, 740) as page:
        faults = [fault for _ in screens(page, demo) for fault in faults_of(page)]
    assert not faults, "\n".join(faults)


def test_a_menu_lies_in_the_window_from_its_first_frame(browser, demo):
    with watched_page(browser, demo, 360, 740) as page:
        page.goto("/?q=land+cover")
        sides = [menu.evaluate(OPEN_AND_MEASURE) for menu in page.locator(".menu").all()]
    assert sides and all(0 <= left < right <= 360 for left, right in sides), sides


def test_an_open_menu_stays_in_the_window_when_the_phone_is_turned(browser, demo):
    widths = []
    with watched_page(browser, demo) as page:
        page.goto("/?q=land+cover")
        for summary in page.locator(".menu > summary").all():
            resize(page, 740, 360)
            summary.click()
            resize(page, 360, 740)
            widths.append(scroll_width(page))
            page.keyboard.press("Escape")
    assert set(widths) == {360}


def test_an_empty_catalogue_and_the_block_page_are_accessible(browser, deepsonde):
    (deepsonde.folder / "sites.csv").write_text("site,category\npoker.example.org,gambling\n")
    deepsonde.run("sites", "import", "sites.csv")
    deepsonde.run("policies", "add", "pupils", "--category", "gambling")
    with watched_page(browser, start(deepsonde, "serve"), 360, 740) as page:
        faults = [fault for _ in pages_without_layers(page) for fault in faults_of(page)]
    assert not faults, "\n".join(faults)


def test_axe_reports_what_is_wrong_in_one_theme_only(browser, demo):
    with watched_page(browser, demo) as page:
        page.goto("/connect")
        page.locator("h1").evaluate("heading => heading.style.color = 'black'")
        assert [", dark: " in finding and "contrast" in finding for finding in axe_findings(page)] == [True]
