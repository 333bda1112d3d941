"""Installs the committed tree with cargo and as a wheel, and runs each one's demo outside the checkout."""

import atexit
import os
import signal
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

import rig

# Dependencies that are already built are not built again.
BUILD = os.environ | {"CARGO_TARGET_DIR": os.environ.get("CARGO_TARGET_DIR", str(rig.ROOT / "target"))}


def forget_own_builds() -> None:
    """In a shared target folder, cargo takes the checkout's builds and the clone's for each other."""
    subprocess.run(["cargo", "clean", "-q", "--release", "--workspace"], check=True, env=BUILD, cwd=rig.ROOT)


def with_cargo(folder: Path) -> Path:
    subprocess.run(["git", "clone", "-q", rig.ROOT, folder / "clone"], check=True)
    install = ["cargo", "install", "--locked", "--git", (folder / "clone").as_uri(), "--root", str(folder), "deepsonde"]
    subprocess.run(install, check=True, env=BUILD, cwd=folder)
    return folder / "bin/deepsonde"


def as_wheel(folder: Path) -> Path:
    pip = folder / "venv/bin/pip"
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([pip, "wheel", "-q", "--wheel-dir", folder, folder / "clone"], check=True, env=BUILD)
    (wheel,) = folder.glob("*.whl")
    print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB")
    subprocess.run([pip, "install", "-q", "--no-index", wheel], check=True)
    return folder / "venv/bin/deepsonde"


def demo_works(program: Path, folder: Path) -> bool:
    version = subprocess.check_output([program, "--version"], text=True).strip()
    command = [str(program), "demo", "--listen", (address := f"127.0.0.1:{rig.free_port()}")]
    with subprocess.Popen(
        command, cwd=folder, env={}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as demo:
        try:
            serves = any(address in line for line in demo.stdout or [])
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            works = serves and b"Mato Grosso" in opener.open(f"http://{address}/?q=land+cover+2010").read()
        finally:
            demo.send_signal(signal.SIGINT)
    print(f"{version} at {program.relative_to(folder)}: the demo {'works' if works else 'FAILS'}")
    return works


if __name__ == "__main__":
    forget_own_builds()
    atexit.register(forget_own_builds)
    with tempfile.TemporaryDirectory() as scratch:
        results = [demo_works(install(Path(scratch)), Path(scratch)) for install in (with_cargo, as_wheel)]
    sys.exit(0 if all(results) else 1)
