"""What people call the columns of their tables."""

import re


def _names(words: str) -> tuple[str, ...]:
    return tuple(words.split())


def _ends(words: str) -> tuple[str, ...]:
    endings = ("", "node", "nodeid", "id", "bus", "junction")
    return tuple(word + ending for word in words.split() for ending in endings)


# Each list is in order of preference, and spelled as `plain` leaves a name.
SOURCE = _ends("source from src tail init origin start upstream") + _names(
    "u node1 id1 nodea anode fnode fbus bus0 nodefrom"
)
TARGET = _ends("target to dst head term destination dest end downstream") + _names(
    "v node2 id2 nodeb bnode tnode tbus bus1 nodeto"
)
EDGE_ID = _names(
    "edgeid linkid pipeid branchid roadid segmentid lineid id edge link pipe branch segment "
    "linkname pipename"
)
FLOW = _names(
    "flow flows flowrate measuredflow volume vol count counts trafficcount reading readings "
    "meterreading aadt traffic discharge"
)
TIME = _names("time timestamp datetime period date hour day week month year")
ERROR = _names("error readingerror flowerror sd std stddev stdev sigma uncertainty")
CAPACITY = _names("capacity maxflow")
WEIGHT = _names("weight weights value strength")
TRAVEL_COST = _names("travelcost freeflowtime traveltime")
NODE = _names("node nodeid id vertex vertexid junction bus name")
LABEL = _names("label labels class category group community role target gt value club")
X = _names("x xcoord lon lng long longitude easting")
Y = _names("y ycoord lat latitude northing")
BOUNDARY = _names("boundary isboundary")
SUPPLY = _names("supply injection")
DEMAND = _names("demand")
SUPPLY_ERROR = _names("supplyerror demanderror")
BASE = _names("basecurrency base")
QUOTE = _names("quotecurrency quote counter")
BID = _names("bid bidprice")
ASK = _names("ask askprice offer")

_KNOWN = frozenset().union(
    *(SOURCE, TARGET, EDGE_ID, FLOW, TIME, ERROR, CAPACITY, WEIGHT, NODE, LABEL, X, Y),
    *(BOUNDARY, SUPPLY, DEMAND, BASE, QUOTE, BID, ASK, _names("meter sensor station site")),
)
_UNIT = re.compile(
    r"(?<=\S)\s*[(\[]([^()\[\]]+)[)\]]\s*$"
    r"|[ _](l[p/_]?[sm]|gpm|mgd|cfs|cm[shd]|m[3³][/_]?[shd]|[mk]w|vph|veh[/_]?[hd])$",
    re.IGNORECASE,
)


def plain(name: str) -> str:
    """A column's name without case, punctuation or unit: "Flow rate (L/s)" is "flowrate"."""
    return re.sub(r"[\W_]", "", _UNIT.sub("", name[:200]).casefold())


def unit_in(name: str) -> str | None:
    match = _UNIT.search(name[:200])
    return match and (match[1] or match[2])


def is_known(name: str) -> bool:
    """Whether this word is likelier a column's name than a node's, as x, y, u and v are not."""
    return len(word := plain(name)) > 1 and word in _KNOWN
