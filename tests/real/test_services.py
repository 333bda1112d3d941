"""Finding, validating and checking real MapServer, MapProxy, pycsw and pygeoapi."""

import json
import os
import signal
import subprocess

from conftest import web_site
from PIL import Image


def layers(deepsonde):
    return [json.loads(line) for line in deepsonde.run("export", "layers", "--format", "jsonl").splitlines()]


def test_services_hidden_in_a_script_are_found_with_their_siblings_and_searched(deepsonde, servers):
    page = f"""<script src="ol.js"></script><script>
        const hosts = {{own: "{servers.mapserver}", cache: "{servers.mapproxy}"}};
        const add = (url, name) => new ol.source.TileWMS({{url, params: {{LAYERS: name}}}});
        add(hosts.own + "/?map=" + "landcover", "lc2021");
        add(`${{hosts.cache}}/service`, "lc2021");
    </script>"""
    with web_site({"/": ("text/html", page)}.get) as site:
        deepsonde.run("crawl", site)
    mapserver, mapproxy = f"{servers.mapserver}/?map=landcover", f"{servers.mapproxy}/service"
    services = {(service["kind"], service["url"]) for service in deepsonde.json("services")}
    assert services >= {("wms", mapserver), ("wfs", mapserver), ("wcs", mapserver), ("wms", mapproxy)}
    for url in (mapserver, mapproxy):
        assert "lc2021" in {layer["name"] for layer in layers(deepsonde) if layer["url"] == url}
    hits = deepsonde.json("search", "land cover 2021", "--bbox", "10.5,50.2,11,50.8")
    assert hits[0]["name"] == "lc2021"
    assert {mapserver, mapproxy} <= set(json.dumps(hits).split('"'))
    assert deepsonde.json("search", "land cover parcels", "--bbox", "-50,-10,-40,0", "--relation", "within") == []


def test_each_awkward_layer_gets_the_right_verdict(deepsonde, servers):
    addresses = {
        f"{servers.mapserver}/?map=landcover": "wms",
        f"{servers.mapserver}/?map=national": "wms",
        f"{servers.mapserver}/landcover/ogcapi": "ogcapi",
        f"{servers.mapproxy}/service": "wms",
        f"{servers.mapproxy}/wmts/1.0.0/WMTSCapabilities.xml": "wmts",
        f"{servers.pycsw}/csw": "csw",
        f"{servers.pygeoapi}/collections/parcels": "ogcapi",
    }
    assert [added["kind"] for added in deepsonde.json("add", *addresses)] == list(addresses.values())
    deepsonde.run("check")
    assert {service["state"] for service in deepsonde.json("services")} == {"up"}

    def verdicts(address):
        return {layer["name"]: layer["state"] for layer in layers(deepsonde) if layer["url"].startswith(address)}

    assert verdicts(f"{servers.mapserver}/?map=landcover") == {
        "all": "exception",
        "lc2021": "draws",
        "lc_series": "draws",
        "parcels": "draws",
        "world_claim": "draws",
        "broken": "exception",
    }
    assert verdicts(f"{servers.mapserver}/?map=national") == {"national": "draws", "bb2018": "draws"}
    assert verdicts(f"{servers.mapproxy}/service")["lc2021"] == "draws"
    assert verdicts(f"{servers.mapproxy}/wmts")["lc2021"] == "draws"
    assert verdicts(servers.pygeoapi).keys() == {"parcels", "catalogue"}


def test_a_stopped_server_goes_down_and_comes_back(deepsonde, servers):
    deepsonde.run("add", f"{servers.mapproxy}/service", f"{servers.pycsw}/csw")

    def changes(*flags):
        changed = deepsonde.json("check", "--all", "--layers", "0", *flags)
        return [(change["from"], change["to"]) for change in changed if change["kind"] == "wms"]

    os.kill(servers.pids["mapproxy"], signal.SIGSTOP)
    try:
        assert changes("--timeout", "1") == [("up", "down")]
    finally:
        os.kill(servers.pids["mapproxy"], signal.SIGCONT)
    assert changes() == [("down", "up")]


def test_gdal_opens_the_exports_and_a_layer_from_an_exported_address(deepsonde, servers, tmp_path):
    deepsonde.run("add", f"{servers.mapserver}/?map=landcover")
    deepsonde.run("export", "layers", "--output", "layers.geojson")
    query = ["ogr2ogr", "-f", "GeoJSONSeq", "/vsistdout/", tmp_path / "layers.geojson", "-where", "name = 'lc2021'"]
    layer = json.loads(subprocess.check_output(query))["properties"]
    box = ",".join(map(str, layer["bbox"]))
    source = f"WMS:{layer['url']}&LAYERS={layer['name']}&SRS=EPSG:4326&BBOX={box}&FORMAT=image/png"
    subprocess.run(["gdal_translate", "-q", "-outsize", "200", "100", source, tmp_path / "layer.png"], check=True)
    assert len(Image.open(tmp_path / "layer.png").getcolors()) == 5
