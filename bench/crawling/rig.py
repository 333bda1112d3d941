"""The product, the generated webs and a PostgreSQL server."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("SHARED", ROOT.parent / "shared"))
PRODUCT = os.environ.get("DEEPSONDE", str(ROOT / "target/release/deepsonde"))
TOOLS = Path(os.environ.get("DEEPSONDE_TOOLS", Path(tempfile.gettempdir(), "deepsonde-tools")))
TESTWEB = SHARED / "testweb"

Record = dict[str, Any]


def objects(*arguments: str) -> list[Record]:
    return [json.loads(line) for line in subprocess.check_output([PRODUCT, *arguments]).splitlines()]


def start_crawl(seeds: Path, *options: str) -> subprocess.Popen[str]:
    command = [PRODUCT, "crawl", "--seeds", str(seeds), "--allow-private=127.0.0.0/8", "--topic", "none", *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(crawl: subprocess.Popen[str]) -> None:
    said = crawl.communicate()[1]
    if crawl.returncode != 0:
        raise RuntimeError(f"the crawl failed: {said}")


def web(folder: Path, pages: int, port: int = 8080) -> Path:
    """A generated web of a hundred pages for each host."""
    out = folder / f"web-{pages}-{port}"
    if not (out / "truth.json").exists():
        shutil.rmtree(out, ignore_errors=True)
        size = ["--hosts", str(pages // 100), "--pages", str(pages), "--port", str(port)]
        subprocess.run([TESTWEB / "generate.py", out, *size], check=True)
    return out


def measured(out: Path, command: list[str]) -> Record:
    """Runs a crawler in a network of its own; gives its cost and what the server saw."""
    with tempfile.TemporaryDirectory() as scratch:
        run = [str(TESTWEB / "run.sh"), "web", str(out), "--", *command]
        printed = subprocess.check_output(run, cwd=scratch, stderr=subprocess.DEVNULL)
    cost, tally = map(json.loads, printed.splitlines()[-2:])
    return {**cost, **tally, "rate": tally["pages"] / cost["cpu_s"]}


def measured_crawl(out: Path, *options: str) -> Record:
    places = ["--seeds", str(out / "seeds.txt"), "--data", "data"]
    result = measured(out, [PRODUCT, "crawl", *places, "--allow-private", "--delay", "0", *options])
    if result["end"] != "exit 0":
        raise RuntimeError(f"the crawl ended with {result['end']}")
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@dataclass
class Postgres:
    folder: Path
    port: int

    def run(self, program: str, *arguments: str) -> None:
        programs = max(Path("/usr/lib/postgresql").iterdir()) / "bin"
        user = "postgres" if os.geteuid() == 0 else None
        subprocess.run(
            [programs / program, *arguments], check=True, user=user, cwd=self.folder, stdout=subprocess.DEVNULL
        )

    def control(self, action: str) -> None:
        options = f"-p {self.port} -k {self.folder} -c listen_addresses=127.0.0.1"
        self.run("pg_ctl", action, "-D", "cluster", "-l", "log", "-m", "immediate", "-o", options, "-w")

    def new_database(self, name: str) -> str:
        self.run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "bench", name)
        return f"postgres://bench@127.0.0.1:{self.port}/{name}"


@contextlib.contextmanager
def postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as scratch:
        if os.geteuid() == 0:
            shutil.chown(scratch, "postgres")
        server = Postgres(Path(scratch), free_port())
        server.run("initdb", "-D", "cluster", "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-sync")
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop")
