"""The scanner beside the bare parsers and, where $CLONES holds the real applications, beside both baselines."""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from rig import BINARY, SHARED

BENCH = os.environ.get("READING_BENCH", "cargo bench -q -p scan --features peers --bench reading --").split()
MANIFEST = SHARED / "apps/dev.jsonl"
BUNDLE_BYTES = 200_000
MAP_CODE = re.compile(r"leaflet|ol-viewport|ol\.Map|OpenLayers|mapboxgl|maplibre|esri|cesium", re.I)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(what: str, files: list[Path], bare: str) -> None:
    rows = [json.loads(line) for line in output(*BENCH, *files).splitlines()]
    ratios = sorted(row["seconds"] / row["bare_seconds"] for row in rows)
    size, time = (median(row[field] for row in rows) for field in ["bytes", "seconds"])
    print(f"{len(rows)} {what}: median {size / 1000:.0f} KB in {time * 1000:.3f} ms;", end=" ")
    print(f"{median(ratios):.2f} times {bare} ({ratios[0]:.2f} to {ratios[-1]:.2f})")


def plain_pages(folder: Path) -> None:
    output(sys.executable, SHARED / "testweb/generate.py", folder, "--hosts", "20", "--pages", "400")
    pages = [page for page in sorted(folder.rglob("*.html")) if not MAP_CODE.search(page.read_text())]
    compare("pages without a map", pages[:200], "html5gum's tokenising")


def score_table(clones: str, cache: Path) -> None:
    baseline = f"{sys.executable} {SHARED / 'score/baselines.py'}"
    scanners = [f"{BINARY} scan", f"{baseline} rules2016", f"{baseline} strings"]
    table: dict[tuple[str, str], list[str]] = {}
    for scanner in scanners:
        options: list[str | Path] = ["--clones", clones, "--cache", cache, "--scanner", scanner]
        report = output(sys.executable, SHARED / "score/apps.py", MANIFEST, *options)
        print(report.splitlines()[-1])
        for group, count, recall, precision in re.findall(r"(\S+) +(\d+) apps  recall (\S+)  precision (\S+)", report):
            table.setdefault((group, count), []).append(f"{recall} / {precision}")
    for row, cells in table.items():
        print("|", " | ".join([*row, *cells]), "|")


def root_of(app: dict[str, Any], cache: Path) -> Path:
    """Where the scorer has written the application's files."""
    return cache / f"{app['repo']}-{app['commit'][:10]}-{app['root']}".replace("/", "+")


def processor_seconds(app: dict[str, Any], root: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [
        BINARY,
        "scan",
        root / app["entry"],
        "--root",
        root,
        "--base-url",
        "http://site.test" + app.get("base", "/"),
    ]
    subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def bundles_of(app: dict[str, Any], root: Path) -> list[Path]:
    page = (root / app["entry"]).read_text(errors="replace")
    named = [file for file in root.rglob("*.js") if file.name in page and file.stat().st_size > BUNDLE_BYTES]
    return [file for file in named if MAP_CODE.search(file.read_text(errors="replace"))]


def applications(clones: str, cache: Path) -> None:
    score_table(clones, cache)
    options: list[str | Path] = ["--data", "--clones", clones, "--cache", cache, "--scanner", f"{BINARY} scan"]
    report = output(sys.executable, SHARED / "score/apps.py", SHARED / "apps/data.jsonl", *options)
    print("Tiles, files and STAC:", report.splitlines()[-1])
    apps = [(app, root_of(app, cache)) for app in map(json.loads, MANIFEST.read_text().splitlines())]
    apps = [(app, root) for app, root in apps if root.exists()]
    times = sorted(min(processor_seconds(app, root) for _ in range(3)) * 1000 for app, root in apps)
    print(f"{len(apps)} applications: median {median(times):.0f} ms, slowest {times[-1]:.0f} ms of processor time")
    bundles = {file for app, root in apps if "bundle" in app["styles"] for file in bundles_of(app, root)}
    compare("bundles with a map", sorted(bundles), "oxc's parsing and scope analysis")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        plain_pages(Path(scratch, "web"))
        if clones := os.environ.get("CLONES"):
            applications(clones, Path(os.environ.get("APPS_CACHE", scratch)))
        else:
            print(f"Set CLONES to measure the real applications too: see {SHARED / 'apps/README.md'}")
