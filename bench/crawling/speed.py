"""Pages for each CPU second beside three other crawlers, and how early the map pages are reached."""

import shutil
import subprocess
import sys
from pathlib import Path

import rig

from . import crawls

ROUNDS = 3
LEAST_RATIOS = {"Scrapy": 7.0, "spider-rs": 1.5, "wget2": 0.8}


def peers(folder: Path, seeds: Path) -> dict[str, list[str]]:
    scrapy, spider = folder / "scrapy", folder / "spider-rs"
    if not (scrapy / "bin/scrapy").exists():
        subprocess.run([sys.executable, "-m", "venv", scrapy], check=True)
        subprocess.run([scrapy / "bin/pip", "install", "-q", "scrapy", "uvloop"], check=True)
    if not (spider / "target/release/spider-peer").exists():
        shutil.copytree(rig.TESTWEB / "peers/spider-rs", spider, dirs_exist_ok=True)
        subprocess.run(["cargo", "build", "-q", "--release", "--target-dir", "target"], cwd=spider, check=True)
    return {
        "wget2": crawls.wget2(seeds.parent),
        "spider-rs": ["env", "SPIDER_MAX_SIZE_BYTES=10000000", f"{spider}/target/release/spider-peer"]
        + seeds.read_text().split(),
        "Scrapy": [f"{scrapy}/bin/scrapy", "runspider", f"{rig.TESTWEB}/peers/scrapy_spider.py"]
        + ["-s", "ASYNCIO_EVENT_LOOP=uvloop.Loop", "-a", f"seeds={seeds}", "-O", "services.jsonl"],
    }


def finds_all(run: rig.Row) -> bool:
    """Speed counts for nothing if it is bought with services."""
    found, total = map(int, run["services"].split("/"))
    return 0 < total == found


def beside_peers(folder: Path) -> bool:
    """The best of alternating rounds, since load only ever slows a run. Scrapy takes long and runs once."""
    out = crawls.web(folder, 20_000)
    commands = peers(folder, out / "seeds.txt")
    results: dict[str, list[rig.Row]] = {name: [] for name in ["deepsonde", *commands]}
    for number in range(ROUNDS):
        results["deepsonde"].append(crawls.measured_crawl(out, "--topic", "land-cover"))
        for name, command in commands.items():
            if name != "Scrapy" or number == 0:
                results[name].append(crawls.measured(out, command))
    best = {name: max(runs, key=lambda run: run["rate"]) for name, runs in results.items()}
    ratios = {name: best["deepsonde"]["rate"] / run["rate"] for name, run in best.items()}
    for name, run in best.items():
        print(
            f"{name:10} {run['rate']:5.0f} pages a CPU second (deepsonde: {ratios[name]:.2f} times), "
            f"{run['peak_rss_mb']} MB, {run['pages']} pages, {run['services']} services"
        )
    is_whole = all(finds_all(run) for run in results["deepsonde"])
    return is_whole and all(ratios[name] >= least for name, least in LEAST_RATIOS.items())


def focus(_: Path) -> bool:
    return (
        subprocess.run([sys.executable, rig.SHARED / "score/crawl.py", "--focus", "--product", rig.BINARY]).returncode
        == 0
    )
