"""Formats that graphfill does not read: say what the file is, and what to do with it."""

import re

from graphfill.errors import InputError
from graphfill.io.files import File

_AS_EDGES = "Export its edges as CSV, with the columns source and target."
_AS_LAYER = "Save its lines as a GeoPackage, with QGIS or ogr2ogr."
_FROM_OSM = "Make a road network of it with OSMnx, and give the graph or its GraphML file."
_XML_PROLOG = re.compile(rb"(?s)(\s*(<\?.*?\?>|<!--.*?-->|<!DOCTYPE (?!(?i:html))[^>]*>))*+\s*")
_WEB_PAGE = re.compile(rb"(?i)<(!doctype html|html|head|body|meta|title|script)[\s>]")
# How the file starts, after any XML prolog; what it is; and what to do.
_FORMATS = (
    (
        rb"<net[\s>]",
        "a SUMO network",
        "Convert it with SUMO's tools/net/net2geojson.py, or list its edges as CSV.",
    ),
    (
        rb"<(edges|nodes|meandata|detector|routes)[\s>]",
        "a SUMO file",
        "Convert it with xml2csv.py.",
    ),
    (rb"<osm[\s>]", "OpenStreetMap data", _FROM_OSM),
    (rb"\0\0\0.\n\tOSMHeader", "OpenStreetMap data", _FROM_OSM),
    (rb"<network[\s>]", "a MATSim or Vissim network", _AS_EDGES),
    (rb"<OpenDRIVE", "an OpenDRIVE map", _AS_LAYER),
    (rb"<gexf", "a GEXF graph", "Export it from Gephi as GraphML, or give networkx's read_gexf."),
    (rb"<(kml|gpx)[\s>]", "a KML or GPX map", _AS_LAYER),
    (rb"<(\w+:)?FeatureCollection", "a map in Geography Markup Language", _AS_LAYER),
    (rb"0\s+SECTION\s+2\s", "a DXF drawing", _AS_LAYER),
    (rb"<(\w+:)?Workbook", "an Excel 2003 XML workbook", "Save it as .xlsx or as CSV."),
    (rb"<rdf:RDF", "an RDF or CIM model", _AS_EDGES),
    (rb"\$VISION", "a Visum network", _AS_EDGES),
    (rb"(?i)(%[^\n]*\n)*\*(vertices|network)\s", "a Pajek network", _AS_EDGES),
    (rb"(strict\s+)?(di)?graph\b[^\n\[,]*\s*\{", "a Graphviz graph", _AS_EDGES),
    (rb"nodedef>", "a GDF graph", "Export it from Gephi as GraphML."),
    (rb'\{\s*"(directed|multigraph|nodes)"\s*:', "a graph in JSON", _AS_EDGES),
    (rb'\{\s*"_module"\s*:\s*"pandapower', "a pandapower grid", "Save it as a MATPOWER case."),
    (rb"(?i).*\n\[(CONDUITS|SUBCATCHMENTS)\]", "a SWMM model", _AS_EDGES),
    (rb".{0,2}<EPANET2>", "an EPANET project", "In EPANET, export the network as an .inp file."),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB data file", "Save a case as .m, or its edges as CSV."),
    (rb"\x89HDF", "an HDF5 file", _AS_EDGES),
    (rb"ARROW1", "a Feather file", "Save it as Parquet or as CSV."),
    (rb"RD[XA]\d\n|X\n\0\0\0", "an R data file", _AS_EDGES),
    (
        rb"\x80[\x02-\x05]",
        "a Python pickle",
        "If you trust it, load it in Python and give the object.",
    ),
    (rb"\0\x01\0\0Standard (Jet|ACE)", "an Access database", _AS_EDGES),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", "Unpack it, and give the file inside."),
    (rb"%PDF-|\x89PNG|\xff\xd8\xff|\{\\rtf", "a document or a picture", "Give its data as CSV."),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the data with git lfs pull."),
)
_ENOUGH_BYTES = 2**16


def start_of(file: File) -> bytes:
    """The file's first bytes, past a byte order mark, spaces, and any XML prolog."""
    start = file.data[:_ENOUGH_BYTES].removeprefix(b"\xef\xbb\xbf")
    return _XML_PROLOG.sub(b"", start, count=1)


def refuse_web_page(file: File) -> None:
    if _WEB_PAGE.match(start_of(file)):
        raise InputError(
            f"{file.name} is a web page, not data. Download the file itself: on GitHub, "
            "use the link called Raw."
        )


def refuse_foreign(file: File, format_name: str) -> None:
    """`format_name` is the reader that would get the file."""
    start = start_of(file)
    for signature, kind, advice in _FORMATS:
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{file.name} is {kind}, which graphfill does not read. {advice}")
    if format_name != "graphml" and b"<?xml" in file.data[:16]:
        raise InputError(f"{file.name} is XML of a kind that graphfill does not read. {_AS_EDGES}")
