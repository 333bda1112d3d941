"""Crawls the generated web through a front that fails, for a moment or for good."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import rig
from crawling import crawls
from crawling.flaky_front import BACK_PORT, FINAL, PASSING, PORT, Fault, Front, pick

PAGES = 6000
FAILING_AT_FIRST = 0.2
FAILING_FOR_GOOD = {"page": 0.02, "other": 0.2}
DAY = 86_400_000
# A notice in unknown words is revisited after a day, and may have hidden a page that shows another.
MOST_DAYS = 8


@contextmanager
def served(folder: Path) -> Iterator[Path]:
    out = crawls.web(folder, PAGES)
    (out / "back.conf").write_text((out / "nginx.conf").read_text().replace(f":{PORT};", f":{BACK_PORT};"))
    with subprocess.Popen(["nginx", "-p", out, "-c", "back.conf", "-e", "error.log"]) as nginx:
        time.sleep(1)
        try:
            yield out
        finally:
            nginx.terminate()


def crawl(out: Path, data: str) -> None:
    crawls.finish(crawls.start_crawl(out / "seeds.txt", "--data", data, "--delay", "0", "--timeout", "2"))


def catalogue(data: str) -> dict[str, tuple[str, int]]:
    return {row["url"]: (row["title"], row["layer_count"]) for row in rig.objects("services", "--json", "--data", data)}


def let_a_day_pass(data: str) -> None:
    with closing(sqlite3.connect(f"{data}/deepsonde.sqlite")) as db, db:
        db.execute("UPDATE addresses SET due_at = due_at - ?", (DAY,))


def clean_catalogue(out: Path) -> dict[str, tuple[str, int]]:
    FRONT.restart(lambda url, earlier: None)
    with tempfile.TemporaryDirectory() as data:
        crawl(out, data)
        return catalogue(data)


def passing(folder: Path) -> bool:
    with served(folder) as out, tempfile.TemporaryDirectory() as data:
        clean = clean_catalogue(out)
        FRONT.restart(lambda url, earlier: None if earlier else pick(url, FAILING_AT_FIRST, PASSING))
        for day in range(MOST_DAYS):
            crawl(out, data)
            found = catalogue(data)
            print(f"Day {day}: {len(found)} of {len(clean)} services; {len(FRONT.failed)} requests have failed")
            if found == clean:
                break
            let_a_day_pass(data)
    return bool(clean) and found == clean


def for_good(url: str, _: int) -> Fault | None:
    if url.endswith(("/", "/robots.txt")):
        return None
    # A page in unknown words is a page like any other, if it stays.
    if url.endswith(".html"):
        return pick(url, FAILING_FOR_GOOD["page"], [it for it in PASSING if "nearly empty" not in it.words] + FINAL)
    return pick(url, FAILING_FOR_GOOD["other"], PASSING + FINAL)


def is_told(text: str | None, url: str) -> bool:
    """Whether the text names the fault that the front gave at this address."""
    faults = [
        fault for asked, fault in FRONT.failed.items() if asked == url or asked.startswith((f"{url}?", f"{url}&"))
    ]
    return any(words in (text or "") for fault in faults for words in fault.words)


def explain(data: str, url: str) -> rig.Row:
    return rig.objects("why", url, "--json", "--data", data)[0]


def true_cause(data: str, service: rig.Row) -> str:
    """Where `why` shows the fault that has kept the service out; "untold" if it does not."""
    asked = explain(data, service["url"])
    if asked["seen"]:
        told = any(is_told(entry["reason"], entry["url"]) for entry in asked["addresses"])
        return "the service failed" if told else "untold"
    causes = set()
    for page in service["pages"]:
        answer = explain(data, page)
        entry = answer["addresses"][0] if answer["seen"] else None
        if entry and is_told(entry["reason"], page):
            causes.add("its page failed")
        elif entry and any(is_told(note["reason"], note["subject"]) for note in entry["warnings"]):
            causes.add("a script of its page failed")
        elif not entry and page not in FRONT.requests and answer["unread"]:
            causes.add("no page that was read leads to its page")
        else:
            return "untold"
    return min(causes)


def lasting(folder: Path) -> bool:
    with served(folder) as out, tempfile.TemporaryDirectory() as data:
        FRONT.restart(for_good)
        crawl(out, data)
        services = json.loads((out / "truth.json").read_text())["services"]
        missing = [it for it in services if not any(e["state"] for e in explain(data, it["url"])["addresses"])]
        assert len(services) - len(missing) == len(catalogue(data)), "`why` and `services` disagree"
        causes = {service["url"]: true_cause(data, service) for service in missing}
    print(f"{len(missing)} of {len(services)} services are missing: {dict(Counter(causes.values()))}")
    for url in (url for url, cause in causes.items() if cause == "untold"):
        print(f"No true cause for {url}")
    return bool(missing) and "untold" not in causes.values()


if __name__ == "__main__":
    rig.isolate()
    # nginx reads the webs as another user.
    os.umask(0o022)
    FRONT = Front()
    sys.exit(rig.run_parts({"passing": passing, "lasting": lasting}, __doc__, rig.TOOLS))
