"""Slow hosts: a thousand at once in one process, and shared among four workers on PostgreSQL."""

import tempfile
import time
from pathlib import Path

from . import crawls
from .postgres import postgres
from .slow_web import SlowWeb

DELAY = 0.2
LEAST_SPEED_UP = 3.5


def slow_hosts(_: Path) -> bool:
    """Twenty further hosts never answer; the others must not wait for them."""
    with SlowWeb(1000, 5, seconds=2, silent_hosts=20).served() as web, tempfile.TemporaryDirectory() as data:
        options = ["--data", data, "--timeout", "20", "--delay", str(DELAY)]
        crawls.finish(crawls.start_crawl(web.write_seeds(Path(data, "seeds")), *options))
    least = (web.pages_per_host + 1) * (web.seconds + DELAY) - DELAY
    print(f"{len(web.fetches())} pages in {web.duration():.1f} s, where one host alone takes {least:.1f} s")
    print(f"{web.most_at_once()} hosts were answering at once")
    return len(web.fetches()) == 5000 and web.most_at_once() >= 1000 and web.duration() < 1.3 * least


def four_workers(_: Path) -> bool:
    seconds, sound = {}, True
    with postgres() as server:
        for count in (1, 4):
            with SlowWeb(1024, 8, seconds=0.5).served() as web, tempfile.TemporaryDirectory() as data:
                options = [
                    "--database",
                    server.new_database(f"of{count}"),
                    "--connections",
                    "64",
                    "--delay",
                    str(DELAY),
                ]
                seeds, start = web.write_seeds(Path(data, "seeds")), time.monotonic()
                for worker in [crawls.start_crawl(seeds, "--data", f"{data}/{n}", *options) for n in range(count)]:
                    crawls.finish(worker)
                seconds[count] = time.monotonic() - start
            fetches, pause = web.fetches(), web.shortest_pause()
            repeats = fetches.total() - len(fetches)
            print(
                f"{count}: {len(fetches)} pages in {seconds[count]:.1f} s, {repeats} twice, least pause {pause:.3f} s"
            )
            sound &= len(fetches) == web.hosts * web.pages_per_host and repeats == 0 and pause >= DELAY
    print(f"Four are {seconds[1] / seconds[4]:.2f} times as fast as one")
    return sound and seconds[1] / seconds[4] >= LEAST_SPEED_UP
