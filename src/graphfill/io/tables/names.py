"""What people call the columns of their tables."""

import re
from collections.abc import Iterable
from functools import lru_cache


def _names(words: str) -> tuple[str, ...]:
    return tuple(words.split())


def _pairs(words: str, endings: tuple[str, ...] = ("",)) -> list[tuple[str, str]]:
    pairs = [pair.split("-") for pair in words.split()]
    return [(start + ending, end + ending) for start, end in pairs for ending in endings]


# Each list is in order of preference, and spelled as `plain` leaves a name.
_END_WORDS = (
    "source-target from-to src-dst src-dest tail-head init-term origin-destination start-end "
    "upstream-downstream"
)
_ENDS = (
    *_pairs("source-target"),
    *_pairs(_END_WORDS, ("node", "nodeid", "id", "bus", "junction")),
    *_pairs("node1-node2 nodea-nodeb anode-bnode fnode-tnode fbus-tbus bus0-bus1 nodefrom-nodeto"),
    *_pairs(f"{_END_WORDS} u-v id1-id2"),
)
SOURCE, TARGET = zip(*_ENDS, strict=True)
EDGE_ID = _names(
    "edgeid linkid pipeid branchid roadid segmentid lineid id edge link pipe branch segment "
    "linkname pipename linkno pipeno linknr pipenr linknumber pipenumber"
)
FLOW = _names(
    "flow flows flowrate measuredflow volume vol count counts trafficcount reading readings "
    "meterreading aadt traffic discharge"
)
DAILY_TRAFFIC = _names("aadt adt aawdt awdt aadf dtv")
TIME = _names(
    "time timestamp datetime period date hour day week month year minute weekday dayofweek "
    "timeofday timestep step timeperiod localtime utctime timeutc timestamputc datetimeutc "
    "epoch unixtime starttime intervalstart countdate timeday"
)
KIND = _names("type kind quantity variable parameter measurement")
ERROR = _names("error readingerror flowerror sd std stddev stdev sigma uncertainty")
UNIT = _names("unit units uom engunits engineeringunits unitofmeasure")
QUALITY = _names("quality dataquality qualityflag flag validity status")
IS_GOOD = _names("good isgood valid isvalid")
LANE = _names("lane laneid laneno lanenr lanenum lanenumber laneindex")
ALLOWED = _names("allowed isallowed")
CAPACITY = _names("capacity maxflow")
WEIGHT = _names("weight weights value strength")
TRAVEL_COST = _names("travelcost freeflowtime traveltime")
LENGTH = _names("length len lengthm lengthkm shapelength shapeleng distance dist miles")
SPEED = _names("freespeed freeflowspeed speed speedkph speedmph speedlimit maxspeed postedspeed")
ONE_WAY = _names("oneway isoneway")
DIRECTION = _names("direction dir dirtravel traveldirection trafficdirection flowdirection")
SHAPE = _names("geometry geom thegeom shape wkt")
ROW_ID = _names("fid objectid ogcfid gid osmid key index row")
RESULT = _names("low high status cost")
NODE = _names("node nodeid id vertex vertexid junction bus name")
ONLY_NODE = _names("node nodeid vertex vertexid")
LABEL = _names("label labels class category group community role target gt value club")
TRAIN_MASK = _names("trainmask")
LONGITUDE = _names("lon lng long longitude londd longdd gpslon gpslong")
LATITUDE = _names("lat latitude latdd gpslat")
X = ("x", "xcoord", *LONGITUDE, "easting", "xcoordinate", "pointx")
Y = ("y", "ycoord", *LATITUDE, "northing", "ycoordinate", "pointy")
POSITION = _names("latlon latlong latlng location coordinates geopoint geopoint2d position")
LAYER = _names("layer zlevel zlev")
START_LEVEL = _names("fzlev felev fromzlev fromzlevel")
END_LEVEL = _names("tzlev telev tozlev tozlevel")
BRIDGE = _names("bridge isbridge overpass")
TUNNEL = _names("tunnel istunnel underpass")
BEARING = _names("bearing heading azimuth")
HEADING = (
    *DIRECTION,
    *BEARING,
    *_names("bound compass traveldir directionoftravel countdirection"),
)
STREET = _names("street streetname roadname road stname fullname onstreet route routename name ref")
SITE = _names("site siteid station stationid countpointid counter counterid sensor sensorid meter")
BOUNDARY = _names("boundary isboundary iscentroid")
SUPPLY = _names("supply injection")
DEMAND = _names("demand")
SUPPLY_ERROR = _names("supplyerror demanderror")
BASE = _names("basecurrency base")
QUOTE = _names("quotecurrency quote counter")
BID = _names("bid bidprice")
ASK = _names("ask askprice offer")

_KNOWN = frozenset().union(
    *(SOURCE, TARGET, EDGE_ID, FLOW, TIME, ERROR, CAPACITY, WEIGHT, NODE, LABEL, X, Y),
    *(SHAPE, BOUNDARY, SUPPLY, DEMAND, BASE, QUOTE, BID, ASK, _names("meter sensor station site")),
)
_PERIOD_NAME = re.compile(
    r"((flow|count|volume)[ _]?)?(\d|.*\d:\d\d|(t|h|hr|hour|day|week|period|step|q)[ _]?\d|"
    r"(am|md|pm|morning|midday|afternoon|evening|night)([ _]?peak)?$|"
    r"(mon|tues?|wed|wednes|thu|thurs|fri|sat|satur|sun)(day)?($|[ _,]+(\d|am$|md$|pm$))|"
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|"
    r"(sept?|oct|nov|dec)([eo]m?ber)?)\b)",
    re.IGNORECASE,
)
_DAILY_TRAFFIC = re.compile(r"(?<![a-z])(a?aw?dt|awadt|aadf|dtvw?|tmja)(?![a-z])", re.IGNORECASE)
_COUNT = re.compile(r"(?<![a-z])(counts?|traffic\w*|veh(icles)?|vp[hd])(?![a-z])", re.IGNORECASE)
_RUNNING_TOTAL = re.compile(r"cumul|totali[sz]|running.?total|register|index", re.IGNORECASE)
_TIME_CELL = re.compile(r"\d:\d\d|\d[-/.]\d\d?[-/.]\d|\b[^\W\d]{3,9}\W+\d.*\d|\d[^\W\d]{3}\d")
_KEY = re.compile(r"(id|no|nr|num|number|name|code|tag|asset|key)$")
_CODE = re.compile(
    r"(?i:(?<![a-z])(zip\d?|(zip|post|postal|area)code|postal|plz|fips|naics|(?<!of[\W_])code|id))$"
    r"|[a-z](?<!Of)(Code|Zip|I[dD])$"
)
_CLASS = re.compile(r"class|categor|group|communit|cluster|partition|role", re.IGNORECASE)
_UNIT = re.compile(
    r"(?<=\S)\s*[(\[]([^()\[\]]+)[)\]]\s*$"
    r"|(?:[ _]in)?[ _]((?:l|ml|gal|m\^?[3³]|ft[3³])(?:[/_]|_per_)(?:s|sec|m|min|h|hr|d|day)"
    r"|lp?[sm]|lph|gp[mhd]|m[gl]d|cfs|cm[shd]|m[3³][shd]?|[mk]wh?|vph|veh[/_]?[hd])$",
    re.IGNORECASE,
)


@lru_cache(2**15)
def plain(name: str) -> str:
    """A column's name without case, punctuation or unit: "Flow rate (L/s)" is "flowrate"."""
    return re.sub(r"[\W_]", "", without_unit(name).casefold())


def without_unit(name: str) -> str:
    return _UNIT.sub("", name[:200])


def unit_in(name: str) -> str | None:
    match = _UNIT.search(name[:200])
    return match and (match[1] or match[2])


def of_ends(columns: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names to look for sources under, and targets. Beside from and to, source is no end."""
    present = set(map(plain, columns))
    pair = next((pair for pair in _ENDS if present.issuperset(pair)), None)
    return (SOURCE, TARGET) if pair is None else (pair[:1], pair[1:])


def is_period(name: str) -> bool:
    return _PERIOD_NAME.match(name) is not None


def is_time(cell: str) -> bool:
    """Whether a cell looks like a date or a time of day."""
    return _TIME_CELL.search(cell[:50]) is not None


def is_key(name: str) -> bool:
    """Whether a column's name says that it tells things apart, as site and asset_no do."""
    word = plain(name)
    return word in (*EDGE_ID, *NODE, *SITE) or _KEY.search(word) is not None


def is_code(name: str) -> bool:
    """Whether a column's name says that its numbers are no quantities, as zip and shop_id do."""
    return _CODE.search(name[:200]) is not None


def is_daily_traffic(name: str) -> bool:
    return _DAILY_TRAFFIC.search(name) is not None


def is_count(name: str) -> bool:
    return is_daily_traffic(name) or _COUNT.search(name) is not None


def is_no_flow(name: str) -> bool:
    """Whether a column plainly measures something else."""
    others = _names("velocity occupancy diameter roughness elevation temperature lanes")
    return is_gauged(name) or plain(name) in (*others, *SPEED, *LENGTH, *TRAVEL_COST)


def is_running_total(name: str) -> bool:
    return _RUNNING_TOTAL.search(name) is not None


def is_class(name: str) -> bool:
    """Whether a column's name says that it holds groups, as modularity_class does."""
    return _CLASS.search(name) is not None


def is_gauged(name: str) -> bool:
    """Whether a column of a node table holds readings."""
    return plain(name) in _names("pressure pressurehead head level waterlevel tanklevel angle")


def is_of_pipes(name: str) -> bool:
    return name.startswith(("pipe", "diam", "roughness"))


def is_known(name: str) -> bool:
    """Whether this word is likelier a column's name than a node's, as x, y, u and v are not."""
    return not name[:1].isdigit() and len(word := plain(name)) > 1 and word in _KNOWN
