"""Shape the docstrings and signatures into a reference."""

import ast
import inspect
import re
from collections.abc import Iterator, Set
from dataclasses import MISSING, Field, fields, is_dataclass
from itertools import pairwise
from textwrap import indent
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from sphinx.application import Sphinx

from graphfill.api import types

_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("autodoc-process-signature", _as_written)
    app.connect("autodoc-process-docstring", _rewrite, priority=400)  # Before napoleon.
    return {"parallel_read_safe": True}


def _as_written(
    app: Sphinx, what: str, name: str, member: Any, *rest: object
) -> tuple[str, str | None] | None:
    """Keep the names of the types, which autodoc would replace by long unions."""
    if what == "class":
        return "", None
    if what not in ("function", "method"):
        return None
    signature = inspect.signature(member)
    parameters = [
        each.replace(annotation=_Text.of(each.annotation), default=_default(each.default))
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters)), _Text.of(signature.return_annotation)


class _Text(str):
    """Text that a signature shows without quotes."""

    __repr__ = str.__str__

    @classmethod
    def of(cls, annotation: object) -> "_Text":
        text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
        return cls(text.replace("'", "").replace("collections.abc.", ""))


def _default(value: object) -> object:
    return _Text("...") if inspect.isfunction(value) else value


def _rewrite(
    app: Sphinx, what: str, name: str, member: Any, options: object, lines: list[str]
) -> None:
    text = re.sub(r"docs/([\w-]+)\.md", r":doc:`/\1`", "\n".join(lines) + "\n")
    if what == "class" and is_dataclass(member):
        text = re.sub(
            r"(?m)^Attributes:\n((?:    .*\n)+)", lambda part: _table(member, part[1]), text
        )
    if member is types:
        text = "\n\n".join(_definitions(inspect.getsource(types)))
    lines[:] = text.splitlines()


def _definitions(source: str) -> Iterator[str]:
    """Each documented name in a module of types, with its definition as it is written."""
    for statement, following in pairwise([*ast.parse(source).body, None]):
        match statement, following:
            case ast.ClassDef(name=name) as protocol, _:
                head, meaning = f"class:: {name}", ast.get_docstring(protocol)
            case ast.AnnAssign(target=ast.Name(name), value=value), ast.Expr(ast.Constant(meaning)):
                head = f"type:: {name}\n   :canonical: {ast.unparse(value)}"
            case ast.Assign(targets=[ast.Name(name)]), ast.Expr(ast.Constant(meaning)):
                head = f"type:: {name}"
            case _:
                continue
        yield f".. py:{head}\n\n{indent(meaning, '   ')}"


def _table(owner: Any, attributes: str) -> str:
    """A row for each field that the docstring explains, with its type and any default."""
    declared = {each.name: each for each in fields(owner)}
    has_defaults = all(each.default is not MISSING for each in declared.values())
    rows = [["Keyword", "Type", "Default", "Meaning"]]
    for name, meaning in re.findall(r"(?m)^    (\w+): (.*\n(?:     .*\n)*)", attributes):
        field = declared[name]
        if choices := ", ".join(f"``{choice!r}``" for choice in _choices(field.type)):
            meaning += f" The choices are {choices}."
        rows.append([f"``{name}``", _type(field.type), _value(field), " ".join(meaning.split())])
    if not has_defaults:
        rows = [["Attribute", "Type", "Meaning"], *([a, b, d] for a, b, _, d in rows[1:])]
    cells = "".join("   * - " + "\n     - ".join(row) + "\n" for row in rows)
    return f".. list-table::\n   :header-rows: 1\n   :class: fields\n\n{cells}"


def _value(field: Field[Any]) -> str:
    if is_dataclass(field.default):
        return f"``{type(field.default).__name__}()``"
    if field.default == frozenset():
        return "``set()``"
    return "``" + re.sub(r"(\.\d{3})\d{4,}", r"\1…", repr(field.default)) + "``"


def _choices(annotation: Any) -> list[str]:
    parts = get_args(annotation)
    if get_origin(annotation) is Literal:
        return list(parts)
    return [choice for part in parts for choice in _choices(part)]


def _type(annotation: Any) -> str:
    origin, parts = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, str):
        return annotation.replace("pd.", "").replace(" | ", " or ")
    if origin in (Union, UnionType):
        return " or ".join(_type(part) for part in parts if part is not NoneType)
    if origin is Literal:
        return "str"
    if origin is Annotated:
        rules = [rule for part in parts[1:] for rule in getattr(part, "metadata", [part])]
        bounds = [
            f"{sign} {getattr(rule, bound)}"
            for rule in rules
            for bound, sign in _BOUNDS.items()
            if hasattr(rule, bound)
        ]
        return f"{_type(parts[0])} {' and '.join(bounds)}"
    if origin is Set:
        return f"set of {_type(parts[0])}"
    if origin is tuple:
        return f"tuple of {_type(parts[0])}"
    return f"`{annotation.__name__}`" if is_dataclass(annotation) else annotation.__name__
