"""Runs the browser tests over a slow link, with no cache and a throttled processor."""

import os
import subprocess
import sys

import rig

tests = [file for file in sorted((rig.ROOT / "tests/real").glob("test_*.py")) if "from browsing" in file.read_text()]
command = [sys.executable, "-m", "pytest", "-q", *map(str, tests)]
subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=rig.ROOT / "crates/web", check=True)
sys.exit(subprocess.run(command, env=os.environ | {"DEEPSONDE_TEST_SLOW": "1"}).returncode)
