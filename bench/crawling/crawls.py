"""Generated webs, and crawls of them."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from rig import BINARY, TESTWEB, Row


def start_crawl(seeds: Path, *options: str) -> subprocess.Popen[str]:
    command = [BINARY, "crawl", "--seeds", str(seeds), "--allow-private=127.0.0.0/8", "--topic", "none", *options]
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


def wget2(out: Path) -> list[str]:
    options = "--quiet --recursive --level=20 --span-hosts --delete-after --max-threads=8 --tries=1 --no-cookies"
    return ["wget2", *options.split(), f"--input-file={out}/seeds.txt"]


def measured(out: Path, command: list[str]) -> Row:
    """Runs a crawler in a network of its own; gives its cost and what the server saw."""
    with tempfile.TemporaryDirectory() as scratch:
        run = [str(TESTWEB / "run.sh"), "web", str(out), "--", *command]
        printed = subprocess.check_output(run, cwd=scratch, stderr=subprocess.DEVNULL)
    cost, tally = map(json.loads, printed.splitlines()[-2:])
    return {**cost, **tally, "rate": tally["pages"] / cost["cpu_s"]}


def measured_crawl(out: Path, *options: str) -> Row:
    places = ["--seeds", str(out / "seeds.txt"), "--data", "data"]
    result = measured(out, [BINARY, "crawl", *places, "--allow-private", "--delay", "0", *options])
    if result["end"] != "exit 0":
        raise RuntimeError(f"the crawl ended with {result['end']}")
    return result
