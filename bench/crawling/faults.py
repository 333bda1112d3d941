"""A crawl that is disturbed must end in the same catalogue as one that is not."""

import contextlib
import random
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import rig

from . import crawls
from .postgres import postgres

PAGES, PORT = 4000, 18080
# Slow enough for twenty kills to fall within one crawl.
PACE = ["--delay", "0.05"]


@dataclass
class Trial:
    seeds: Path
    scratch: Path

    def crawl(self, store: list[str]) -> subprocess.Popen[str]:
        return crawls.start_crawl(self.seeds, *PACE, *store)

    def store(self, name: str, database: str | None = None) -> list[str]:
        return ["--data", str(self.scratch / name), *(["--database", database] if database else [])]


def catalogue(store: list[str]) -> list[object]:
    """Services and layers, without the dates and the identifiers, which depend on the alias found first."""
    services = rig.objects("services", "--json", *store)
    layers = [
        (it["url"], it["name"], it["title"], it["bbox"])
        for it in rig.objects("search", "--json", "--limit", "10000", *store)
    ]
    failed = [it["url"] for it in rig.objects("services", "--failed", "--json", *store)]
    return [[(it["url"], it["title"], it["aliases"], it["found_in"]) for it in services], sorted(layers), failed]


def wait_for_pages(store: list[str], pages: int) -> None:
    while rig.objects("status", "--json", *store)[0]["pages"] < pages:
        time.sleep(0.2)


@contextlib.contextmanager
def served(out: Path) -> Iterator[None]:
    nginx = subprocess.Popen(["nginx", "-p", out, "-c", "nginx.conf", "-e", "error.log"])
    try:
        host = (out / "seeds.txt").read_text().split("/")[2].partition(":")[0]
        while nginx.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex((host, PORT)) == 0:
                    break
            time.sleep(0.1)
        yield
    finally:
        nginx.terminate()
        nginx.wait()


def compared(disturb: Callable[[Trial], list[object]]) -> Callable[[Path], bool]:
    def part(folder: Path) -> bool:
        out = crawls.web(folder, PAGES, PORT)
        with served(out), tempfile.TemporaryDirectory() as scratch:
            trial = Trial(out / "seeds.txt", Path(scratch))
            crawls.finish(trial.crawl(trial.store("calm")))
            expected, found = catalogue(trial.store("calm")), disturb(trial)
            services = len(rig.objects("services", "--json", *trial.store("calm")))
        print(f"{disturb.__name__}: {'the same' if found == expected else 'ANOTHER'} catalogue of {services} services")
        return found == expected and services > 0

    return part


@compared
def kills(trial: Trial) -> list[object]:
    store, moments = trial.store("killed"), random.Random()
    for _ in range(20):
        crawl = trial.crawl(store)
        time.sleep(moments.uniform(0, 0.8))
        if crawl.poll() is not None:
            raise RuntimeError(f"the crawl ended before its kill: {crawl.communicate()[1]}")
        crawl.kill()
        crawl.wait()
    crawls.finish(trial.crawl(store))
    return catalogue(store)


@compared
def full_disk(trial: Trial) -> list[object]:
    """Needs the right to mount a small file system."""
    disk, store = trial.scratch / "disk", trial.store("disk")
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
    try:
        said = trial.crawl(store).communicate()[1]
        if "the disk is full" not in said:
            raise RuntimeError(f"the full disk is not named: {said}")
        subprocess.run(["mount", "-o", "remount,size=200m", disk], check=True)
        crawls.finish(trial.crawl(store))
        return catalogue(store)
    finally:
        subprocess.run(["umount", disk], check=True)


@compared
def database_restart(trial: Trial) -> list[object]:
    with postgres() as server:
        store = trial.store("worker", server.new_database("restarted"))
        crawl = trial.crawl(store)
        wait_for_pages(store, PAGES // 4)
        server.control("stop")
        time.sleep(3)
        server.control("start")
        crawls.finish(crawl)
        return catalogue(store)


@compared
def dead_worker(trial: Trial) -> list[object]:
    """A backup is made mid-crawl as well; crawled to its end on SQLite, it must give the same catalogue too."""
    with postgres() as server:
        database, backup = server.new_database("shared"), str(trial.scratch / "backup")
        doomed, survivor = (trial.crawl(trial.store(name, database)) for name in ("doomed", "survivor"))
        store = trial.store("survivor", database)
        wait_for_pages(store, PAGES // 4)
        doomed.kill()
        rig.objects("backup", backup, *store)
        crawls.finish(survivor)
        rig.objects("restore", backup, *trial.store("restored"))
        crawls.finish(trial.crawl(trial.store("restored")))
        return catalogue(store) if catalogue(store) == catalogue(trial.store("restored")) else []
