"""LIBSVM's multi-label text, and the Extreme Classification format, which adds a line of three sizes."""

import re
from array import array
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import file_error, shown
from mltoolkit.datasets._streams import raw_lines
from mltoolkit.datasets._table import Column, FileTable, Hints

_SIZES = re.compile(r"(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})", re.ASCII)
_PAIR = r"\d{1,18}:(?:[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|nan|NaN)"
_ROW = re.compile(rf"(\d{{1,18}}(?:,\s*\d{{1,18}})*+,?(?:\s+|$))?((?:{_PAIR}(?:\s+|$))*+)", re.ASCII)


def looks_like_libsvm(path: Path, encoding: str | None) -> bool:
    for _, line in raw_lines(path, encoding, []):
        if code := line.partition("#")[0].strip():
            return bool(_SIZES.fullmatch(code) or (":" in code and _ROW.fullmatch(code)))
    return False


def read_libsvm(path: Path, hints: Hints) -> FileTable:
    """Columns are named by their numbers in the file, so files that count from 0 or 1 match alike."""
    sizes = None
    lines = array("q")
    features, labels = _SparseRows("x"), _SparseRows("y")
    for number, line in raw_lines(path, hints.reading.encoding, []):
        code = line.partition("#")[0].strip()
        if not code and (not line.rstrip("\r\n") or "#" in line):
            continue  # but a line of only spaces is a row with no label and no feature
        if not lines and not sizes and (header := _SIZES.fullmatch(code)):
            sizes = [int(size) for size in header.groups()]
            continue
        if not (row := _ROW.fullmatch(code)):
            raise file_error(path, f"{shown(code)} is not of the form `2,5 1:0.3 7:1`. Correct it.", number)
        pairs = row[2].replace(":", " ").split()
        tags = (row[1] or "").replace(",", " ").split()
        features.add(pairs[::2], pairs[1::2])
        labels.add(tags, ["1"] * len(tags))
        lines.append(number)
    if not lines or (sizes and sizes[0] != len(lines)):
        stated = f" of the {sizes[0]} that its first line states" if sizes else ""
        raise file_error(path, f"has {len(lines)} rows{stated}. Check that it is whole.")
    numbers = np.array(lines)
    known = labels.numbers(hints.label_names), features.numbers(list(hints.like or ()))
    spans: list[Sequence[int]] = [
        features.span(sizes[1] if sizes else None, known[1]),
        labels.span(sizes[2] if sizes else None, known[0]),
    ]
    used = sorted({*labels.indices, *known[0]})
    if not sizes and (known[0] or 2 * len(used) < len(spans[1])):  # codes such as 10, 20 and 310
        spans[1] = used
    _limits.check_columns(path, sum(map(len, spans)), hints.n_known)
    _limits.check_values(path, len(lines) * len(spans[1]) * hints.labelled, "label values")
    X, names = features.matrix(path, numbers, spans[0])
    Y, label_names = labels.matrix(path, numbers, spans[1])
    if hints.labelled and not label_names:
        raise file_error(path, "has no labels. Start each line with their numbers, as in `2,5 1:0.3`.")
    empty = numbers[(np.diff(features.starts) == 0) & (np.diff(labels.starts) == 0)]
    notices = (
        [f"took {len(empty)} line(s) of only spaces as empty rows, first line {empty[0]}."]
        if len(empty) and not sizes
        else []
    )
    is_shifted = known[1] and 0 not in known[1] and 10 * features.indices.count(0) > len(lines)
    if is_shifted and max(features.indices) < max(known[1]):
        raise file_error(path, "counts its features from 0, and the training file from 1. Renumber it.")
    columns = [Column(name) for name in names + label_names]
    return FileTable(
        path,
        columns,
        X,
        apart=Y.tocsc(),
        lines=numbers,
        label_count=-len(label_names),
        labels_fixed=True,
        notices=notices,
        padded=True,
    )


class _SparseRows:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.indices = array("q")
        self.values = array("d")
        self.starts = array("q", [0])

    def add(self, indices: list[str], values: list[str]) -> None:
        self.indices.extend(map(int, indices))
        self.values.extend(map(float, values))
        self.starts.append(len(self.indices))

    def numbers(self, names: list[str]) -> list[int]:
        return [int(name[1:]) for name in names if re.fullmatch(rf"{self.prefix}\d{{1,18}}", name)]

    def span(self, size: int | None, known: list[int]) -> range:
        """The columns' numbers: as stated, or up to the highest here or among the training file's `known`."""
        if size is not None:
            return range(size)
        seen = np.r_[np.array(self.indices), np.array(known, np.int64)]
        return range(int(0 not in seen), int(seen.max(initial=0)) + 1)

    def matrix(
        self, path: Path, lines: np.ndarray, span: Sequence[int]
    ) -> tuple[sparse.csr_array, list[str]]:
        indices = np.array(self.indices)
        values = np.array(self.values)
        line_of = np.repeat(lines, np.diff(self.starts))
        order = np.lexsort((indices, line_of))
        twice = order[1:][(np.diff(indices[order]) == 0) & (np.diff(line_of[order]) == 0)]
        for wrong, problem in [
            (
                np.flatnonzero(indices > (span[-1] if span else -1)),
                "is beyond the size in the first line. Count from 0",
            ),
            (twice, "occurs twice. Remove one"),
            (np.flatnonzero(np.isinf(values)), "has an infinite value. Correct it"),
        ]:
            if wrong.size:
                raise file_error(path, f"the number {indices[wrong[0]]} {problem}.", int(line_of[wrong[0]]))
        matrix = sparse.csr_array(
            (values, np.searchsorted(span, indices), np.array(self.starts)), shape=(len(lines), len(span))
        )
        return matrix, [f"{self.prefix}{j}" for j in span]
