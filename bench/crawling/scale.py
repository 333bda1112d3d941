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
    """wget2 shows what the machine adds: the small web may be served from memory, and the large one from the disk."""
    costs = []
    for pages in (20_000, 200_000):
        out = crawls.web(folder, pages)
        ours, theirs = crawls.measured_crawl(out, "--topic", "none"), crawls.measured(out, crawls.wget2(out))
        costs.append(1e6 / ours["rate"])
        print(f"{ours['pages']} pages: {costs[-1]:.0f} CPU µs each, {ours['peak_rss_mb']} MB;", end=" ")
        print(f"wget2: {1e6 / theirs['rate']:.0f} µs")
    shutil.rmtree(out)
    return bool(costs[1] / costs[0] <= MOST_GROWTH)
