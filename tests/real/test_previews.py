"""Chromium draws tiles and files that GDAL has written, as a crawl found them on a page."""

import contextlib
import json
import math
import re
import subprocess
import threading
import urllib.request
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browsing import chromium, map_picture, wait_for_layers, watched_page
from conftest import Deepsonde, wait_until
from playwright.sync_api import Page, expect
from test_portal import start

ORANGE = (213, 94, 0)
STYLED = (18, 52, 86)
HOSTILE_NAME = "<img src=x onerror=alert(1)>"
PAGE = """<title>Fields of the valley</title><div id=map></div><script src=maplibre-gl.js></script><script>
const map = new maplibregl.Map({container: "map", style: "style.json", center: [9.5, 50.5], zoom: 8});
map.addSource("tiles", {type: "vector", tiles: [location.origin + "/bare/{z}/{x}/{y}.pbf"]});
for (const file of ["fields.geojson", "fields.kml", "fields.fgb", "national.fgb", "unindexed.fgb", "many.fgb"]) {
  fetch("data/" + file);
}
fetch("data/late.fgb");
Cesium.Cesium3DTileset.fromUrl("tileset.json");
</script>"""


class Files(SimpleHTTPRequestHandler):
    """With ranges."""

    turn = threading.Lock()  # A test that holds it makes the server hang.

    def do_GET(self) -> None:
        with self.turn:
            pass
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        file = Path(self.translate_path(self.path))
        if not asked or not file.is_file():
            return super().do_GET()
        whole, first = file.read_bytes(), int(asked[1])
        part = whole[first : int(asked[2]) + 1]
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{len(whole)}")
        self.send_header("Content-Length", str(len(part)))
        self.end_headers()
        self.wfile.write(part)

    def log_message(self, *_: object) -> None:
        pass


def write_features(file: Path, features: list[tuple[dict[str, object], str]]) -> None:
    listed = [{"type": "Feature", "geometry": shape, "properties": {"crop": crop}} for shape, crop in features]
    file.write_text(json.dumps({"type": "FeatureCollection", "features": listed}))


def write_site(folder: Path, home: str) -> None:
    def convert(driver: str, source: str, target: str, *options: str) -> None:
        subprocess.run(["ogr2ogr", "-f", driver, *options, target, source], cwd=folder, check=True)

    (folder / "data").mkdir()
    field = {"type": "Polygon", "coordinates": [[[9, 50], [10, 50], [10, 51], [9, 51], [9, 50]]]}
    write_features(folder / "data/fields.geojson", [(field, HOSTILE_NAME)])
    places = [[9 + at % 250 / 250, 50 + at // 250 / 240] for at in range(60_000)]
    write_features(folder / "many.geojson", [({"type": "Point", "coordinates": place}, "rye") for place in places])
    fields = "data/fields.geojson"
    convert("KML", fields, "data/fields.kml")
    convert("FlatGeobuf", fields, "data/fields.fgb")
    convert("FlatGeobuf", fields, "data/national.fgb", "-t_srs", "EPSG:25832", "-nln", "national")
    convert("FlatGeobuf", fields, "data/unindexed.fgb", "-lco", "SPATIAL_INDEX=NO", "-nln", "unindexed")
    convert("FlatGeobuf", fields, "data/late.fgb", "-nln", "late")  # No other test brings it into the portal's cache.
    convert("FlatGeobuf", "many.geojson", "data/many.fgb")
    for tiles in ["bare", "styled"]:
        convert("MVT", fields, tiles, "-dsco", "MINZOOM=4", "-dsco", "MAXZOOM=10", "-nln", tiles)
    source = {"type": "vector", "tiles": [f"{home}/styled/{{z}}/{{x}}/{{y}}.pbf"], "bounds": [9, 50, 10, 51]}
    fill = {"id": "a", "type": "fill", "source": "s", "source-layer": "styled", "paint": {"fill-color": "#123456"}}
    sources = {"s": source | {"minzoom": 4, "maxzoom": 10}}
    (folder / "style.json").write_text(json.dumps({"version": 8, "sources": sources, "layers": [fill]}))
    root = {"boundingVolume": {"region": [0.157, 0.873, 0.175, 0.890, 0, 100]}, "geometricError": 0}
    (folder / "tileset.json").write_text(json.dumps({"asset": {"version": "1.1"}, "geometricError": 9, "root": root}))
    (folder / "index.html").write_text(PAGE)


@pytest.fixture(scope="module")
def portal(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    folder = tmp_path_factory.mktemp("site")
    program = Deepsonde(tmp_path_factory.mktemp("previews"))
    with ThreadingHTTPServer(("127.0.0.2", 0), partial(Files, directory=str(folder))) as server:
        home = f"http://127.0.0.2:{server.server_port}"
        write_site(folder, home)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        program.run("crawl", home)
        yield start(program, "serve")
        program.stop()
        server.shutdown()


@contextlib.contextmanager
def preview(portal: str, kind: str, address: str) -> Iterator[Page]:
    with urllib.request.urlopen(f"{portal}/export?format=jsonl&kind={kind}") as lines:
        layer = next(layer for layer in map(json.loads, lines) if address in layer["url"])
    with chromium() as browser, watched_page(browser, portal, 1000) as page:
        page.goto(f"{portal}/preview?layer={layer['id']}")
        yield page


def wait_for(page: Page, colour: tuple[int, int, int]) -> None:
    def is_drawn() -> bool:
        shot = map_picture(page)
        # A thin line is blended with its ground.
        return sum(count for count, own in shot.getcolors(1 << 20) or [] if math.dist(own, colour) < 70) > 200

    wait_until("the layer is drawn", is_drawn, 60)
    # That may have been the first of several tiles.
    wait_for_layers(page)


@pytest.mark.parametrize(
    ("kind", "address", "colour"),
    [
        ("geojson", "fields", ORANGE),
        ("kml", "fields", ORANGE),
        ("flatgeobuf", "fields", ORANGE),
        ("flatgeobuf", "national", ORANGE),
        ("flatgeobuf", "unindexed", ORANGE),
        ("xyz", "bare", ORANGE),
        ("style", "style", STYLED),
    ],
)
def test_features_are_drawn_in_their_place_and_tell_their_attributes_as_text(
    portal: str, kind: str, address: str, colour: tuple[int, int, int]
) -> None:
    with preview(portal, kind, address) as page:
        wait_for(page, colour)
        page.locator(".map").click()
        expect(page.get_by_label("What lies here")).to_contain_text(re.compile(r"50\.[45]\d+° N, 9\.[45]\d+° E"))
        expect(page.get_by_label("What lies here")).to_contain_text(f"crop: {HOSTILE_NAME}")
        expect(page.locator(".state")).to_be_empty()


def test_a_large_flatgeobuf_is_read_only_for_a_view_with_few_features(portal: str) -> None:
    with preview(portal, "flatgeobuf", "many") as page:
        expect(page.locator(".state")).to_contain_text("Zoom in")
        page.get_by_role("button", name="Zoom to this layer").click()
        wait_for(page, ORANGE)
        expect(page.locator(".state")).to_be_empty()


def test_a_flatgeobuf_on_a_server_that_hangs_holds_no_connection_and_is_drawn_later(portal: str) -> None:
    with contextlib.ExitStack() as hanging:
        hanging.enter_context(Files.turn)
        with preview(portal, "flatgeobuf", "late") as page:
            page.wait_for_event("response", lambda it: it.status == 202 and "range" in it.request.headers)
            page.locator(".map").click()
            expect(page.get_by_label("What lies here")).to_contain_text("still loading")
            hanging.close()
            wait_for(page, ORANGE)


def test_what_cannot_be_drawn_shows_its_footprint(portal: str) -> None:
    with preview(portal, "3dtiles", "tileset") as page:
        wait_for(page, ORANGE)
        expect(page.get_by_label("Legend")).to_contain_text("Its extent")
