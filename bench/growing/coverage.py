"""Finds the commands and routes that the table of steps leaves out."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from rig import BINARY, ROOT

from .steps import read_steps

# Its work is the size of the model, whatever the store holds.
OF_FIXED_SIZE = {"model fetch"}


def commands(*above: str) -> Iterator[str]:
    """As the program's help lists them."""
    usage = subprocess.run([BINARY, *above, "-h"], capture_output=True, text=True, check=True).stdout
    listed = "".join(re.findall(r"^Commands:\n((?:  .*\n)+)", usage, re.MULTILINE))
    below = [name for name in re.findall(r"^  (\S+)", listed, re.MULTILINE) if name != "help"]
    if not below or "[COMMAND]" in usage:
        yield " ".join(above)
    for name in below:
        yield from commands(*above, name)


def routes() -> set[str]:
    """As the portal's tables list them, since its OpenAPI description leaves out the pages."""
    source = "".join(file.read_text() for file in (ROOT / "crates/web/src").rglob("*.rs"))
    found = re.findall(r'Route::new\(\s*Method::(\w+),\s*"([^"]+)"', source)
    if len(found) != source.count("Route::new(") or not found:
        raise RuntimeError("some route is not written as Route::new(Method::NAME, followed by its path in quotes")
    return {f"{method} {path}" for method, path in found}


def route_of(request: str, known: set[str]) -> str | None:
    """As in the portal, a fixed part of a path goes before one that varies."""
    asked = " ".join(request.split()[:2]).split("?")[0]
    fitting = [route for route in known if re.fullmatch(re.sub(r"{\w+}", "[^/]+", route), asked)]
    return min(fitting, key=lambda route: route.count("{"), default=None)


def command_of(line: str, known: set[str]) -> str | None:
    return max((command for command in known if f"{line} ".startswith(f"{command} ")), key=len, default=None)


def check(_: Path) -> bool:
    all_commands, all_routes = set(commands()), routes()
    covered = {
        route_of(step.text, all_routes) if step.is_request() else command_of(step.text, all_commands)
        for step in read_steps()
    }
    missing = sorted((all_commands | all_routes) - covered - OF_FIXED_SIZE)
    print(f"Of {len(all_commands)} commands and {len(all_routes)} routes, steps.txt lacks {len(missing)}")
    print(*missing, sep="\n")
    return not missing
