"""Measures the readers of service descriptions: beside OWSLib, and on one very large document."""

import gzip
import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import rig
from owslib.wms import WebMapService

ROUNDS = 5
LEAST_RATIO, MOST_SECONDS, MOST_MEGABYTES = 30, 10, 1000
LAYERS = 100_000


def beside_owslib(scratch: Path) -> bool:
    """The WMS documents that OWSLib reads right, from bytes in memory; the best time of each, on both sides."""
    folder = rig.SHARED / "capabilities"
    rows = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    documents = [
        (gzip.decompress((folder / row["file"]).read_bytes()), row["version"])
        for row in rows
        if row["kind"] == "wms" and row["owslib_ok"]
    ]
    files = [scratch / f"{number}.xml" for number in range(len(documents))]
    for file, (content, _) in zip(files, documents, strict=True):
        file.write_bytes(content)

    def owslib_seconds(content: bytes, version: str) -> float:
        start = time.process_time()
        WebMapService("http://127.0.0.1/", version="1.3.0" if version == "1.3.0" else "1.1.1", xml=content)
        return time.process_time() - start

    warnings.simplefilter("ignore")
    ours = float(
        subprocess.check_output(["cargo", "bench", "-q", "-p", "ogc", "--bench", "descriptions", "--", *files])
    )
    theirs = sum(min(owslib_seconds(*document) for _ in range(ROUNDS)) for document in documents)
    megabytes = sum(len(it) for it, _ in documents) / 1e6
    print(
        f"{len(files)} documents, {megabytes:.1f} MB: {megabytes / ours:.0f} MB/s, OWSLib {megabytes / theirs:.1f} MB/s"
    )
    print(f"{theirs / ours:.1f} times as fast")
    return theirs / ours >= LEAST_RATIO


def large_description(path: Path, layers: int) -> str:
    """Layers of about a kilobyte, as GeoServer writes them."""
    words = ["land", "cover", "survey", "river", "Straße", "forest", "parcel", "district", "annual", "soil", "of"]
    with path.open("w") as file:
        file.write('<WMS_Capabilities version="1.3.0"><Service><Title>Large</Title>')
        file.write('<OnlineResource href="http://127.0.0.1/wms"/></Service><Capability><Layer><CRS>EPSG:4326</CRS>')
        for n in range(layers):
            text = " ".join(words[(n + place * place) % len(words)] for place in range(51))
            west, south = n % 340 - 170, n % 160 - 80
            file.write(
                f'<Layer queryable="1"><Name>store:layer_{n}</Name><Title>{text[:30]} {n}</Title>'
                f"<Abstract>{text}</Abstract>"
                f"<KeywordList><Keyword>features</Keyword><Keyword>layer_{n}</Keyword></KeywordList><CRS>EPSG:3857</CRS>"
                f"<EX_GeographicBoundingBox><westBoundLongitude>{west}.25</westBoundLongitude>"
                f"<eastBoundLongitude>{west + 2}.75</eastBoundLongitude>"
                f"<southBoundLatitude>{south}.25</southBoundLatitude>"
                f"<northBoundLatitude>{south + 2}.75</northBoundLatitude></EX_GeographicBoundingBox>"
                "<Style><Name>polygon</Name><Title>Default polygon</Title><LegendURL><Format>image/png</Format>"
                f'<OnlineResource href="http://127.0.0.1/wms?request=GetLegendGraphic&amp;layer=layer_{n}"/>'
                "</LegendURL></Style></Layer>\n"
            )
        file.write("</Layer></Capability></WMS_Capabilities>")
    return str(path)


def very_large(scratch: Path) -> bool:
    data = ["--data", str(scratch / "data")]
    add = [rig.BINARY, "add", large_description(scratch / "large.xml", LAYERS), *data]
    cost = json.loads(subprocess.check_output([sys.executable, rig.TESTWEB / "measure.py", "--", *add]))
    stored = rig.objects("status", "--json", *data)[0]["layers"]
    megabytes = (scratch / "large.xml").stat().st_size / 1e6
    print(f"{megabytes:.0f} MB, {stored} layers in {cost['wall_s']} s ({cost['cpu_s']} CPU), {cost['peak_rss_mb']} MB")
    too_large = large_description(scratch / "large.xml", LAYERS * 3 // 2)
    refusal = subprocess.run([rig.BINARY, "add", too_large, *data], capture_output=True, text=True).stderr
    print(refusal, end="")
    is_within = cost["wall_s"] < MOST_SECONDS and cost["peak_rss_mb"] < MOST_MEGABYTES
    return stored == LAYERS and is_within and "over the limit" in refusal


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if all([beside_owslib(Path(folder)), very_large(Path(folder))]) else 1)
