"""A WMS whose troubles a test switches on, and a portal over two of them."""

import contextlib
import io
import json
import threading
import urllib.parse
import urllib.request
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from browsing import map_picture
from conftest import Deepsonde, wait_until
from PIL import Image
from test_portal import start

BLUE, BROWN = (20, 60, 200), (150, 90, 30)
GERMANY = (10, 50, 12, 51)
SERIES = '<Dimension name="time" default="2006-06-23T03:10:00Z">1995-01-01/2013-12-31/PT5M</Dimension>'
LAYERS = [(f"Water {number}", GERMANY, "") for number in range(1, 11)]
LAYERS += [("Geology", GERMANY, ""), ("Radar", GERMANY, SERIES), ("Sea ice", (100, 87, 110, 89), "")]


class Atlas(ThreadingHTTPServer):
    def __init__(self, host, layers):
        super().__init__((host, 0), Handler)
        self.address, self.layers = f"http://{host}:{self.server_port}/wms", layers
        self.is_answering = threading.Event()
        self.recover()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def recover(self):
        self.is_answering.set()
        self.status, self.times_asked = 200, []

    def description(self):
        layers = "".join(
            f'<Layer queryable="1"><Name>{title}</Name><Title>{title}</Title>{more}'
            f'<LatLonBoundingBox minx="{west}" miny="{south}" maxx="{east}" maxy="{north}"/></Layer>'
            for title, (west, south, east, north), more in self.layers
        )
        return f"""<WMT_MS_Capabilities version="1.1.1"><Service><Title>Atlas</Title></Service><Capability><Request>
            <GetMap><Format>image/png</Format></GetMap><GetFeatureInfo><Format>application/json</Format></GetFeatureInfo>
            </Request><Layer><SRS>EPSG:3857</SRS>{layers}</Layer></Capability></WMT_MS_Capabilities>"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = {name.upper(): value for name, value in urllib.parse.parse_qsl(self.path.partition("?")[2])}
        self.server.is_answering.wait()
        self.server.times_asked += [asked["TIME"]] if "TIME" in asked else []
        if asked.get("REQUEST") == "GetCapabilities":
            body = self.server.description().encode()
        elif asked.get("REQUEST") == "GetFeatureInfo":
            body = json.dumps({"features": [{"properties": {"name": name}} for name in ("Ilm", "Saale")]}).encode()
        else:
            colour = BROWN if asked.get("LAYERS") == "Geology" else BLUE
            Image.new("RGB", (16, 16), colour).save(picture := io.BytesIO(), "png")
            body = picture.getvalue()
        with contextlib.suppress(OSError):
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@dataclass
class World:
    portal: str
    atlas: Atlas
    other: Atlas
    ids: dict


@contextlib.contextmanager
def world(folder):
    """`ids` has each layer's identifier by its title."""
    program = Deepsonde(folder)
    atlas, other = Atlas("127.0.0.2", LAYERS), Atlas("127.0.0.3", [(f"Soil {n}", GERMANY, "") for n in (1, 2)])
    try:
        program.run("add", atlas.address, other.address)
        portal = start(program, "serve")
        with urllib.request.urlopen(f"{portal}/export?format=jsonl") as lines:
            yield World(portal, atlas, other, {layer["title"]: layer["id"] for layer in map(json.loads, lines)})
    finally:
        program.stop()
        atlas.shutdown()
        other.shutdown()


def wait_for_colour(page, colour, across=0.5):
    """At half the map's height, a little below any handle."""

    def is_there():
        picture = map_picture(page)
        return picture.getpixel((int(picture.width * across), picture.height // 2 + 30)) == colour

    wait_until(f"the map shows {colour}", is_there, 60)
