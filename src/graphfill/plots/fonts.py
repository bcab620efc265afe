"""Fonts for names in any script. Matplotlib's own has Latin, Greek, Cyrillic, Hebrew and Arabic."""

from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

# The usual ones of Linux, Windows and macOS, for the scripts of East, South and Southeast Asia.
_FALLBACKS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *(f"Noto Sans {script}" for script in ("Devanagari", "Bengali", "Tamil", "Telugu", "Thai")),
    *(f"Noto Sans {script}" for script in ("Ethiopic", "Khmer", "Myanmar", "Sinhala")),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI", "Ebrima"),
    *("Arial Unicode MS", "Hiragino Sans GB", "Apple SD Gothic Neo"),
)


@cache
def families() -> list[str]:
    """Each letter is drawn in the first of these that has it."""
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(family for family in _FALLBACKS if family in installed)]


def font_notes(figure: Figure) -> list[str]:
    """A sentence on the letters that no font has, if there are any."""
    letters = {letter for text in figure.findobj(Text) for letter in text.get_text()}
    lacking = [letter for letter in sorted(letters) if letter.isprintable() and letter > "~"]
    for family in families() if lacking else []:
        font = get_font(findfont(FontProperties(family=family)))
        lacking = [letter for letter in lacking if not font.get_char_index(ord(letter))]
    advice = "Install a Noto Sans font for their script, or draw an .html map."
    examples = "".join(lacking[:5])
    return [f"The picture has boxes for letters such as {examples}. {advice}"] if lacking else []
