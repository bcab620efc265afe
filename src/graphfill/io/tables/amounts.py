"""Numbers that carry their unit in each cell: $1,234.50, 12,50 €, 15% or 80 kg."""

import re

import pandas as pd

from graphfill.io.tables.numbers import EITHER_WAY

_CURRENCY = (
    "(?:[a-z]{0,2}[$€£¥₹₩₽₺₪฿]|usd|eur|gbp|chf|jpy|cny|inr|cad|aud|nzd|sek|nok|dkk|pln|czk|brl|mxn"
    r"|zar|zł|kč|(?:kr|rs|fr)\.?)"
)
# Letters before a number make an id, as in C001, and 2nd is a rank.
_AMOUNT = re.compile(
    rf"(?P<sign>[-−+(]?)\s*(?P<before>{_CURRENCY}?)\s*(?P<inner>[-−(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)\)?\s*"
    rf"(?P<after>{_CURRENCY}|%|‰|(?!(?:st|nd|rd|th)$)°?[^\W\d]+(?:/[^\W\d]+)?(?:(?<=m)[23])?|°|)\)?"
)
_CELLS_SAMPLED = 20


def without_unit(words: pd.Index, decimal: str | None) -> pd.Index | None:
    """The bare numbers, if most of these lower-case words have a unit, and all the same one."""
    sample = [_AMOUNT.fullmatch(word) for word in words[words != ""][:_CELLS_SAMPLED]]
    if 2 * sum(bool(found and (found["before"] or found["after"])) for found in sample) <= len(
        sample
    ):
        return None
    parts = pd.Series(words, dtype=object).str.extract(f"^{_AMOUNT.pattern}$").astype("str")
    is_amount = parts["digits"].notna().to_numpy()
    parts = parts[is_amount]
    units = {re.sub("(?<=...)s$", "", unit) for unit in set(parts["before"] + parts["after"])}
    if len(units := units - {""}) != 1:
        return None
    digits = parts["digits"]
    if decimal is None and re.search(_CURRENCY, units.pop()):
        # Money has no three decimals, so $1,234 and 1.234 € are thousands.
        marked = digits[digits.str.contains("[.,]")]
        if marked.str.fullmatch(EITHER_WAY).all():
            digits = digits.str.replace("[.,]", "", regex=True)
    is_negative = (parts["sign"] + parts["inner"]).str.contains("[-−(]")
    bare = pd.Series(words).str.replace(rf"^{_CURRENCY}\s*-$|^-\s*{_CURRENCY}$", "0", regex=True)
    bare[is_amount] = digits.mask(is_negative, "-" + digits)
    return pd.Index(bare)
