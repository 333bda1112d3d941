"""What all benchmarks share: the binary, the data, and the choice of parts on the command line."""

import argparse
import asyncio
import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("SHARED", ROOT.parent / "shared")).resolve()
TESTWEB = SHARED / "testweb"
BINARY = str(Path(os.environ.get("DEEPSONDE", ROOT / "target/release/deepsonde")).resolve())
# Keeps what takes long to make: peers, tools and generated webs.
TOOLS = Path(os.environ.get("DEEPSONDE_TOOLS", Path(tempfile.gettempdir(), "deepsonde-tools")))
# Figures must not depend on a model that the user happens to have. Those that need one ask for it.
os.environ.setdefault("DEEPSONDE_MODEL", "none")

Row = dict[str, Any]


def objects(*arguments: str) -> list[Row]:
    """The JSON lines that a command prints."""
    done = subprocess.run([BINARY, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"deepsonde {arguments[0]} failed: {done.stderr}")
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def clones() -> Path:
    """The folder with real pages and applications."""
    if "CLONES" not in os.environ:
        sys.exit(f"Set CLONES to a folder with the real pages and applications: see {SHARED / 'apps/README.md'}")
    return Path(os.environ["CLONES"])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(start: Callable[[], Awaitable[asyncio.Server]]) -> Iterator[None]:
    """Runs a server for many connections in a thread of its own."""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    listening, ending = threading.Event(), threading.Event()

    async def serve() -> None:
        server = await start()
        listening.set()
        await asyncio.to_thread(ending.wait)
        server.close()

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    listening.wait()
    try:
        yield
    finally:
        ending.set()
        thread.join()


def isolate() -> None:
    """Starts the benchmark again in a network of its own, which has only loopback."""
    if not os.environ.get("DEEPSONDE_ISOLATED"):
        os.environ["DEEPSONDE_ISOLATED"] = "1"
        os.execvp("unshare", ["unshare", "--net", sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def run_parts(parts: Mapping[str, Callable[[Path], bool]], about: str | None, keep: Path | None = None) -> int:
    """Each part gets a folder for what it builds, and says whether it met its target."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", default=keep, help="keep what is built, or use it again")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        missed = [name for name in args.parts or parts if not parts[name](folder)]
    print(f"Missed the target: {', '.join(missed)}" if missed else "All targets met")
    return 1 if missed else 0
