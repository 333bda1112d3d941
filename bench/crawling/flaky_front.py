"""A front for the generated web, which lets chosen requests fail as real servers do."""

import asyncio
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass

PORT, BACK_PORT = 8080, 8081


def answer(status: int, body: str = "", media: str = "text/html", *, headers: str = "", missing: int = 0) -> bytes:
    head = f"HTTP/1.1 {status} -\r\nContent-Type: {media}\r\nContent-Length: {len(body.encode()) + missing}\r\n"
    return f"{head}{headers}Connection: close\r\n\r\n{body}".encode()


@dataclass(frozen=True)
class Fault:
    """`None` for a server that never answers. `words` stand in a true account of the fault."""

    reply: bytes | None
    words: tuple[str, ...]


PASSING = [
    Fault(answer(503), ("status 503",)),
    Fault(answer(500, "<h1>Internal Server Error</h1>"), ("status 500",)),
    Fault(answer(429, headers="Retry-After: 1\r\n"), ("status 429", "busy")),
    Fault(answer(200, "<html><h1>Down for maintenance</h1></html>"), ("maintenance", "not a service description")),
    Fault(answer(200, "<html><h1>Rydyn ni ar gau</h1></html>"), ("nearly empty", "not a service description")),
    Fault(answer(200), ("empty",)),
    Fault(answer(200, "<html><p>Cut", missing=5000), ("broke off",)),
    Fault(b"", ("broke off",)),
    Fault(None, ("no complete answer",)),
]
FINAL = [Fault(answer(404), ("status 404",)), Fault(answer(403), ("status 403",))]


def pick(url: str, share: float, faults: list[Fault]) -> Fault | None:
    """The same for each address on every run."""
    number = zlib.crc32(url.encode())
    return faults[number // 1000 % len(faults)] if number % 1000 < share * 1000 else None


class Front:
    """`choose` is given an address and the number of earlier requests for it."""

    def __init__(self) -> None:
        self.choose: Callable[[str, int], Fault | None] = lambda url, earlier: None
        self.requests: dict[str, int] = {}
        self.failed: dict[str, Fault] = {}
        listening = threading.Event()
        threading.Thread(target=lambda: asyncio.run(self.serve(listening)), daemon=True).start()
        listening.wait()

    def restart(self, choose: Callable[[str, int], Fault | None]) -> None:
        self.choose, self.requests, self.failed = choose, {}, {}

    async def serve(self, listening: threading.Event) -> None:
        # The benchmark has a network of its own, in which there is only loopback.
        async with await asyncio.start_server(self.relay, "0.0.0.0", PORT) as server:
            listening.set()
            await server.serve_forever()

    async def relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            writer.write(await self.reply(reader, writer.get_extra_info("sockname")[0]))
            await writer.drain()
        except (OSError, asyncio.IncompleteReadError):
            pass
        finally:
            writer.close()

    async def reply(self, reader: asyncio.StreamReader, host: str) -> bytes:
        target = (await reader.readuntil(b"\r\n\r\n")).split(b" ")[1].decode()
        url = f"http://{host}:{PORT}{target}"
        earlier = self.requests.get(url, 0)
        self.requests[url] = earlier + 1
        if fault := self.choose(url, earlier):
            self.failed[url] = fault
            return await reader.read() if fault.reply is None else fault.reply
        back_reader, back_writer = await asyncio.open_connection(host, BACK_PORT)
        back_writer.write(f"GET {target} HTTP/1.1\r\nHost: {host}:{PORT}\r\nConnection: close\r\n\r\n".encode())
        try:
            return await back_reader.read()
        finally:
            back_writer.close()
