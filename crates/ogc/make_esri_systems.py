"""Writes src/esri_systems.tsv from the database of PROJ. Needs pyproj."""

import warnings
from collections import defaultdict
from pathlib import Path

import pyproj
from pyproj.database import get_database_metadata, query_crs_info
from pyproj.enums import PJType

# A datum shift moves a box by far less than matters, and the others are defaults.
NEEDLESS = ("+towgs84=", "+nadgrids=", "+no_defs", "+type=")
DEFAULTS = {"+units=m", "+x_0=0", "+y_0=0"}


def shortened(parameter: str) -> str:
    name, _, value = parameter.partition("=")
    try:
        return f"{name}={float(value):.10g}"
    except ValueError:
        return parameter


def definition(code: str) -> str | None:
    """None for another planet, or a projection that PROJ cannot write down."""
    system = pyproj.CRS.from_authority("ESRI", code)
    if system.ellipsoid is None or not 6.3e6 < system.ellipsoid.semi_major_metre < 6.4e6:
        return None
    if system.is_geographic:
        return "+proj=longlat"
    try:
        parameters = map(shortened, system.to_proj4().split())
    except pyproj.exceptions.CRSError:
        return None
    return " ".join(it for it in parameters if it not in DEFAULTS and not it.startswith(NEEDLESS))


def main() -> None:
    warnings.simplefilter("ignore")
    codes = defaultdict(list)
    for system in query_crs_info("ESRI", [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS], allow_deprecated=True):
        if text := definition(system.code):
            codes[text].append(int(system.code))
    rows = sorted((sorted(set(own)), text) for text, own in codes.items())
    head = (
        f"# Esri's codes and their definition, as of {get_database_metadata('ESRI.VERSION')}. "
        f"From PROJ {pyproj.proj_version_str} (MIT), which has them from Esri (Apache-2.0).\n"
    )
    lines = (f"{' '.join(map(str, own))}\t{text}\n" for own, text in rows)
    Path(__file__).with_name("src").joinpath("esri_systems.tsv").write_text(head + "".join(lines))


if __name__ == "__main__":
    main()
