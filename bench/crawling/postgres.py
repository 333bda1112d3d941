"""A PostgreSQL server that can be stopped and started again."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rig import free_port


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
