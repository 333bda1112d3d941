"""Archives as wget writes them."""

import functools
import http.server
import subprocess
import threading


def test_an_archive_written_by_wget_gives_its_map_page_and_service(deepsonde, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "index.html").write_text("<a href=map.html>Map</a>")
    (site / "map.html").write_text("<script src=leaflet.js></script><script src=map.js></script>")
    (site / "map.js").write_text("L.tileLayer.wms(location.origin + '/maps')")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        subprocess.run(["wget", "-q", "--no-proxy", "--recursive", "--warc-file=site", origin], cwd=tmp_path)
        server.shutdown()

    seeds = [(seed.get("kind"), seed["url"]) for seed in deepsonde.json("scan", "site.warc.gz")]
    assert seeds == [(None, f"{origin}/map.html"), ("wms", f"{origin}/maps")]
