"""One cell that holds a list or an object, as a program prints it. No cell is run as code.

object = {"choices": list} | {"oak": 1, "wet": 0}
list   = items as JSON, Python, NumPy, R or PostgreSQL print them | <oak><wet>
"""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from mltoolkit.datasets.columns.spelling import cell_text

NAMED = re.compile(r"(?is)(.+?)([:=-]) *+([+-]?(?:\d*+\.)?\d++|yes|no|true|false|[yntf?]|none|nan?|null)")

_QUOTED = r"""u?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_NUMBER = r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?"
_CONSTANTS = {"nan": None} | {spell(v): v for v in (True, False, None) for spell in (str, json.dumps)}
_LITERAL = rf"{_QUOTED}|{_NUMBER}|{'|'.join(_CONSTANTS)}"
_ITEM = re.compile(rf"(?:({_LITERAL})|np\.\w++\(({_LITERAL})\))(?:\s*+[,;|]\s*+|\s++|$)", re.DOTALL)
_CALL = re.compile(
    r"(?:array|frozenset|set|list|c|character(?=\(0\)$))\((.*?)(?:,\s*dtype=[^,]*)?\)", re.DOTALL
)
_ANGLED = re.compile(r"(?:<[^<>]++>\s*+)++")
_NESTING = re.compile(rf"""[\[{{]|\(\s*+['"\d]|{_QUOTED}\s*+:|{_NUMBER}:\s""")  # or an object's first key
_MIXED_ITEM = re.compile(rf"\s*+(?:({_QUOTED})\s*+|(?P<bare>[^,'\"][^,]*+))(?:,|$)", re.DOTALL)


def parse(text: str) -> tuple[Any, ...] | str:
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
    if ends in ("''", '""') and (items := _items(text)) is not None:
        return items
    if ends not in ("[]", "{}", "()"):
        if re.match(r"""[\[({]\s*u?['"{]""", text):
            raise ValueError("a list that does not end")
        return text
    inner = text[1:-1].strip()
    if (items := _items(inner)) is not None:
        return items
    if _NESTING.match(inner):
        return _object(text)
    if re.search(r"(?:^|[\s,])\.\.\.(?:[\s,]|$)", inner):
        raise ValueError("a list that was shortened for printing")
    if re.search(r"""(?:^|,)\s*u?['"]""", inner):
        if (items := _items(inner, _MIXED_ITEM)) is None:  # only those that need it are quoted
            raise ValueError("a list whose quotes do not match")
        return items
    closes_early = ends[1] in inner.partition(ends[0])[0]  # as in [a];[b]
    return text if closes_early or (ends == "()" and "," not in inner) else inner


def _object(text: str) -> tuple[Any, ...]:
    """The items of the one list in an object, or else its names with their values."""
    try:
        value = _evaluated(text)
    except ValueError:
        return ([text],)
    if isinstance(value, list) and all(isinstance(v, list | tuple) and len(v) == 2 for v in value):
        value = {key: each for key, each in value if isinstance(key, str)} or value  # a map of Parquet's
    if not isinstance(value, dict):
        return (value,)
    if "choices" in value or len(value) == 1:
        inner = value.get("choices", next(iter(value.values())))
        if isinstance(inner, list | tuple) or value == {"choices": None}:
            return tuple(inner or ())
    items = tuple(f"{name}:{cell_text(each)}" for name, each in value.items())
    is_large = any(isinstance(each, int | float) and abs(each) > 1 for each in value.values())
    return items if all(map(NAMED.fullmatch, items)) and not is_large else (value,)


def _items(text: str, item: re.Pattern[str] = _ITEM) -> tuple[Any, ...] | None:
    """None unless the whole text is a run of such items."""
    items, start = [], 0
    while start < len(text):
        if not (match := item.match(text, start)):
            return None
        items.append(match[2] if match.lastgroup == "bare" else _value(match[1] or match[2]))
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
    return _evaluated(token)


def _evaluated(token: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(token)
    try:
        with warnings.catch_warnings(action="ignore"):  # about a backslash that escapes nothing
            return ast.literal_eval(token)
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError("a list with a broken escape") from None
