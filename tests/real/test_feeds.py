"""A feed parser reads a search's feed, and Chromium reads the API from another site."""

import feedparser
from browsing import chromium
from conftest import Deepsonde, web_site
from test_portal import start

DESCRIPTION = """<WMS_Capabilities version="1.3.0" xmlns:xlink="http://www.w3.org/1999/xlink">
<Service><Title>Maps</Title><AccessConstraints>CC BY 4.0</AccessConstraints></Service>
<Capability><Request><GetMap><DCPType><HTTP><Get><OnlineResource xlink:href="http://maps.example/wms"/></Get></HTTP>
</DCPType></GetMap></Request><Layer><Name>soil</Name><Title>Böden: pH &lt; 5 &amp; "sauer"</Title>
<BoundingBox CRS="CRS:84" minx="6" miny="47" maxx="15" maxy="55"/></Layer></Capability></WMS_Capabilities>"""
READ = "([address, options]) => fetch(address, options).then((answer) => answer.status, () => 'refused')"


def test_a_feed_parser_reads_the_feed_of_the_portal_and_of_the_command(deepsonde: Deepsonde) -> None:
    (deepsonde.folder / "wms.xml").write_text(DESCRIPTION)
    deepsonde.run("add", "wms.xml")
    portal = start(deepsonde, "serve")
    for source in (f"{portal}/feed?licence=open", deepsonde.run("search", "--licence", "open", "--feed")):
        parsed = feedparser.parse(source)
        assert (parsed.bozo, parsed.version, parsed.feed.title) == (False, "atom10", "New layers: licence open")
        [entry] = parsed.entries
        assert (entry.title, entry.rights, entry.author) == ('Böden: pH < 5 & "sauer"', "CC BY 4.0", "maps.example")
        assert entry.where["coordinates"] == ((6, 47), (15, 55))
        assert entry.updated_parsed == parsed.feed.updated_parsed
        assert entry.link.startswith((f"{portal}/layers/", "http://maps.example/wms?"))


def test_a_browser_reads_only_public_routes_from_a_listed_origin_and_without_credentials(deepsonde: Deepsonde) -> None:
    with web_site(lambda _: ("text/html", "<title>Viewer</title>")) as viewer, chromium() as browser:
        (deepsonde.folder / "deepsonde.toml").write_text(f'[portal]\nallowed_origins = ["{viewer}"]')
        deepsonde.env["DEEPSONDE_SETTINGS"] = str(deepsonde.folder / "deepsonde.toml")
        portal = start(deepsonde, "serve")
        page = browser.new_page()
        page.goto(viewer)
        xml = {"method": "POST", "headers": {"Content-Type": "application/xml"}, "body": "<x/>"}
        requests = [
            ("/api/search", {}, 200),
            ("/csw", xml, 400),
            ("/api/search", {"credentials": "include"}, "refused"),
            ("/api/sites", {}, "refused"),
            ("/login", {}, "refused"),
        ]
        for path, options, outcome in requests:
            assert page.evaluate(READ, [portal + path, options]) == outcome, path
