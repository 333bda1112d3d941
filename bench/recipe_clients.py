"""The part of `recipes.py` that needs the bindings of GDAL or QGIS. It reads jobs and prints findings, as JSON."""

import json
import os
import sys
from typing import Any

from osgeo import gdal, osr

Row = dict[str, Any]


def degrees() -> Any:
    system = osr.SpatialReference()
    system.ImportFromEPSG(4326)
    system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return system


def saved(job: Row) -> Row:
    """What a file that a recipe has saved holds."""
    data = gdal.OpenEx(job["file"])
    if data.GetLayerCount():
        layer = data.GetLayer(0)
        west, east, south, north = layer.GetExtent()
        return {"filled": layer.GetFeatureCount(), "box": [west, south, east, north]}
    width, height, system = data.RasterXSize, data.RasterYSize, data.GetSpatialRef()
    forward, back = osr.CoordinateTransformation(degrees(), system), osr.CoordinateTransformation(system, degrees())
    to_ground = data.GetGeoTransform()

    def pixel(x: float, y: float) -> list[int]:
        ground = (x, y) if system.IsGeographic() else forward.TransformPoint(x, y)[:2]
        column, row = gdal.ApplyGeoTransform(gdal.InvGeoTransform(to_ground), *ground)
        is_inside = 0 <= column < width and 0 <= row < height
        return list(data.ReadRaster(int(column), int(row), 1, 1, buf_type=gdal.GDT_Byte)) if is_inside else []

    corners = [back.TransformPoint(*gdal.ApplyGeoTransform(to_ground, *at))[:2] for at in ((0, height), (width, 0))]
    return {
        "filled": any(data.GetRasterBand(data.RasterCount).ReadRaster()),
        "size": [width, height],
        "box": [*corners[0], *corners[1]],
        "pixels": [pixel(*point) for point in job["points"]],
    }


def drawn(job: Row) -> Row:
    """What QGIS draws from a layer file, in a project whose system is the UTM zone of the place."""
    from qgis import core
    from qgis.PyQt.QtCore import QSize
    from qgis.PyQt.QtGui import QColor

    # QGIS knows no longitude past 180°.
    turn = 360 if job["box"][0] > 180 else 0
    west, south, east, north = job["box"]
    west, east = west - turn, east - turn
    zone = int(((west + east) / 2 + 180) // 6) + 1
    system = core.QgsCoordinateReferenceSystem(f"EPSG:{(32600 if north > 0 else 32700) + zone}")
    project = core.QgsProject.instance()
    project.clear()
    project.setCrs(system)
    core.QgsLayerDefinition.loadLayerDefinition(job["file"], project, project.layerTreeRoot())
    [layer] = project.mapLayers().values()
    if not (layer.isValid() and layer.crs().isValid()):
        return {"error": "the layer has no system" if layer.isValid() else "the layer does not load"}
    if job["has_values"]:
        # Without a stretch, each class is drawn as the grey of its value.
        layer.setRenderer(core.QgsSingleBandGrayRenderer(layer.dataProvider(), 1))

    to_project = core.QgsCoordinateTransform(core.QgsCoordinateReferenceSystem("EPSG:4326"), system, project)
    view = core.QgsMapSettings()
    view.setLayers([layer])
    view.setDestinationCrs(system)
    view.setBackgroundColor(QColor(0, 0, 0, 0))

    def render(box: list[float]) -> Any:
        view.setOutputSize(QSize(400, 300))
        view.setExtent(to_project.transformBoundingBox(core.QgsRectangle(*box)))
        rendering = core.QgsMapRendererSequentialJob(view)
        rendering.start()
        rendering.waitForFinished()
        return rendering.renderedImage()

    whole = None if job["is_close"] else render([west, south, east, north])

    def colour(x: float, y: float) -> list[int]:
        image = render([x - 0.004, y - 0.004, x + 0.004, y + 0.004]) if whole is None else whole
        at = view.mapToPixel().transform(to_project.transform(core.QgsPointXY(x, y)))
        return list(image.pixelColor(int(at.x()), int(at.y())).getRgb())

    inside = colour(west + (east - west) * 0.47, south + (north - south) * 0.47)
    return {"filled": inside[3] > 0, "pixels": [colour(x - turn, y) for x, y in job["points"]]}


def main() -> None:
    gdal.UseExceptions()
    if sys.argv[1] == "drawn":
        from qgis.core import QgsApplication

        application = QgsApplication([], False)
        application.initQgis()
    findings = []
    for job in json.load(sys.stdin):
        try:
            findings.append(drawn(job) if sys.argv[1] == "drawn" else saved(job))
        except (RuntimeError, ValueError) as error:
            findings.append({"error": str(error)})
    print(json.dumps(findings), flush=True)
    # QGIS may crash while Python takes it apart.
    os._exit(0)


if __name__ == "__main__":
    main()
