"""Archive the generated web with wget, scan it on a local Spark, and check the seeds against the truth."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from rig import BINARY, SHARED, TOOLS

PARTS = 4


def write_archives(folder: Path) -> list[Path]:
    """One archive for each share of the hosts, with the scripts and configs of its pages."""
    web = folder / "web"
    generate = [sys.executable, str(SHARED / "testweb/generate.py"), str(web), "--hosts", "40", "--pages", "2000"]
    subprocess.run(generate, check=True, stdout=subprocess.DEVNULL)
    pages = (web / "pages.txt").read_text().split()
    origins = sorted({"/".join(page.split("/")[:3]) for page in pages})
    for part in range(PARTS):
        own = tuple(origin + "/" for origin in origins[part::PARTS])
        configs = config_addresses(web, own)
        (folder / f"{part}.txt").write_text("\n".join([page for page in pages if page.startswith(own)] + configs))
        wget = (
            f"wget -q --page-requisites --tries=1 -P {folder}/saved -i {folder}/{part}.txt --warc-file={folder}/{part}"
        )
        subprocess.run([SHARED / "testweb/run.sh", "web", web, "--", *wget.split()], stdout=subprocess.DEVNULL)
    return sorted(folder.glob("*.warc.gz"))


def config_addresses(web: Path, origins: tuple[str, ...]) -> list[str]:
    """wget runs no scripts, so it has to be told the configs that they fetch."""
    return [
        origin + str(file.relative_to(host))
        for origin in origins
        for host in web.glob(f"*/{origin.split('/')[2].split(':')[0]}")
        for file in host.rglob("*.json")
    ]


def spark_submit() -> Path:
    environment = TOOLS / "spark"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-qr", "spark/requirements.txt"], check=True)
    os.environ["PATH"] = f"{environment / 'bin'}:{os.environ['PATH']}"
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    return environment / "bin/spark-submit"


def main(folder: Path) -> None:
    archives = write_archives(folder)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for archive in archives:
        subprocess.run([BINARY, "scan", archive, "--json"], check=True, stdout=subprocess.DEVNULL)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    pages = len((folder / "web/pages.txt").read_text().split())
    print(f"{pages} pages in {len(archives)} archives: {pages / seconds:.0f} pages for each processor second")

    (folder / "archives.txt").write_text("\n".join(map(str, archives)))
    job = ["spark/scan_archives.py", str(folder / "archives.txt"), str(folder / "seeds.jsonl"), "--program", BINARY]
    with (folder / "spark.log").open("w") as log:
        done = subprocess.run([spark_submit(), "--master", "local[2]", *job], stdout=log, stderr=log)
    if done.returncode:
        sys.exit((folder / "spark.log").read_text())
    seeds = [json.loads(line) for line in (folder / "seeds.jsonl").read_text().splitlines()]
    found = {seed["url"] for seed in seeds if "kind" in seed}
    truth = json.loads((folder / "web/truth.json").read_text())
    live, decoys = ({row["url"] for row in truth[name]} for name in ["services", "decoys"])
    print(f"Spark: {len(found & live)} of {len(live)} live services, {len(found - live - decoys)} wrong candidates")
    sys.exit(0 if live <= found <= live | decoys else 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # nginx's workers must be able to read it.
        Path(scratch).chmod(0o755)
        main(Path(scratch))
