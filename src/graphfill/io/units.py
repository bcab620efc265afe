"""Units of water flow and of power, as models, loggers and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Hashable


def _sizes(spellings: dict[str, float]) -> dict[str, float]:
    return {word: size for words, size in spellings.items() for word in words.split()}


_GALLON, _IMPERIAL_GALLON, _CUBIC_FOOT = 3.785411784, 4.54609, 28.316846592
# No network carries millilitres, so ml is the megalitre.
_LITRES = _sizes(
    {
        "l lt ltr litre liter": 1.0,
        "m3 kl cbm cubicmetre cubicmeter": 1e3,
        "ml megalitre megaliter": 1e6,
        "gal usgal gallon": _GALLON,
        "kgal": 1e3 * _GALLON,
        "mgal": 1e6 * _GALLON,
        "impgal ukgal": _IMPERIAL_GALLON,
        "ft3 cf cuft cubicfeet": _CUBIC_FOOT,
        "af acft acreft acrefeet": 43_560 * _CUBIC_FOOT,
    }
)
_SECONDS = _sizes({"s sec second": 1, "m min minute": 60, "h hr hour": 3600, "d day": 86_400})
_ABBREVIATED = {
    **{f"lp{time}": _LITRES["l"] / _SECONDS[time] for time in "smhd"},
    **{f"gp{time}": _GALLON / _SECONDS[time] for time in "smhd"},
    **{f"cm{time}": _LITRES["m3"] / _SECONDS[time] for time in "shd"},
    **{f"cf{time}": _CUBIC_FOOT / _SECONDS[time] for time in "smh"},
    **_sizes({"cumec cumecs": _LITRES["m3"], "cusec cusecs": _CUBIC_FOOT}),
    "mgd": 1e6 * _GALLON / _SECONDS["d"],
    "imgd": 1e6 * _IMPERIAL_GALLON / _SECONDS["d"],
}
_LITRES_PER_SECOND = _ABBREVIATED | {
    f"{volume}{plural}{per}{time}": litres / seconds
    for volume, litres in _LITRES.items()
    for plural in ("", "s")
    for per in ("", "per")
    for time, seconds in _SECONDS.items()
}
_MEGAWATTS = {"w": 1e-6, "kw": 1e-3, "mw": 1.0, "gw": 1e3}
_ENERGIES = ("wh", "kwh", "mwh", "gwh")
# Anything else per some time: veh/h, vpd, trips per 15 min.
_RATE = re.compile(
    r"(.+?)(?: ?/ ?|[ _]per[ _]|(?<=^v)p|(?<=^veh)_?)(\d*) ?"
    rf"({'|'.join(_SECONDS)}|wk|week|month|a|yr|year)s?"
)


def litres_per_second(unit: str) -> float | None:
    return _LITRES_PER_SECOND.get(_letters(unit))


def megawatts(unit: str) -> float | None:
    return _MEGAWATTS.get(_letters(unit))


def size_of(unit: str) -> float | None:
    """In L/s or in MW, if this is a unit of flow."""
    return litres_per_second(unit) or megawatts(unit)


def is_amount(unit: str) -> bool:
    """Whether this is a volume or an energy, which a meter adds up over time."""
    return size_of(unit) is None and _letters(unit).removesuffix("s") in (*_LITRES, *_ENERGIES)


def is_unit(text: str) -> bool:
    """Whether this is plainly the unit of a rate or of an amount."""
    return bool(size_of(text) or is_amount(text) or _RATE.fullmatch(text.lower()))


def meaning(unit: str) -> Hashable:
    """What all spellings of a unit have in common. It is empty for a mere dash."""
    if size := size_of(unit):
        return f"{size:.9g}", megawatts(unit)
    if rate := _RATE.fullmatch(unit.lower()):
        what, count, time = rate.groups()
        what = re.sub(r"^v(eh(icle)?)?$", "veh", _letters(what).removesuffix("s"))
        return what, int(count or 1) * _SECONDS[time] if time in _SECONDS else count + time
    return _LITRES.get(word := _letters(unit).removesuffix("s"), word)


def is_convertible(one: str, other: str) -> bool:
    return any(size(one) and size(other) for size in (litres_per_second, megawatts))


def rate_in(text: str) -> str | None:
    """The one unit of flow that a title such as "Flows in m3/h" names."""
    words = re.findall(r"(?i)[\w^]+/\w+|(?:(?<=\bin )|(?<=[(\[])|(?<=: ))\w{2,4}\b", text)
    found = {size: word for word in words if (size := size_of(word))}
    return found.popitem()[1] if len(found) == 1 else None


def _letters(unit: str) -> str:
    """m³ h⁻¹, m^3/h and M3H are one."""
    plain = unicodedata.normalize("NFKC", unit).lower()
    return re.sub(r"[^a-z0-9]", "", re.sub(r"[-−]1$", "", plain))
