"""OWSLib, as QGIS MetaSearch calls it, and GDAL search the catalogue and open what they find."""

import io
import json
import socket
import subprocess
from urllib.request import urlopen

import pytest
from conftest import Deepsonde, free_port, wait_until
from owslib import fes
from owslib.csw import CatalogueServiceWeb
from owslib.ogcapi.records import Records
from owslib.wms import WebMapService
from PIL import Image

LAYER = "lc2021"
HERE, ELSEWHERE = [10.5, 50.2, 11.5, 50.8], [-60, -20, -50, -10]


@pytest.fixture(scope="module")
def portal(servers, tmp_path_factory):
    """A real MapServer's WMS, and 1,200 layers far from it, so that clients must page."""
    program, port = Deepsonde(tmp_path_factory.mktemp("catalogue")), free_port()
    box = '<LatLonBoundingBox minx="100" miny="-30" maxx="110" maxy="-20"/>'
    layers = "".join(f"<Layer><Name>well{n}</Name><Title>Well {n}</Title>{box}</Layer>" for n in range(1200))
    get = '<DCPType><HTTP><Get><OnlineResource xlink:href="http://wells.example/wms"/></Get></HTTP></DCPType>'
    (program.folder / "wells.xml").write_text(
        '<WMT_MS_Capabilities version="1.1.1"><Service><Title>Wells</Title></Service>'
        f"<Capability><Request><GetMap>{get}</GetMap></Request><Layer>{layers}</Layer></Capability></WMT_MS_Capabilities>"
    )
    program.run("add", f"{servers.mapserver}/?map=landcover&SERVICE=WMS", "wells.xml")
    program.run("watch", servers.mapserver, "--every", "1h")
    program.run("check", servers.mapserver)
    program.start("serve", "--listen", f"127.0.0.1:{port}")

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until("the portal listens", is_listening)
    yield f"http://127.0.0.1:{port}"
    program.stop()


def assert_draws(address, name):
    answer = WebMapService(address, version="1.1.1").getmap([name], [""], "EPSG:4326", HERE, "image/png", (64, 64))
    assert len(Image.open(io.BytesIO(answer.read())).convert("RGB").getcolors()) == 5


def ogr(source, *options):
    done = subprocess.run(["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", source, *map(str, options)], capture_output=True)
    assert done.returncode == 0 and b"ERROR" not in done.stderr, done.stderr
    return [
        feature["properties"] | {"geometry": feature["geometry"]} for feature in json.loads(done.stdout)["features"]
    ]


def metasearch_filter(words, box):
    west, south, east, north = box
    area = fes.BBox([south, west, north, east], crs="urn:ogc:def:crs:EPSG::4326")
    return [[area, fes.PropertyIsLike("csw:AnyText", words)]]


def test_owslib_searches_through_csw_and_gets_a_working_wms(portal):
    csw = CatalogueServiceWeb(f"{portal}/csw")
    assert (csw.identification.type, csw.provider.name) == ("CSW", "deepsonde")
    csw.getrecords2(metasearch_filter("land cover", ELSEWHERE), esn="full")
    assert LAYER not in [record.uris[0]["name"] for record in csw.records.values()]

    csw.getrecords2(metasearch_filter("land cover", HERE), esn="full", startposition=1)
    [record] = [record for record in csw.records.values() if record.uris[0]["name"] == LAYER]
    assert [round(float(getattr(record.bbox, edge))) for edge in ("minx", "miny", "maxx", "maxy")] == [10, 50, 12, 51]
    csw.getrecordbyid([record.identifier])
    links = {link["scheme"]: link["url"] for link in csw.records[record.identifier].references}
    assert_draws(links["OGC:WMS"], LAYER)


def test_owslib_gets_links_in_summaries_and_may_sort_and_write_cql(portal):
    csw = CatalogueServiceWeb(f"{portal}/csw")
    csw.getrecords2(cql="dc:title like 'Well 11%'", sortby=fes.SortBy([fes.SortProperty("dc:title", "DESC")]))
    assert csw.results == {"matches": 111, "returned": 10, "nextrecord": 11}
    first = next(iter(csw.records.values()))
    assert (first.title, first.references) == ("Well 1199", [{"scheme": "OGC:WMS", "url": "http://wells.example/wms"}])


def test_owslib_searches_through_records_and_gets_a_working_wms(portal):
    records = Records(f"{portal}/records")
    assert records.records() == ["layers"]
    assert "/collections/layers/items" in records.api()["paths"]
    found = records.collection_items("layers", q="land cover", bbox=HERE, limit=10, offset=0)
    assert found["numberMatched"] == found["numberReturned"] > 0
    [hit] = [feature for feature in found["features"] if feature["properties"]["name"] == LAYER]
    ring = hit["geometry"]["coordinates"][0]
    assert [round(edge) for edge in ring[0] + ring[2]] == [10, 50, 12, 51]
    [link] = [link for link in records.collection_item("layers", hit["id"])["links"] if link["type"] == "OGC:WMS"]
    assert_draws(link["href"], link["name"])


def test_gdal_searches_through_csw_and_gets_a_working_wms(portal):
    source = f"CSW:{portal}/csw"
    assert ogr(source, "-spat", *HERE, "-where", "anytext LIKE '%well%' OR source = 'Wells'") == []
    record = ogr(source, "-spat", *HERE, "-where", "anytext LIKE '%land cover%' AND NOT source LIKE 'Well%'")[0]
    assert [round(edge) for edge in record["geometry"]["coordinates"][0][0]] == [10, 50]
    assert_draws(record["references"], LAYER)
    assert (
        len(
            {well["identifier"] for well in ogr(source, "-spat", 105, -25, 106, -24, "-where", "anytext LIKE '%well%'")}
        )
        == 1200
    )


def test_gdal_searches_through_records_and_gets_a_working_wms(portal):
    source = f"OAPIF:{portal}/records/collections/layers"
    found = ogr(source, "-spat", *HERE, "-where", "type = 'dataset' AND land_cover = 'map'")
    [record] = [record for record in found if record["name"] == LAYER]
    assert_draws(record["url"], record["name"])
    wells = ogr(f"OAPIF:{portal}/records", "-oo", "PAGE_SIZE=500", "-where", "host = 'wells.example'")
    assert len({well["id"] for well in wells}) == 1200


def test_promtool_accepts_the_metrics(portal):
    metrics = urlopen(f"{portal}/metrics").read()
    assert b"deepsonde_service_up{" in metrics
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
