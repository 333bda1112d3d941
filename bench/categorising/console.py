"""The console's lists over HTTP, as a logged-in editor gets them."""

import http.client
import subprocess
import time
import urllib.parse
from pathlib import Path

from rig import BINARY
from searching.product import serving

TARGET_SECONDS = 0.1
PASSWORD = "several plain words"
SORTS = ["host", "address", "rating", "status", "created", "changed", "surveyed", "reported"]
CONDITIONS = {
    "sites": [
        "",
        "category=list-0",
        "category=list-19",
        "category=Travel",
        "status=new",
        "status=classified",
        "status=approved",
        "host=ka",
        "host=*tomi",
        "host=*tom",
        "host=*online",
        "host=*tomi&category=list-0",
        "q=hotel",
        "q=online+free",
        "category=list-0&status=new",
        "min_rating=1",
        "offset=5000",
    ],
    "pages": ["", "q=hotel", "q=online+free", "category=Travel", "host=site1"],
}
OTHER_PAGES = ["", "/review", "/categories", "/examples", "/audit", "/audit?action=site.classify", "/crawl"]


def addresses() -> list[str]:
    orders = [f"sort={sort}&descending={way}" for sort in SORTS for way in ("false", "true")]
    lists = [f"/{kind}?{it}&{order}" for kind, own in CONDITIONS.items() for it in own for order in orders]
    return [f"/console{path}" for path in lists + OTHER_PAGES]


def log_in(connection: http.client.HTTPConnection) -> str:
    form = urllib.parse.urlencode({"name": "bench", "password": PASSWORD})
    connection.request("POST", "/login", form, {"Content-Type": "application/x-www-form-urlencoded"})
    with connection.getresponse() as answer:
        answer.read()
        return answer.headers["Set-Cookie"].partition(";")[0]


def measure(data: Path) -> bool:
    """Each page is asked for once, after the summary and the review page have loaded the profiles."""
    subprocess.run(
        [BINARY, "users", "add", "bench", "--role", "editor", "--data", data], input=PASSWORD.encode(), check=True
    )
    with serving(data) as server:
        connection = server.connection
        headers = {"Cookie": log_in(connection), "Accept-Encoding": "gzip"}

        def load(path: str) -> tuple[float, float, str]:
            start, used = time.monotonic(), server.cpu_seconds()
            connection.request("GET", path, headers=headers)
            with connection.getresponse() as answer:
                if not answer.read() or answer.status != 200:
                    raise RuntimeError(f"{path} answers with status {answer.status}")
            return time.monotonic() - start, server.cpu_seconds() - used, path

        load("/console")
        load("/console/review")
        loads = [load(path) for path in addresses()]
    for name, times in ("elapsed", sorted(it[0] for it in loads)), ("server's CPU", sorted(it[1] for it in loads)):
        median, tail, most = (times[place] * 1000 for place in (len(times) // 2, len(times) * 95 // 100, -1))
        over = sum(seconds >= TARGET_SECONDS for seconds in times)
        print(f"  {len(loads)} console pages over HTTP, {name}: median {median:.0f} ms,", end="")
        print(f" 95th percentile {tail:.0f} ms, slowest {most:.0f} ms, {over} over 100 ms")
    slow = sorted((it for it in loads if it[0] >= TARGET_SECONDS), key=lambda it: -it[1])
    for elapsed, used, path in slow[:20]:
        print(f"    {elapsed * 1000:.0f} ms ({used * 1000:.0f} ms of CPU): {path}")
    return not slow
