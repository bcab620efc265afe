"""The rows of an EPANET input file, and the copy of them that the engine is given."""

import re
from collections import defaultdict
from collections.abc import Collection

import pandas as pd

from graphfill.io.files import File
from graphfill.io.tables import layout
from graphfill.io.tables.table import Table

# What bears on the hydraulics, in an order in which each id is defined before it is used.
_HYDRAULIC = (
    *("JUNCTIONS", "RESERVOIRS", "TANKS", "PIPES", "PUMPS", "VALVES", "DEMANDS", "EMITTERS"),
    *("LEAKAGE", "STATUS", "PATTERNS", "CURVES", "CONTROLS", "RULES", "TIMES", "OPTIONS"),
)
# The first two name files, which the engine would open.
_OPTIONS_LEFT_OUT = ("HYDR", "MAP", "QUAL", "VERI")
_PLAIN_WORD = re.compile(r"[!#-Z\\-}]{1,31}")
_MOST_WORDS, _LONGEST_LINE = 40, 1000


class Sections:
    """The file's rows by section, without comments."""

    def __init__(self, file: File) -> None:
        self.name = file.name
        self.rows: defaultdict[str, list[layout.Row]] = defaultdict(list)
        self._aliases: dict[str, str] = {}
        section = ""
        for line, text in enumerate(file.text.split("\n"), start=1):
            words = [a or b for a, b in re.findall(r'"([^"]+)"|(\S+)', text.partition(";")[0])]
            if words and (heading := re.fullmatch(r"\[([A-Za-z_]+)\]", words[0])):
                if (section := heading[1].upper()) == "END":
                    break
            elif words:
                self.rows[section].append((line, words))

    def table(self, sections: str, columns: str) -> Table:
        """The first columns of these sections' rows."""
        rows = [row for section in sections.split() for row in self.rows[section]]
        width = len(header := columns.split())
        cells = [[*words, *[None] * width][:width] for _, words in rows]
        frame = pd.DataFrame(cells, [line for line, _ in rows], header, dtype="str")
        return Table(self.name, frame, decimal=".")

    def section_of(self, line: int) -> str:
        return next(name for name, rows in self.rows.items() if line in dict(rows))

    def for_engine(self, without: Collection[int] = ()) -> str:
        """The hydraulic sections, less these lines. A comment gives each row's line."""
        lines = []
        for section in _HYDRAULIC:
            lines.append(f"[{section}]")
            for line, words in self.rows[section]:
                is_left_out = section == "OPTIONS" and words[0].upper().startswith(
                    _OPTIONS_LEFT_OUT
                )
                if line not in without and not is_left_out:
                    text = " ".join(map(self.alias, words[:_MOST_WORDS]))
                    lines.append(f"{text[:_LONGEST_LINE]} ;{line}")
        return "\n".join([*lines, "[END]\n"])

    def alias(self, word: str) -> str:
        """The engine takes ids of up to 31 bytes, so it knows the others by a number."""
        if _PLAIN_WORD.fullmatch(word):
            return word
        return self._aliases.setdefault(word, f"~{len(self._aliases)}")

    def restored(self, message: str) -> str:
        """One of the engine's messages, with the file's own words."""
        words = {alias: word for word, alias in self._aliases.items()}
        return re.sub(r"~\d+", lambda found: words.get(found[0], found[0]), message)
