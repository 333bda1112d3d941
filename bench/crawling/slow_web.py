"""Many hosts on loopback that are slow to answer, with a log of every request."""

import asyncio
import contextlib
import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import rig


@dataclass
class SlowWeb:
    """On each host, the home page links to all the others."""

    hosts: int
    pages_per_host: int
    seconds: float
    silent_hosts: int = 0
    port: int = field(default_factory=rig.free_port)
    log: list[tuple[str, str, float, float]] = field(default_factory=list)

    def addresses(self) -> list[str]:
        return [f"127.3.{number // 250}.{1 + number % 250}" for number in range(self.hosts + self.silent_hosts)]

    def write_seeds(self, path: Path) -> Path:
        path.write_text("".join(f"http://{address}:{self.port}/\n" for address in self.addresses()))
        return path

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, silent: set[str]) -> None:
        host = writer.get_extra_info("sockname")[0]
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                start = time.monotonic()
                await asyncio.sleep(3600 if host in silent else self.seconds)
                links = "".join(f'<a href="/page/{number}">next</a>' for number in range(1, self.pages_per_host))
                body = f"<p>{path}</p>{links}"
                self.log.append((host, path, start, time.monotonic()))
                writer.write(
                    f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
                )
        writer.close()

    @contextlib.contextmanager
    def served(self) -> Iterator["SlowWeb"]:
        converse = partial(self.converse, silent=set(self.addresses()[self.hosts :]))
        with rig.serving(lambda: asyncio.start_server(converse, self.addresses(), self.port)):
            yield self

    def fetches(self) -> Counter[tuple[str, str]]:
        return Counter((host, path) for host, path, *_ in self.log if path != "/robots.txt")

    def shortest_pause(self) -> float:
        """From the end of an answer to the host's next request; negative if two overlapped."""
        by_host = defaultdict(list)
        for host, _, start, end in self.log:
            by_host[host].append((start, end))
        return min(b[0] - a[1] for times in by_host.values() for a, b in itertools.pairwise(sorted(times)))

    def most_at_once(self) -> int:
        steps = sorted([(start, 1) for *_, start, _ in self.log] + [(end, -1) for *_, end in self.log])
        return max(itertools.accumulate(step for _, step in steps))

    def duration(self) -> float:
        return max(end for *_, end in self.log) - min(start for *_, start, _ in self.log)
