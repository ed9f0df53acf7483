"""Splitting a line of ARFF into its values: quotes, comments, separators, sparse rows and weights."""

import re
from typing import NamedTuple

from mltoolkit.datasets._errors import shown

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
MISSING = "?"
# Stands for a quoted '?', which is text. It cannot clash with a real value: files with NUL are refused.
LITERAL_MARK = "\0?"

# A quote opens only at the start of a value, so that the apostrophe of a bare O'Neil is a letter.
_OPENING = r"(?<![^\s,{])"
_CODE = re.compile(rf"(?:{_OPENING}(?:{QUOTED})|[^%])*+")
_FIELD = re.compile(rf"((?:{_OPENING}(?:{QUOTED})|[^,])*+),")
_WORD = re.compile(rf"(?:{_OPENING}(?:{QUOTED})|\S)++")
_QUOTED = re.compile(QUOTED)
_WEIGHT = re.compile(r"\{\s*[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?\s*\}")
_INDEX = re.compile(r"[0-9]{1,9}")
_PLAIN_ENTRY = r"[0-9]{1,9}+ [-+.?0-9A-Za-z]++"
_PLAIN_SPARSE = re.compile(rf"\{{{_PLAIN_ENTRY}(?:, ?{_PLAIN_ENTRY})*+\}}")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class LineError(ValueError):
    """A fault in a line. The caller, who knows the file and the line, reports it."""


class ArffRow(NamedTuple):
    indices: list[str] | None  # None in a dense row
    values: list[str]
    weight: float = 1.0


def without_comment(line: str) -> str:
    return _CODE.findall(line)[0].rstrip() if "%" in line else line


def split_row(line: str, width: int) -> ArffRow:
    if _PLAIN_SPARSE.fullmatch(line):  # as programs write them: no need to look at each entry
        words = line[1:-1].replace(",", " ").split()
        return ArffRow(words[::2], words[1::2])
    line, weight = line.rstrip(", \t"), 1.0
    if (start := line.rfind("{")) > 0 and line[start - 1] in ", \t}" and _WEIGHT.fullmatch(line, start):
        line, weight = line[:start].rstrip(", \t"), float(line[start + 1 : -1])
    if line.startswith("{"):
        words = _sparse_words(line)
        return ArffRow(words[::2], list(map(_value, words[1::2])), weight)
    if len(found := values(line)) != width:
        remedy = "Separate values with commas, use a decimal point, and write ? for a missing value."
        raise LineError(f"the row has {len(found)} values, but the header declares {width}. {remedy}")
    return ArffRow(None, found, weight)


def _sparse_words(line: str) -> list[str]:
    """Indices and values in turn, still quoted."""
    if not line.endswith("}"):
        raise LineError("the sparse row does not end with }. Check that the file is not cut short.")
    found = []
    for entry in _fields(line[1:-1]) if line[1:-1].strip() else []:
        words = _WORD.findall(entry)
        if not words or len(words) % 2 or not all(map(_INDEX.fullmatch, words[::2])):
            raise LineError(f"{shown(entry)} is not a sparse entry. Write rows as {{index value, ...}}.")
        found += words
    return found


def _fields(text: str) -> list[str]:
    """The pieces between commas, still quoted. Trailing commas are dropped."""
    text = text.rstrip(", \t")
    if _has_quotes(text):
        return [piece.strip() for piece in _FIELD.findall(text + ",")]
    return [piece.strip() for piece in text.split(",")] if " " in text or "\t" in text else text.split(",")


def values(text: str) -> list[str]:
    """The values of a list that is separated by commas or, if it has none, by white space."""
    pieces = _fields(text)
    if len(pieces) == 1:
        pieces = _WORD.findall(pieces[0])
    return list(map(_value, pieces)) if _has_quotes(text) else pieces


def _value(piece: str) -> str:
    text = unquoted(piece)
    return LITERAL_MARK if text == MISSING != piece else text


def unquoted(piece: str) -> str:
    if not piece.startswith(("'", '"')):
        return piece
    if not _QUOTED.fullmatch(piece):
        raise LineError("a quote does not end where its value does. Close it; write \\' for a quote inside.")
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), piece[1:-1])


def _has_quotes(text: str) -> bool:
    return "'" in text or '"' in text
