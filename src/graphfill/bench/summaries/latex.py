"""A sheet as LaTeX floats that need no package, cut to fit a page."""

import re
import string
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from graphfill.bench.summaries.sheets import Cell, Grid, Sheet

# What fits the standard classes' text block at \footnotesize.
_CHARACTERS_PER_LINE, _CHARACTERS_PER_HEADING, _LINES_PER_FLOAT = 82, 14, 36
_PREAMBLE = r"""% For \input. The rules are those of booktabs if that package is loaded.
\providecommand{\toprule}{\hline}
\providecommand{\midrule}{\hline}
\providecommand{\bottomrule}{\hline}
"""
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].capitalize() for letter in "ΓΔΘΛΞΠΣΦΨΩ"}
_MATH = _GREEK | {"±": "pm", "×": "times", "ℓ": "ell", "≤": "leq", "≥": "geq", "°": "circ"}
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # They would continue a \\, or form a ligature.
    **{sign: f"$\\{name}$" for sign, name in _MATH.items()},
    **{sign: f"${sign}$" for sign in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': "{''}",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "−": "$-$",
    "’": "'",
    "ß": r"{\ss}",
    "ø": r"{\o}",
    "Ø": r"{\O}",
    "æ": r"{\ae}",
    "ł": r"{\l}",
    "Ł": r"{\L}",
}
_ACCENTS = {
    unicodedata.normalize("NFD", example)[1]: command
    for example, command in zip("àáâãāăżäåőčç", "`'^~=u.\"rHvc", strict=True)
}


def as_latex(sheet: Sheet, name: str) -> str:
    label, title = re.sub(r"[^A-Za-z0-9]+", "-", name), escaped(sheet.title.rstrip("."))
    captions = rf"\caption[{{{title}}}]{{{title}. {escaped(sheet.caption)}}}\label{{tab:{label}}}"
    floats = []
    for piece in (piece for grid in sheet.grids for piece in _pieces(grid)):
        lines = [r"\begin{table}[htbp]", captions, r"\centering\footnotesize\smallskip"]
        lines += [r"\setlength{\tabcolsep}{4pt}", *_tabular(piece), r"\end{table}"]
        floats.append("\n".join(lines) + "\n")
        captions = rf"\caption{{{title}, continued from Table~\ref{{tab:{label}}}.}}"
    return "\n".join([_PREAMBLE, *floats])


def escaped(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub(r"(?<=-)(?=-)", "{}", "".join(map(_character, text)))


def _character(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if character.isascii() and character.isprintable():
        return character
    parts = unicodedata.normalize("NFD", character)
    if parts[0] in string.ascii_letters and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    # pdfLaTeX would stop at it, while XeLaTeX and LuaLaTeX can set it.
    code = f"{{[U+{ord(character):04X}]}}"
    return (
        rf"\ifdefined\Umathchar {character}\else{code}\fi{{}}" if character.isprintable() else code
    )


def _pieces(grid: Grid) -> Iterator[Grid]:
    for columns in _column_runs(grid):
        rows: dict[tuple[str, ...], list[Cell]] = {}
        for _, group in groupby(grid.rows, lambda names: names[:-1]):
            filled = [names for names in group if any(grid.rows[names][columns])]
            for start in range(0, len(filled), _LINES_PER_FLOAT):
                more = filled[start : start + _LINES_PER_FLOAT]
                n_headings = len({names[:-1] for names in rows})
                if rows and n_headings + len(rows) + len(more) > _LINES_PER_FLOAT:
                    yield Grid(grid.keys, grid.columns[columns], rows)
                    rows = {}
                rows |= {names: grid.rows[names][columns] for names in more}
        yield Grid(grid.keys, grid.columns[columns], rows)


def _column_runs(grid: Grid) -> Iterator[slice]:
    room = _CHARACTERS_PER_LINE - max(len(names[-1]) for names in grid.rows)
    start, used = 0, 0
    for number, heading in enumerate(grid.columns):
        texts = [" / ".join(e.text for e in cells[number]) for cells in grid.rows.values()]
        width = 3 + max(map(len, [*_lines(heading), *texts]))
        if used and used + width > room:
            yield slice(start, number)
            start, used = number, 0
        used += width
    yield slice(start, None)


def _lines(heading: str) -> list[str]:
    return textwrap.wrap(
        heading, _CHARACTERS_PER_HEADING, break_long_words=False, break_on_hyphens=False
    )


def _tabular(grid: Grid) -> Iterator[str]:
    """All keys but the last stand above their rows, which leaves the width to the figures."""
    yield rf"\begin{{tabular}}{{l{'r' * len(grid.columns)}}}"
    yield r"\toprule"
    yield _row([grid.keys[-1], *map(_heading, grid.columns)])
    for above, group in groupby(grid.rows, lambda names: names[:-1]):
        yield r"\midrule"
        heading = escaped(", ".join(above))
        yield _row([rf"\multicolumn{{{len(grid.columns) + 1}}}{{l}}{{\emph{{{heading}}}}}"])
        yield from (_row([escaped(names[-1]), *map(_cell, grid.rows[names])]) for names in group)
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _heading(text: str) -> str:
    lines = [escaped(line) for line in _lines(text)]
    if len(lines) < 2:
        return "".join(lines)
    return r"\begin{tabular}[b]{@{}r@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    parts = []
    for text, is_best, mark in cell:
        shown = escaped(text.replace("-", "−"))
        raised = rf"\rlap{{\textsuperscript{{{escaped(mark)}}}}}" * bool(mark)
        parts.append(rf"\textbf{{{shown}}}" if is_best else shown + raised)
    return r"\ \ /\ ".join(parts)
