"""Chromium uses the portal over real servers; GDAL and QGIS open what its pages offer."""

import html
import json
import re
import subprocess
import urllib.parse
import urllib.request

import pytest
from browsing import chromium, map_picture, scroll_width, wait_for_layers, watched_page
from conftest import Deepsonde, wait_until
from PIL import Image
from playwright.sync_api import expect

CLASSES = [
    (230, 0, 77),
    (255, 255, 168),
    (0, 166, 0),
    (166, 166, 255),
    (0, 204, 242),
]
# Debian's bindings of GDAL and QGIS belong to the system's Python.
SYSTEM_PYTHON = "/usr/bin/python3"


def start(program, command):
    process = program.start(command, "--listen", "0", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    line = next(line for line in process.stdout if "Ctrl-C stops" in line)
    return re.search(r"http://[^/]+", line)[0]


@pytest.fixture(scope="module")
def portal(servers, tmp_path_factory):
    program = Deepsonde(tmp_path_factory.mktemp("portal"))
    land_cover = [f"{servers.mapserver}/?map=landcover&SERVICE={kind}" for kind in ("WMS", "WFS", "WCS")]
    tiles = f"{servers.mapproxy}/wmts/1.0.0/WMTSCapabilities.xml"
    program.run("add", *land_cover, f"{servers.mapserver}/?map=national&SERVICE=WMS", tiles, servers.pygeoapi)
    program.run("check")
    yield start(program, "serve")
    program.stop()


def layer_id(portal, name, kind="wms"):
    with urllib.request.urlopen(f"{portal}/export?format=jsonl&kind={kind}") as lines:
        return next(layer["id"] for layer in map(json.loads, lines) if (layer["name"] or "").split(":")[-1] == name)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, portal):
    with watched_page(browser, portal) as watched:
        yield watched


def middles(image):
    """The colours in the middle of the 10 by 5 cells of the sample data."""
    small = image.resize((10, 5), Image.Resampling.NEAREST)
    return [[small.getpixel((x, y)) for x in range(10)] for y in range(5)]


def expect_cells(page, expected):
    """Tiles come one by one, and a part of them can look like a whole layer, so this waits for the right picture."""
    assert all(colour in CLASSES for row in expected for colour in row)

    def is_shown():
        shot = map_picture(page)
        drawn = Image.new("1", shot.size)
        drawn.putdata([pixel in CLASSES for pixel in zip(*[iter(shot.tobytes())] * 3, strict=True)])
        left, top, right, bottom = drawn.getbbox() or (0, 0, 1, 1)
        return right - left > 200 and middles(shot.crop((left, top, right, bottom))) == expected

    wait_until("the map shows the cells that the server gives", is_shown, 60)
    wait_for_layers(page)


def served_cells(servers, layer, extra=""):
    """As MapServer gives them."""
    request = "SERVICE=WMS&VERSION=1.1.1&REQUEST=GetMap&STYLES=&SRS=EPSG:4326&BBOX=10,50,12,51&FORMAT=image/png"
    address = f"{servers.mapserver}/?map=landcover&{request}&WIDTH=100&HEIGHT=50&LAYERS={layer}{extra}"
    return middles(Image.open(urllib.request.urlopen(address)).convert("RGB"))


def drag_box(page, start, end):
    """From and to shares of the map's size."""
    page.get_by_role("button", name="Draw a box").click()
    frame = page.locator(".map").bounding_box()
    start, end = [(frame["x"] + x * frame["width"], frame["y"] + y * frame["height"]) for x, y in (start, end)]
    with page.expect_request(lambda request: request.is_navigation_request()) as sent:
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=4)
        page.mouse.up()
    page.wait_for_url(lambda address: address.startswith(sent.value.url))
    [box] = urllib.parse.parse_qs(urllib.parse.urlsplit(page.url).query)["bbox"]
    return [float(edge) for edge in box.split(",")]


def test_an_analyst_searches_draws_a_box_and_previews_a_mapserver_layer(page, portal, servers):
    page.goto(portal)
    page.get_by_label("Words").fill("land cover 2021")
    page.get_by_label("Area", exact=True).fill("9,49,13,52")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url == f"{portal}/?q=land+cover+2021&bbox=9%2C49%2C13%2C52"

    west, south, east, north = drag_box(page, (0.15, 0.25), (0.85, 0.75))
    assert 9 < west < 10 and 12 < east < 13 and 49 < south < 50 and 51 < north < 52
    hit = page.locator(".hit", has=page.get_by_role("link", name="Land cover 2021")).filter(has_text="WMS").first
    expect(hit).to_contain_text("Draws")
    hit.get_by_role("button", name="Preview").click()
    expect_cells(page, served_cells(servers, "lc2021"))
    expect(page.get_by_alt_text("Legend")).to_be_visible()

    page.locator(".map").click()
    expect(page.get_by_label("What lies here")).to_contain_text(re.compile("class = [A-Z]"))

    drag_box(page, (0.01, 0.2), (0.04, 0.3))
    expect(page.locator(".hit h3")).to_have_text(["Global land cover"])
    expect(page.locator(".preview")).to_contain_text("Land cover 2021")


def test_a_layer_in_a_national_system_lies_where_it_should(page, portal, servers):
    page.goto(f"{portal}/layers/{layer_id(portal, 'bb2018')}")
    expect_cells(page, served_cells(servers, "lc_series", "&TIME=2018-01-01"))
    expect(page.get_by_alt_text("Legend")).to_be_visible()


def test_a_tile_service_is_previewed(page, portal, servers):
    page.goto(f"{portal}/preview?layer={layer_id(portal, 'lc2021', 'wmts')}")
    expect_cells(page, served_cells(servers, "lc2021"))


def test_two_times_are_compared_by_a_swipe_with_the_keyboard(page, portal, servers):
    old, new = (served_cells(servers, "lc_series", f"&TIME={year}-01-01") for year in (2018, 2021))
    assert old != new
    page.goto(f"{portal}/preview?layer={layer_id(portal, 'lc_series')}")
    expect_cells(page, new)

    page.get_by_label("Compare with another time").press("Enter")
    halves = [left[:5] + right[5:] for left, right in zip(old, new, strict=True)]
    expect_cells(page, halves)
    expect(page).to_have_url(re.compile("2018-01-01.*2021-01-01"))
    page.get_by_label("Position of the swipe").press("End")
    expect_cells(page, old)

    page.get_by_role("button", name="Swipe").press("Enter")
    page.get_by_label("Opacity").first.press("Home")
    expect_cells(page, new)


def test_a_layer_that_does_not_draw_says_why(page, portal):
    page.goto(f"{portal}/preview?layer={layer_id(portal, 'broken')}&layer={layer_id(portal, 'parcels')}")
    expect(page.locator(".preview").first).to_contain_text("missing.tif")
    expect(page.locator(".preview").last).to_contain_text("Zoom in")
    page.get_by_label("Zoom to this layer").last.click()
    expect(page.locator(".preview").last).not_to_contain_text("Zoom in")


def test_every_page_fits_a_phone_and_names_its_controls(page, portal):
    page.set_viewport_size({"width": 360, "height": 740})
    layer = layer_id(portal, "lc_series")
    page.goto(f"{portal}/layers/{layer}")
    service = page.locator(".heading a").first.get_attribute("href")
    others = ["/overview", "/connect", "/nowhere", service, f"/layers/{layer}", f"/preview?layer={layer}"]
    for path in ["/", "/?group=service", "/?bbox=1,2", *others]:
        page.goto(portal + path)
        assert scroll_width(page) == 360, path
        nameless = r"- '?(button|link|textbox|searchbox|combobox|slider)(?! \")"
        assert not re.search(nameless, page.locator("body").aria_snapshot()), path


SOURCES = [("lc2021", "wms"), ("bb2018", "wms"), ("lc2021", "wmts"), ("lc2021", "wcs")]
SOURCES += [("parcels", "wfs"), ("parcels", "ogcapi")]


def snippets(portal, layer):
    text = urllib.request.urlopen(f"{portal}/layers/{layer}").read().decode()
    return {name: html.unescape(code) for name, code in re.findall(r"<figcaption>(\w+).*?<code>([^<]*)", text)}


def colours(path):
    return {colour[:3] for _, colour in Image.open(path).convert("RGBA").getcolors(1 << 24) if colour[3]}


@pytest.mark.parametrize(("name", "kind"), SOURCES)
def test_the_gdal_command_and_the_python_snippet_save_the_layer(portal, tmp_path, name, kind):
    offered = snippets(portal, layer_id(portal, name, kind))
    for command in (["sh", "-c", offered["GDAL"]], [SYSTEM_PYTHON, "-c", offered["Python"]]):
        subprocess.run(command, cwd=tmp_path, env={"HOME": str(tmp_path)}, check=True)
        saved = tmp_path / ("layer.gpkg" if name == "parcels" else "layer.tif")
        if name == "parcels":
            summary = subprocess.check_output(["ogrinfo", "-so", "-al", saved], text=True)
            assert int(re.search(r"Feature Count: (\d+)", summary)[1]) > 0
        elif kind == "wms":
            assert colours(saved) == set(CLASSES)
        else:
            # A tile cache smooths edges itself, and a coverage holds the class values.
            assert colours(saved) >= (set(CLASSES) if kind == "wmts" else {(n, n, n) for n in range(1, 6)})
        saved.unlink()


DRAW_IN_QGIS = """
import os, sys
from qgis.core import *
from qgis.PyQt.QtCore import QSize
application = QgsApplication([], False)
application.initQgis()
for path in sys.argv[1:]:
    project = QgsProject.instance()
    project.clear()
    QgsLayerDefinition.loadLayerDefinition(path, project, project.layerTreeRoot())
    [layer] = project.mapLayers().values()
    assert layer.isValid(), path
    view = QgsMapSettings()
    view.setLayers([layer])
    view.setDestinationCrs(layer.crs())
    view.setExtent(layer.extent())
    view.setOutputSize(QSize(400, 300))
    job = QgsMapRendererSequentialJob(view)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(path + ".png")
os._exit(0)
"""


def draw_in_qgis(portal, folder, layers, script=DRAW_IN_QGIS):
    """The colours that QGIS draws from each layer's file."""
    files = [
        urllib.request.urlretrieve(f"{portal}/layers/{layer}/qgis", folder / f"{layer}.qlr")[0] for layer in layers
    ]
    environment = {"HOME": str(folder), "QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([SYSTEM_PYTHON, "-c", script, *files], env=environment, check=True, timeout=300)
    return [colours(f"{file}.png") for file in files]


def test_qgis_draws_each_layer_file(portal, tmp_path):
    drawn = draw_in_qgis(portal, tmp_path, [layer_id(portal, name, kind) for name, kind in SOURCES])
    for (name, kind), found in zip(SOURCES, drawn, strict=True):
        assert found >= set(CLASSES) if kind in ("wms", "wmts") else len(found) > 2, (name, kind)


def test_gdal_saves_the_arcgis_layer_of_the_demo(deepsonde, tmp_path):
    demo = start(deepsonde, "demo")
    subprocess.run(snippets(demo, layer_id(demo, "0", "arcgis"))["GDAL"], shell=True, cwd=tmp_path, check=True)
    assert len(colours(tmp_path / "layer.tif")) == 6


def test_qgis_draws_and_queries_the_arcgis_layer_of_the_demo(deepsonde, tmp_path):
    demo = start(deepsonde, "demo")
    query = """
    found = layer.dataProvider().identify(layer.extent().center(), QgsRaster.IdentifyFormatText, layer.extent(), 9, 9)
    assert "Class" in str(found.results()), found.results()
os._exit(0)"""
    [drawn] = draw_in_qgis(
        demo, tmp_path, [layer_id(demo, "0", "arcgis")], DRAW_IN_QGIS.replace("\nos._exit(0)", query)
    )
    assert len(drawn) >= 6
