"""The ARFF reader, for Weka's, Mulan's and MEKA's files."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import file_error
from mltoolkit.datasets._matrices import join
from mltoolkit.datasets._streams import Lines, raw_lines
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.readers.arff.header import read_header
from mltoolkit.datasets.readers.arff.rows import ArffRow, split_row
from mltoolkit.datasets.readers.arff.syntax import LineError, without_comment
from mltoolkit.datasets.readers.arff.values import Converter, complaint

# A value takes about ten times more memory as a Python string, so only this many are held as strings.
_BLOCK_VALUES = 2**15


def read_arff(path: Path, hints: Hints) -> FileTable:
    notices: list[str] = []
    raw = raw_lines(path, hints.reading.encoding, notices)
    lines = ((number, code) for number, line in raw if (code := without_comment(line.strip())))
    columns, label_count = read_header(path, lines)
    convert = Converter(columns)
    matrices = []
    numbers = []
    weights: dict[float, int] = {}  # with a line that has each
    for block in _blocks(path, lines, len(columns)):
        matrices.append(_matrix(path, block, columns, convert))
        numbers.append(np.array(list(block)))
        weights |= {row.weight: number for number, row in block.items()}
    if not matrices:
        raise file_error(path, "has no rows after @data. Check that it is not cut short.")
    if len(weights) > 1 and not hints.new_rows:
        problem = "has rows of different weights, such as {2}, and no method or metric here weighs rows"
        line = min(number for weight, number in weights.items() if weight != 1)
        raise file_error(path, f"{problem}. Remove the weights, and repeat a row to count it twice.", line)
    table = FileTable(
        path,
        columns,
        join(matrices, axis=0),
        lines=np.concatenate(numbers),
        label_count=label_count,
        notices=notices,
    )
    if places := [j for j, column in enumerate(columns) if column.kind == "text"]:
        texts = convert.texts()
        for j, vector in zip(places, table.vectors(places), strict=True):
            table.text[columns[j].name] = texts[np.nan_to_num(vector).astype(np.intp)]
    return table


def _blocks(path: Path, lines: Lines, width: int) -> Iterator[dict[int, ArffRow]]:
    """Runs of rows, each under its line number."""
    block, size = {}, 0
    for count, (number, line) in enumerate(lines, start=1):
        _limits.check_limit(path, count, _limits.MAX_ROWS, "rows", number)
        try:
            block[number] = row = split_row(line, width)
        except LineError as error:
            raise file_error(path, str(error), number) from None
        if (size := size + len(row.values) + 1) >= _BLOCK_VALUES:
            yield block
            block, size = {}, 0
    if block:
        yield block


def _matrix(
    path: Path, block: dict[int, ArffRow], columns: list[Column], convert: Converter
) -> DenseOrSparse:
    rows = list(block.values())
    shape = (len(rows), len(columns))
    lengths = [len(row.values) for row in rows]
    line_of = np.repeat(list(block), lengths)
    is_dense = all(row.indices is None for row in rows)
    if is_dense:
        positions = np.tile(np.arange(len(columns)), len(rows))
    else:
        positions = _sparse_positions(path, rows, line_of, len(columns))
    texts = list(chain.from_iterable(row.values for row in rows))
    numbers = convert(texts, positions)
    if (invalid := np.flatnonzero(np.isinf(numbers))).size:
        first = invalid[0]
        raise file_error(path, complaint(columns[positions[first]], texts[first]), line_of[first])
    if is_dense:
        return numbers.reshape(shape)
    # An entry that is left out is 0, which for a nominal is the position of its first declared value.
    return sparse.csr_array((numbers, positions, np.cumsum([0, *lengths], dtype=np.int32)), shape=shape)


def _sparse_positions(path: Path, rows: list[ArffRow], line_of: np.ndarray, width: int) -> np.ndarray:
    indices = (map(str, range(width)) if row.indices is None else row.indices for row in rows)
    positions = np.fromstring(" ".join(chain.from_iterable(indices)), dtype=np.int32, sep=" ")
    if (beyond := np.flatnonzero(positions >= width)).size:
        problem = f"the index {positions[beyond[0]]} is beyond the {width} attributes of the header"
        raise file_error(path, f"{problem}. Count indices from 0.", line_of[beyond[0]])
    cells = np.sort(line_of * width + positions, kind="stable")
    if (repeated := cells[1:][np.diff(cells) == 0]).size:
        line, index = divmod(int(repeated[0]), width)
        raise file_error(path, f"the index {index} occurs twice in the row. Remove one.", line)
    return positions
