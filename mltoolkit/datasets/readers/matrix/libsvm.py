"""LIBSVM's multi-label text, and the Extreme Classification format, which adds a line of three sizes."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from mltoolkit.datasets._errors import shown
from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.readers.matrix.table import check_size, matrix_table

_SIZES = re.compile(r"(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})", re.ASCII)
_PAIR = r"\d{1,18}:(?:[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|nan|NaN)"
_ROW = re.compile(rf"(\d{{1,18}}(?:,\s*\d{{1,18}})*+,?(?:\s+|$))?((?:{_PAIR}(?:\s+|$))*+)", re.ASCII)


def looks_like_libsvm(source: Source) -> bool:
    first = next(filter(None, (line.partition("#")[0].strip() for _, line in source.lines())), "")
    return bool(_SIZES.fullmatch(first) or (":" in first and _ROW.fullmatch(first)))


def read_libsvm(source: Source) -> Table:
    """Columns are named by their numbers in the file, so files that count from 0 or 1 match alike."""
    features, labels = _SparseRows("x", source.like or ()), _SparseRows("y", source.label_names)
    sizes, lines = _read_rows(source, features, labels)
    spans = [*map(range, sizes[1:])] if sizes else (features.span(), labels.span(may_be_codes=True))
    check_size(source, len(lines), len(spans[0]), len(spans[1]))
    X, Y = features.matrix(source, lines, spans[0]), labels.matrix(source, lines, spans[1])
    if source.labelled and not spans[1]:
        raise source.error("has no labels. Start each line with their numbers, as in `2,5 1:0.3`.")
    if not sizes and (empty := lines[np.diff(X.indptr) + np.diff(Y.indptr) == 0]).size:
        source.note(f"took {len(empty)} line(s) of only spaces as empty rows, first line {empty[0]}.")
    is_shifted = features.known and 0 not in features.known and 10 * features.indices.count(0) > len(lines)
    if is_shifted and max(features.indices) < max(features.known):
        raise source.error("counts its features from 0, and the training file from 1. Renumber it.")
    return replace(matrix_table(source, X, Y, spans), lines=lines, padded=True)


class _SparseRows:
    def __init__(self, prefix: str, trained: Iterable[str]) -> None:
        self.known = [int(name[1:]) for name in trained if re.fullmatch(rf"{prefix}\d{{1,18}}", name)]
        self.indices, self.values, self.starts = array("q"), array("d"), array("q", [0])

    def add(self, indices: list[str], values: list[str]) -> None:
        self.indices.extend(map(int, indices))
        self.values.extend(map(float, values))
        self.starts.append(len(self.indices))

    def span(self, may_be_codes: bool = False) -> Sequence[int]:
        """The numbers up to the highest here or in the training file. Of codes such as 310, those in use."""
        used = np.union1d(self.indices, np.array(self.known, np.int64)).tolist()
        every = range(int(0 not in used), max(used, default=0) + 1)
        return used if may_be_codes and (self.known or 2 * len(used) < len(every)) else every

    def matrix(self, source: Source, lines: np.ndarray, span: Sequence[int]) -> sparse.csr_array:
        indices, values, starts = np.array(self.indices), np.array(self.values), np.array(self.starts)
        line_of = np.repeat(lines, np.diff(starts))
        order = np.lexsort((indices, line_of))
        beyond = np.flatnonzero(indices > (span[-1] if span else -1))
        twice = order[1:][(np.diff(indices[order]) == 0) & (np.diff(line_of[order]) == 0)]
        for wrong, problem in [
            (beyond, "is beyond the size in the first line. Count from 0"),
            (twice, "occurs twice. Remove one"),
            (np.flatnonzero(np.isinf(values)), "has an infinite value. Correct it"),
        ]:
            if wrong.size:
                raise source.error(f"the number {indices[wrong[0]]} {problem}.", line_of[wrong[0]])
        return sparse.csr_array((values, np.searchsorted(span, indices), starts), (len(lines), len(span)))


def _read_rows(source: Source, features: _SparseRows, labels: _SparseRows) -> tuple[list[int], np.ndarray]:
    """Gives the three sizes, if the first line states them, and each row's line."""
    sizes, lines = list[int](), array("q")
    for number, line in source.lines():
        code = line.partition("#")[0].strip()
        if not code and (not line.rstrip("\r\n") or "#" in line):
            continue  # but a line of only spaces is a row with no label and no feature
        if not lines and not sizes and (header := _SIZES.fullmatch(code)):
            sizes = [int(size) for size in header.groups()]
        elif row := _ROW.fullmatch(code):
            pairs, tags = row[2].replace(":", " ").split(), (row[1] or "").replace(",", " ").split()
            features.add(pairs[::2], pairs[1::2])
            labels.add(tags, ["1"] * len(tags))
            lines.append(number)
        else:
            raise source.error(f"{shown(code)} is not of the form `2,5 1:0.3 7:1`. Correct it.", number)
    if not lines or (sizes and sizes[0] != len(lines)):
        stated = f" of the {sizes[0]} that its first line states" if sizes else ""
        raise source.error(f"has {len(lines)} rows{stated}. Check that it is whole.")
    return sizes, np.array(lines)
