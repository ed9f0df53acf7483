"""What the text of one cell means: a number, a truth value, a gap or a label."""

import math
import re
from collections.abc import Collection
from typing import Any
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets._reading import plain_spelling

UNKNOWN = {"?", "na", "n/a", "#n/a", "nan", "<na>", "null"}
MISSING = UNKNOWN | {"", "none", "-", "–", "—", "."}
TICKS = ("x", "✓", "✔", "✔️", "☑", "✅", "√")
BLANK = math.inf  # no table holds it, so it can stand for a blank until the whole sheet has been seen
GROUPINGS = {".": ",", ",": "."}  # what separates thousands, under each decimal mark

_TRUTH = {
    **dict.fromkeys(("1", "+1", "1.0", "yes", "y", "true", "t"), 1),
    **dict.fromkeys(("0", "-1", "0.0", "-1.0", "no", "n", "false", "f"), 0),
}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?(?: ?%)?",
        re.ASCII,
    )
    for mark, group in GROUPINGS.items()
}
_PLAIN = {mark: str.maketrans(mark, ".", f"{group} '’%") for mark, group in GROUPINGS.items()}
_TYPOGRAPHY = str.maketrans("−\u00a0\u202f", "-  ")


def parse_number(text: str, mark: str) -> float | None:
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    if not _NUMBERS[mark].fullmatch(text):
        return None
    return float(text.translate(_PLAIN[mark])) / (100 if text.endswith("%") else 1)


def is_number(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in GROUPINGS)


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def truth(text: str) -> int | None:
    return _TRUTH.get(text.lower())


def meaning(text: str, unknown: Collection[str] | None = None) -> float | None:
    """A label's 1, 0 or -1 as written; NaN if it is unknown, `BLANK`, or None if it is no label."""
    text = plain_spelling(text)
    if text in UNKNOWN or text in (unknown or ()):
        return math.nan
    return BLANK if is_missing(text) else -1 if text == "-1" else 1 if text in TICKS else truth(text)


def cell_text(value: Any) -> str:
    """A value as a name or a message shows it."""
    if isinstance(value, str):
        return normalize("NFC", value.strip())
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def folded(text: str) -> str:
    """One text for words that differ in case, spacing or a final stop."""
    return " ".join(normalize("NFKC", text).replace("İ", "i").casefold().split()).removesuffix(".")
