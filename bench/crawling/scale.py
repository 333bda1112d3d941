"""Memory and restart time with ten million queued addresses, and the cost of a page as the web grows."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import rig

from . import crawls

HOSTS, ADDRESSES_PER_HOST = 100_000, 100
MOST_MEGABYTES, MOST_RESTART_SECONDS, MOST_GROWTH = 500, 10, 1.15


def long_queue(folder: Path) -> bool:
    """The queued hosts refuse connections; the pages that are crawled are those of a generated web."""
    out = crawls.web(folder, 20_000)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        seeds, data = Path(scratch, "seeds.txt"), f"{scratch}/data"
        with seeds.open("w") as file:
            for number in range(HOSTS):
                origin = f"http://127.{1 + number // 62_500}.{number // 250 % 250}.{1 + number % 250}:8080"
                file.writelines(f"{origin}/articles/item-{page}.html\n" for page in range(ADDRESSES_PER_HOST))
        crawl = [rig.BINARY, "crawl", "--data", data, "--allow-private", "--topic", "none"]

        def cost(seconds: int, *options: str) -> rig.Row:
            measure = [sys.executable, str(rig.TESTWEB / "measure.py"), "--seconds", str(seconds), "--"]
            return dict(json.loads(subprocess.check_output([*measure, *crawl, *options], stderr=subprocess.DEVNULL)))

        planting, restart = (cost(3000, "--seeds", str(seeds), "--max-pages", "0") for _ in range(2))
        queued = rig.objects("status", "--json", "--data", data)[0]["queued"]
        crawling = crawls.measured(out, ["timeout", "-sINT", "30", *crawl, "--seeds", str(out / "seeds.txt")])
        size = sum(file.stat().st_size for file in Path(data).iterdir()) / 1e6
    print(
        f"{queued} queued in {size:.0f} MB on disk: planted in {planting['wall_s']} s and {planting['peak_rss_mb']} MB"
    )
    print(f"The same command again: {restart['wall_s']} s, {restart['peak_rss_mb']} MB")
    print(f"Crawling for 30 s: {crawling['peak_rss_mb']} MB")
    within_memory = all(run["peak_rss_mb"] < MOST_MEGABYTES for run in (planting, restart, crawling))
    return queued == HOSTS * ADDRESSES_PER_HOST and within_memory and restart["wall_s"] < MOST_RESTART_SECONDS


def flat_cost(folder: Path) -> bool:
    small = crawls.measured_crawl(crawls.web(folder, 20_000), "--topic", "none")
    large_web = crawls.web(folder, 200_000)
    large = crawls.measured_crawl(large_web, "--topic", "none")
    shutil.rmtree(large_web)
    for run in (small, large):
        print(f"{run['pages']} pages: {1e6 / run['rate']:.0f} CPU µs each, {run['peak_rss_mb']} MB")
    return bool(small["rate"] / large["rate"] <= MOST_GROWTH)
