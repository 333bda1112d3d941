"""Fixtures for the tests with real servers and clients. The servers come from the shared data folder."""

import contextlib
import itertools
import json
import os
import re
import signal
import socket
import subprocess
import threading
import time
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("SHARED", ROOT.parent / "shared"))
BINARY = Path(os.environ.get("DEEPSONDE", ROOT / "target/release/deepsonde")).resolve()


def free_port(count=1):
    """The first of `count` free ports in a row, below the range that the system hands out by itself."""
    while True:
        first = 10_000 + uuid.uuid4().int % 20_000
        with contextlib.suppress(OSError):
            for port in range(first, first + count):
                socket.create_server(("127.0.0.1", port)).close()
            return first


def wait_until(what, holds, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.1)
    return result


class Deepsonde:
    """The binary with a store of its own, private addresses allowed, and no delay."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {
            "HOME": str(folder),
            "DEEPSONDE_DATA": str(folder / "data"),
            "DEEPSONDE_ALLOW_PRIVATE": "127.0.0.0/8",
            "DEEPSONDE_DELAY": "0",
        }
        self.processes = []

    def run(self, *arguments, **options):
        command = [BINARY, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments, "--json").splitlines()]

    def start(self, *arguments, **options):
        process = subprocess.Popen([BINARY, *map(str, arguments)], env=self.env, cwd=self.folder, **options)
        self.processes.append(process)
        return process

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def deepsonde(tmp_path):
    program = Deepsonde(tmp_path)
    yield program
    program.stop()


@contextlib.contextmanager
def web_site(answer, host="127.0.0.2"):
    """Serves `answer(path)`, a media type and a text or None, and gives the site's address."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            found = answer(self.path.partition("?")[0])
            media_type, text = found or ("text/plain", "")
            self.send_response(200 if found else 404)
            self.send_header("Content-Type", media_type)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{host}:{server.server_port}"
        server.shutdown()


@dataclass
class Servers:
    mapserver: str
    mapproxy: str
    pycsw: str
    pygeoapi: str
    folder: Path
    pids: dict


@contextlib.contextmanager
def real_servers(folder, *options):
    """MapServer, MapProxy, pycsw and pygeoapi. $SERVERS may name a folder in which they are already installed."""
    if installed := os.environ.get("SERVERS"):
        for environment in Path(installed).resolve().glob("venv-*"):
            (folder / environment.name).symlink_to(environment)
    port = free_port(4)
    command = [SHARED / "servers/start", folder, str(port), *options]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)
    try:
        said = list(itertools.takewhile(lambda line: line.strip() != "ready", process.stdout))
        pids = {name: int(pid) for name, pid in re.findall(r"(\w+) \(pid (\d+)\)", "".join(said))}
        assert len(pids) == 4, f"see the logs in {folder}"
        yield Servers(*(f"http://127.0.0.1:{port + offset}" for offset in range(4)), folder, pids)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    with real_servers(tmp_path_factory.mktemp("servers")) as running:
        yield running
