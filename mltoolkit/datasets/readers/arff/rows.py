"""Splitting an ARFF row, dense or sparse, into its values."""

import re
from typing import NamedTuple

from mltoolkit.datasets._errors import shown
from mltoolkit.datasets.readers.arff import syntax
from mltoolkit.datasets.readers.arff.syntax import LineError

_WEIGHT = re.compile(r"\{\s*[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?\s*\}")
_INDEX = re.compile(r"[0-9]{1,9}")
_PLAIN_ENTRY = r"[0-9]{1,9}+ [-+.?0-9A-Za-z]++"
_PLAIN_SPARSE = re.compile(rf"\{{{_PLAIN_ENTRY}(?:, ?{_PLAIN_ENTRY})*+\}}")


class ArffRow(NamedTuple):
    indices: list[str] | None  # None in a dense row
    values: list[str]
    weight: float = 1.0


def split_row(line: str, width: int) -> ArffRow:
    if _PLAIN_SPARSE.fullmatch(line):  # as programs write them: no need to look at each entry
        words = line[1:-1].replace(",", " ").split()
        return ArffRow(words[::2], words[1::2])
    line, weight = _without_weight(line.rstrip(", \t"))
    if line.startswith("{"):
        return ArffRow(*_sparse(line), weight)
    values = syntax.values(line)
    if len(values) != width:
        remedy = "Separate values with commas, use a decimal point, and write ? for a missing value."
        raise LineError(f"the row has {len(values)} values, but the header declares {width}. {remedy}")
    return ArffRow(None, values, weight)


def _without_weight(line: str) -> tuple[str, float]:
    start = line.rfind("{")
    if start > 0 and line[start - 1] in ", \t}" and _WEIGHT.fullmatch(line, start):
        return line[:start].rstrip(", \t"), float(line[start + 1 : -1])
    return line, 1.0


def _sparse(line: str) -> tuple[list[str], list[str]]:
    if not line.endswith("}"):
        raise LineError("the sparse row does not end with }. Check that the file is not cut short.")
    indices: list[str] = []
    values: list[str] = []
    for entry in syntax.fields(line[1:-1]) if line[1:-1].strip() else []:
        words = syntax.words(entry)
        if not words or len(words) % 2 or not all(map(_INDEX.fullmatch, words[::2])):
            raise LineError(f"{shown(entry)} is not a sparse entry. Write rows as {{index value, ...}}.")
        indices += words[::2]
        values += map(syntax.value, words[1::2])
    return indices, values
