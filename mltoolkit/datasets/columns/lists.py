"""A list that was written into one cell, as JSON, Python, NumPy, R or PostgreSQL print it. No code is run."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from mltoolkit.datasets.columns.cells import NESTED

_QUOTED = r"""u?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_NUMBER = r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?"
_CONSTANTS = {
    "True": True,
    "False": False,
    "true": True,
    "false": False,
    "None": None,
    "null": None,
    "nan": None,
}
_LITERAL = rf"{_QUOTED}|{_NUMBER}|{'|'.join(_CONSTANTS)}"
_ITEM = re.compile(rf"(?:({_LITERAL})|np\.\w++\(({_LITERAL})\))(?:\s*+[,;|]\s*+|\s++|$)", re.DOTALL)
_CALL = re.compile(
    r"(?:array|frozenset|set|list|c|character(?=\(0\)$))\((.*?)(?:,\s*dtype=[^,]*)?\)", re.DOTALL
)
_ANGLED = re.compile(r"(?:<[^<>]++>\s*+)++")
_NESTING = re.compile(rf"""[\[{{]|\(\s*+['"\d]|{_QUOTED}\s*+:|{_NUMBER}:\s""")  # or an object's first key
_MIXED_ITEM = re.compile(rf"\s*+(?:({_QUOTED})\s*+|([^,'\"][^,]*+))(?:,|$)", re.DOTALL)


def parse_list(text: str) -> tuple[Any, ...] | str:
    """The items of a list; or the text that remains to be split, without the brackets of `[oak, wet]`.

    Raises ValueError for a list that is cut short or malformed.
    """
    if _ANGLED.fullmatch(text):
        return tuple(re.findall(r"<([^<>]+)>", text))
    if text.endswith(")") and (call := _CALL.fullmatch(text)):
        inner = "" if text == "character(0)" else call[1].strip()
        if not inner or inner[0] in "[{'\"" or inner[0].isdigit():
            text = inner if inner[:1] in ("[", "{") else f"[{inner}]"
    ends = text[:1] + text[-1:]
    if ends in ("''", '""') and (items := _literals(text)) is not None:
        return items
    if ends not in ("[]", "{}", "()"):
        if re.match(r"""[\[({]\s*u?['"{]""", text):
            raise ValueError("a list that does not end")
        return text
    inner = text[1:-1].strip()
    if (items := _literals(inner)) is not None:
        return items
    if _NESTING.match(inner):
        return (NESTED,)
    if re.search(r"(?:^|[\s,])\.\.\.(?:[\s,]|$)", inner):
        raise ValueError("a list that was shortened for printing")
    if re.search(r"""(?:^|,)\s*u?['"]""", inner):
        return _mixed(inner)
    closes_early = ends[1] in inner.partition(ends[0])[0]  # as in [a];[b]
    return text if closes_early or (ends == "()" and "," not in inner) else inner


def _literals(text: str) -> tuple[Any, ...] | None:
    items, start = [], 0
    while start < len(text):
        if not (match := _ITEM.match(text, start)):
            return None
        items.append(_value(match[1] or match[2]))
        start = match.end()
    return tuple(items)


def _mixed(text: str) -> tuple[Any, ...]:
    """Items between commas, of which only those that need it are quoted."""
    items, start = [], 0
    while start < len(text):
        if not (match := _MIXED_ITEM.match(text, start)):
            raise ValueError("a list whose quotes do not match")
        items.append(_value(match[1]) if match[1] else match[2])
        start = match.end()
    return tuple(items)


class Numeral(str):
    """A number in a list, as it was written: the codes 250.0 and 250.00 are not the same tag."""


def _value(token: str) -> Any:
    if token in _CONSTANTS:
        return _CONSTANTS[token]
    if token[-1] not in "'\"":
        return Numeral(token)
    if "\\" not in token:
        return token.removeprefix("u")[1:-1]
    with suppress(ValueError):
        return json.loads(token)
    try:
        with warnings.catch_warnings(action="ignore"):  # about a backslash that escapes nothing
            return ast.literal_eval(token)
    except SyntaxError:
        raise ValueError("a list with a broken escape") from None
