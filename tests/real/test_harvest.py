"""Harvesting real pycsw and pygeoapi, each with 5,000 records that name a service of their own."""

import contextlib
import json
import sqlite3
import subprocess

import pytest
from conftest import real_servers, wait_until, web_site

RECORDS = 5000


def description(path):
    layer = f"<Layer><Name>{path}</Name></Layer>"
    return "text/xml", f'<WMS_Capabilities version="1.3.0"><Capability>{layer}</Capability></WMS_Capabilities>'


def fill_pycsw(folder, named, services):
    """Copies of the first record: pycsw's own loader would take minutes."""
    with contextlib.closing(sqlite3.connect(folder / "records.db")) as db, db:
        first = db.execute("SELECT * FROM records").fetchone()
        db.execute("DELETE FROM records")
        for number in range(RECORDS):

            def changed(value, number=number):
                value = value.decode() if isinstance(value, bytes) else value
                if not isinstance(value, str):
                    return value
                value = value.replace(named, f"{services}/{number}")
                return f"r{number}" if value == "r0" else value.replace(">r0<", f">r{number}<")

            db.execute(f"INSERT INTO records VALUES ({','.join('?' * len(first))})", list(map(changed, first)))


def fill_pygeoapi(folder, named, services):
    path = folder / "records.tinydb"
    first = json.dumps(json.loads(path.read_text())["_default"]["1"])
    table = {n + 1: json.loads(first.replace(named, f"{services}/{n}")) | {"id": f"r{n}"} for n in range(RECORDS)}
    path.write_text(json.dumps({"_default": table}))


@pytest.fixture(scope="module")
def catalogues(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogues")
    with real_servers(folder, "--records", "1") as servers, web_site(description) as services:
        for fill in (fill_pycsw, fill_pygeoapi):
            fill(folder, f"{servers.mapserver}/?map=landcover", services)
        yield {"pycsw": f"{servers.pycsw}/csw", "pygeoapi": f"{servers.pygeoapi}/collections"}, services


@pytest.mark.parametrize("server", ["pycsw", "pygeoapi"])
def test_a_harvest_killed_halfway_still_yields_every_service(deepsonde, catalogues, server):
    addresses, services = catalogues
    arguments = ["crawl", addresses[server], "--topic", "none", "--max-depth", "0"]

    def candidates():
        return sum(rule["candidates"] for rule in deepsonde.json("status")[0]["by_rule"])

    first = deepsonde.start(*arguments, stdout=subprocess.DEVNULL)
    wait_until("half of the records are read", lambda: candidates() > RECORDS / 2 or first.poll() is not None)
    first.kill()
    first.wait()
    assert RECORDS / 2 < candidates() < RECORDS

    deepsonde.run(*arguments)
    found = {service["url"] for service in deepsonde.json("services", "--kind", "wms")}
    assert found == {f"{services}/{number}" for number in range(RECORDS)}
