"""Units of water flow, as EPANET and spreadsheets abbreviate them."""

import re

_GALLON, _DAY = 3.785411784, 86_400
_LITRES_PER_SECOND = {
    "lps ls": 1.0,
    "lpm lm lmin": 1 / 60,
    "mld": 1e6 / _DAY,
    "cms m3s": 1000.0,
    "cmh m3h m3hr": 1000 / 3600,
    "cmd m3d m3day": 1000 / _DAY,
    "gpm galmin": _GALLON / 60,
    "mgd": 1e6 * _GALLON / _DAY,
    "imgd": 1e6 * 4.54609 / _DAY,
    "cfs ft3s": 28.316846592,
    "afd": 43_560 * 28.316846592 / _DAY,
}


def litres_per_second(unit: str) -> float | None:
    letters = re.sub(r"[^a-z3]", "", unit.lower().replace("³", "3"))
    return next((v for units, v in _LITRES_PER_SECOND.items() if letters in units.split()), None)
