"""Recognise the lines with which a case converts its columns, as from kW or ohms.

Nothing is executed. A line is understood if it scales whole columns by plain arithmetic.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from graphfill.support.arrays import Floats

_STATEMENT = re.compile(
    r"(?:^|(?<=;))[ \t]*([\w.]+(?:\s*\([^=\n]{0,200}\))?)\s*=([^=;\n]{1,300})", re.M
)
_TARGET = re.compile(r"mpc\.(\w+)\((.*?),(\[.*\]|[^,]*)\)")
_SCALED = re.compile(r"mpc\.(\w+)\(:,(\[.*?\]|[^,)]*)\)\.?([*/].*)")
_CELL = re.compile(r"mpc\.(\w+)\(([1-9]\d{0,8}),(\w+)\)")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_FUNCTIONS = {"sqrt": np.sqrt, "sin": np.sin, "cos": np.cos, "acos": np.arccos}
_NOT_UNDERSTOOD = (SyntaxError, LookupError, ValueError)


class Conversions:
    """What a case's code does to its matrices.

    Attributes:
        multiples: The columns that it changes. See `of`.
        scalars: The numbers that it names, such as baseMVA.
    """

    def __init__(
        self, code: str, headers: Mapping[str, list[str]], numbers: Callable[[str, str], Floats]
    ) -> None:
        self._headers, self._numbers = headers, numbers
        self.multiples: dict[tuple[str, str], tuple[str, float]] = {}
        self.scalars: dict[str, float] = {}
        self._is_plain = not re.search(r"(?m)^\s*(if|for|while|switch)\b", code)
        for statement in _STATEMENT.findall(re.sub(r"\.\.\..*\n", " ", code)):
            target, expression = (re.sub(r"\s+", "", _with_commas(side)) for side in statement)
            if (part := _TARGET.fullmatch(target)) and part[1] in headers:
                self._assign(part, expression)
            else:
                self.scalars[target.removeprefix("mpc.")] = self._value(expression)

    def _assign(self, target: re.Match[str], expression: str) -> None:
        matrix, columns = target[1], self._columns(target[1], target[3])
        scaled = _SCALED.fullmatch(expression)
        sources = self._columns(matrix, scaled[2]) if scaled and scaled[1] == matrix else []
        if not (scaled and self._is_plain and target[2] == ":" and len(sources) == len(columns)):
            sources, factor = columns, np.nan
        else:
            factor = self._value("1" + scaled[3], is_product=True)
        found = [self.of(matrix, source) for source in sources]
        for column, (source, before) in zip(columns, found, strict=True):
            self.multiples[matrix, column] = source, before * factor

    def of(self, matrix: str, column: str) -> tuple[str, float]:
        """The column of the table that this one is a multiple of, and the factor, or NaN."""
        return self.multiples.get((matrix, column), (column, 1.0))

    def _columns(self, matrix: str, text: str) -> list[str]:
        """The named or numbered columns, or all of them if that can't be told."""
        header, columns = self._headers[matrix], list[str]()
        for item in text.strip("[]").split(","):
            ends = [end if end.isdecimal() else _number_of(end, header) for end in item.split(":")]
            if all(ends):
                columns += header[int(ends[0]) - 1 : int(ends[-1])]
            elif not re.fullmatch(r"[A-Z][A-Z_0-9]+", item):
                return header
        return columns

    def _value(self, expression: str, is_product: bool = False) -> float:
        def cell(found: re.Match[str]) -> str:
            (column,) = self._columns(found[1], found[3])
            source, factor = self.of(found[1], column)
            return f"({factor * self._numbers(found[1], source)[int(found[2]) - 1]})"

        with suppress(*_NOT_UNDERSTOOD), np.errstate(all="ignore"):
            text = _CELL.sub(cell, expression).replace("mpc.", "").replace("^", "**")
            tree = ast.parse(text, mode="eval").body
            is_sum = isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub)
            if np.isfinite(value := self._evaluated(tree)) and not (is_product and is_sum):
                return float(value)
        return np.nan

    def _evaluated(self, node: ast.expr) -> np.float64:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return np.float64(str(number))
            case ast.Name(id=name):
                return np.float64(self.scalars[name])
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self._evaluated(operand)
            case ast.BinOp(left=left, op=sign, right=right):
                return _OPERATORS[type(sign)](self._evaluated(left), self._evaluated(right))
            case ast.Call(func=ast.Name(id=name), args=[argument]):
                return _FUNCTIONS[name](self._evaluated(argument))
        raise ValueError(ast.dump(node))


def _with_commas(text: str) -> str:
    """[PD QD] as [PD,QD]."""
    return re.sub(r"(?<=\w)\s+(?=\w)", ",", text)


def _number_of(column: str, header: list[str]) -> str:
    return str(header.index(column) + 1) if column in header else ""
