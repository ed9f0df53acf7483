"""The ARFF reader, for Weka's, Mulan's and MEKA's files."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy import sparse

from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._matrices import join
from mltoolkit.datasets._table import Column, Source, Table
from mltoolkit.datasets.readers.arff.header import read_header
from mltoolkit.datasets.readers.arff.syntax import ArffRow, LineError, split_row, without_comment
from mltoolkit.datasets.readers.arff.values import Converter, complaint

# A value takes about ten times more memory as a Python string, so only this many are held as strings.
_BLOCK_VALUES = 2**15

_Block = dict[int, ArffRow]  # a run of rows, each under its line number


def read_arff(source: Source) -> Table:
    lines = ((number, code) for number, line in source.lines() if (code := without_comment(line.strip())))
    columns, label_count = read_header(source, lines)
    convert, matrices, numbers = Converter(columns), [], list[int]()
    weights: dict[float, int] = {}  # with a line that has each
    for block in _blocks(source, lines, len(columns)):
        matrices.append(_matrix(source, block, columns, convert))
        numbers += block
        weights |= {row.weight: number for number, row in block.items()}
    if not matrices:
        raise source.error("has no rows after @data. Check that it is not cut short.")
    if len(weights) > 1 and not source.new_rows:
        problem = "has rows of different weights, such as {2}, and no method or metric here weighs rows"
        line = min(number for weight, number in weights.items() if weight != 1)
        raise source.error(f"{problem}. Remove the weights, and repeat a row to count it twice.", line)
    table = Table(source, columns, join(matrices, axis=0), lines=np.array(numbers), label_count=label_count)
    texts = convert.texts()
    for name in (column.name for column in columns if column.kind == "text"):
        table.text[name] = texts[np.nan_to_num(table.vector(name)).astype(np.intp)]
    return table


def _blocks(source: Source, lines: Iterator[tuple[int, str]], width: int) -> Iterator[_Block]:
    block, size = {}, 0
    for number, line in lines:
        try:
            block[number] = row = split_row(line, width)
        except LineError as error:
            raise source.error(str(error), number) from None
        if (size := size + len(row.values) + 1) >= _BLOCK_VALUES:
            yield block
            block, size = {}, 0
    if block:
        yield block


def _matrix(source: Source, block: _Block, columns: list[Column], convert: Converter) -> DenseOrSparse:
    rows, width = list(block.values()), len(columns)
    lengths = [len(row.values) for row in rows]
    line_of, is_dense = np.repeat(list(block), lengths), all(row.indices is None for row in rows)
    positions = np.tile(np.arange(width), len(rows)) if is_dense else _indices(source, rows, line_of, width)
    texts = list(chain.from_iterable(row.values for row in rows))
    numbers = convert(texts, positions)
    if (wrong := np.flatnonzero(np.isinf(numbers))).size:
        raise source.error(complaint(columns[positions[wrong[0]]], texts[wrong[0]]), line_of[wrong[0]])
    if is_dense:
        return numbers.reshape(len(rows), width)
    # An entry that is left out is 0, which for a nominal is the position of its first declared value.
    starts = np.cumsum([0, *lengths], dtype=np.int32)
    return sparse.csr_array((numbers, positions, starts), (len(rows), width))


def _indices(source: Source, rows: list[ArffRow], line_of: np.ndarray, width: int) -> np.ndarray:
    indices = (map(str, range(width)) if row.indices is None else row.indices for row in rows)
    positions = np.fromstring(" ".join(chain.from_iterable(indices)), dtype=np.int32, sep=" ")
    if (beyond := np.flatnonzero(positions >= width)).size:
        problem = f"the index {positions[beyond[0]]} is beyond the {width} attributes of the header"
        raise source.error(f"{problem}. Count indices from 0.", line_of[beyond[0]])
    cells = np.sort(line_of * width + positions, kind="stable")
    if (repeated := cells[1:][np.diff(cells) == 0]).size:
        line, index = divmod(int(repeated[0]), width)
        raise source.error(f"the index {index} occurs twice in the row. Remove one.", line)
    return positions
