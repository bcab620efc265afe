"""What a count says of the traffic that it covers: its heading, and its street."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphfill.io.ids import spelled
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Mask

_COMPASS = dict(zip(("n", "ne", "e", "se", "s", "sw", "w", "nw"), range(0, 360, 45), strict=True))
_BOTH = r"b|c|all|total|combined|both.*|(two|2)way|bi(dir.*)?|nb?sb?|sb?nb?|eb?wb?|wb?eb?"
# Smaller numbers in a column of directions are an agency's own codes.
_LARGEST_CODE = 10
_SHORT = {
    "street": "st",
    "avenue": "ave",
    "av": "ave",
    "road": "rd",
    "drive": "dr",
    "boulevard": "blvd",
    "lane": "ln",
    "highway": "hwy",
    "parkway": "pkwy",
    "place": "pl",
    "court": "ct",
    "north": "n",
    "east": "e",
    "south": "s",
    "west": "w",
}


def read_headings(table: Table, column: str | None) -> pd.DataFrame:
    """Each row's `bearing` in degrees from north, whether it covers `both` directions, or else the
    `code` of a direction that can't be put on the map, such as 1 or inbound.
    """
    cells = pd.Index([""] * len(table)) if column is None else spelled(table.frame[column])
    row, texts = pd.factorize(cells)
    words = texts.str.casefold().str.replace(r"[\W_]|bound|ward", "", regex=True)
    for word in "north", "east", "south", "west":
        words = words.str.replace(word, word[0])
    bearing = words.str.removesuffix("b").map(_COMPASS).to_numpy(float)
    numbers = pd.to_numeric(texts.str.rstrip("° ").str.replace(",", "."), "coerce").to_numpy(float)
    if names.plain(column or "") in names.BEARING or (numbers > _LARGEST_CODE).any():
        bearing = np.where(np.isfinite(numbers), numbers, bearing)
    both = words.str.fullmatch(_BOTH) & ~((words == "b") & (words == "a").any())
    code = texts.str.strip().str.casefold().where(np.isnan(bearing) & ~both, "")
    return pd.DataFrame({"bearing": bearing[row], "both": both[row], "code": code[row]})


def names_agree(one: pd.Index, other: pd.Index) -> Mask:
    """Whether one name of each pair is part of the other, as Main St is of North Main Street."""
    pair, distinct = pd.factorize(pd.MultiIndex.from_arrays([one, other]))
    words = [(_words(first), _words(second)) for first, second in distinct]
    return np.array([bool(a and b) and (a <= b or b <= a) for a, b in words], bool)[pair]


def unit_vectors(bearing: Floats) -> NDArray[np.complex128]:
    """East and north, as complex numbers."""
    return 1j * np.exp(-1j * np.radians(bearing))


def _words(name: str) -> set[str]:
    return {_SHORT.get(word, word) for word in re.findall(r"\w+", name.casefold())}
