"""Stores a small data folder of the current format in tests/fixtures, with what some commands print from it."""

import gzip
import json
import os
import re
import sqlite3
import subprocess
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("DEEPSONDE", ROOT / "target/release/deepsonde")).resolve()
EXAMPLES = {
    "geography": ["web map of land cover", "geoportal with maps", "web maps of the highlands", "atlas and map viewer"],
    "cooking": ["soup recipe with garlic", "bread recipe for the oven", "pastry and soup", "a recipe for roast"],
}
# With the fields to keep, where the others change with time or with better rules.
PRINTED = {
    "services --json": "id url kind title server bbox layer_count state checked first_seen group watched found_in",
    "export layers --format jsonl": "id service url name title bbox state checked",
    "search --class wetland --year 1999 --samples --json": "name land_cover classes years sample",
    "profiles list --json": None,
    "categories list --json": None,
    "sites list --json": None,
    "users list --json": None,
    "filters list --json": None,
    "audit --json": None,
    "watch --json": None,
    "remove --list --json": None,
    "keys list --json": None,
    "lists list --json": None,
    "policies list --json": None,
    "policies allowed --json": None,
    "examples list --json": None,
    "sites undo --list --json": None,
    "status --json": "services layers pages queued by_source by_rule errors",
    "classify texts.jsonl --json": "id category",
}


def start(folder, *arguments):
    environment = {"HOME": folder, "USER": "editor", "DEEPSONDE_DATA": "data", "DEEPSONDE_DELAY": "0"}
    environment["DEEPSONDE_ALLOW_PRIVATE"] = "127.0.0.0/8"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([BINARY, *arguments], cwd=folder, env=environment, text=True, **pipes)


def run(folder, command, typed=None):
    process = start(folder, *command.split())
    printed, said = process.communicate(typed)
    assert process.returncode == 0, f"{command}: {said}"
    return printed


def first_address(lines):
    return next(found[0] for line in lines if (found := re.search(r"http://\S+/", line)))


def fill(folder):
    """Gives an editor's API token."""
    examples = [{"text": text, "category": name} for name, texts in EXAMPLES.items() for text in texts]
    (folder / "examples.jsonl").write_text("\n".join(map(json.dumps, examples)))
    (folder / "sites.csv").write_text("site,category\nexample.org,cooking\nexample.net,geography\n")
    with start(folder, "demo", "--listen", "127.0.0.1:0") as demo:
        try:
            home = first_address(demo.stdout)
            for command in [f"crawl {home}", "check", "train --examples examples.jsonl", f"sites survey {home}"]:
                run(folder, command)
        finally:
            demo.terminate()
    for command in ["profiles edit cooking --ban oven", "sites import sites.csv", "sites delete example.net"]:
        run(folder, command)
    run(folder, "filters add gateway")
    operate(folder)
    run(folder, "crawl https://maps.example.org/ --max-pages 0")
    run(folder, "users add keeper --role editor", "several plain words")
    token = run(folder, "users token keeper").strip()
    edit_a_layer(folder, token)
    return token


def operate(folder):
    """What operators of the catalogue and of filters decide."""
    services = [json.loads(line) for line in run(folder, "services --json").splitlines()]
    layer = json.loads(run(folder, "search land cover --json").splitlines()[0])["id"]
    (folder / "games.txt").write_text("example.edu\nbücher.example\n")
    for command in [
        f"watch {services[0]['url']} --every 1h",
        f"correct {layer} --title Corrected --bbox 5,45,6,46",
        "remove removed.example.org",
        "sites import games.txt --list own --category play",
        "categories rename play games",
        "sites set example.edu --category geography",
        "policies add pupils --category games --suffix xxx",
        "policies allow example.edu/lessons --policy pupils --note Lessons",
    ]:
        run(folder, command)
    run(folder, "keys set maps.example.org --parameter key", "not a real key")


def edit_a_layer(folder, token):
    layer = json.loads(run(folder, "search dgm --json").splitlines()[0])["id"]
    tags = json.dumps({"land_cover": "related", "classes": ["wetland"], "years": [1999], "sample": False}).encode()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with start(folder, "serve", "--listen", "127.0.0.1:0") as portal:
        try:
            address = f"{first_address(portal.stderr)}api/layers/{layer}/tags"
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            opener.open(urllib.request.Request(address, tags, headers, method="PUT"))
        finally:
            portal.terminate()


def printed(folder):
    (folder / "texts.jsonl").write_text('{"id": "1", "text": "a recipe for soup"}')
    parts = []
    for command, kept in PRINTED.items():
        rows = [json.loads(line) for line in run(folder, command).splitlines()]
        assert rows, f"{command} printed nothing"
        rows = [{name: row[name] for name in kept.split()} if kept else row for row in rows]
        lines = ",\n".join(f"    {json.dumps(row, ensure_ascii=False)}" for row in rows)
        parts.append(f'  "{command}": [\n{lines}\n  ]')
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        token, listing = fill(folder), printed(folder)
        database = sqlite3.connect(folder / "data/deepsonde.sqlite")
        (number,) = database.execute("SELECT value FROM facts WHERE name = 'format'").fetchone()
        database.execute("VACUUM INTO ?", [str(folder / "packed")])
        fixture = ROOT / f"tests/fixtures/format-{number}"
        fixture.mkdir(parents=True)
        (fixture / "deepsonde.sqlite.gz").write_bytes(gzip.compress((folder / "packed").read_bytes(), mtime=0))
        (fixture / "printed.json").write_text(listing)
        (fixture / "token.txt").write_text(token)
