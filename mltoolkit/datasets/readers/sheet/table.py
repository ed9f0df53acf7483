"""From the columns of a DataFrame to a table: which are labels, and the type of each."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import file_error, listed, shown
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.columns.cells import (
    Cells,
    cell_text,
    decimal_mark,
    is_typed_number,
    look_alikes,
    truth,
    typed,
)
from mltoolkit.datasets.columns.labels import check_not_labels, label_names
from mltoolkit.datasets.columns.tags import holds_tags, tag_columns

TAG_NAMES = ("labels", "tags")
_INDEX_NAMES = ("", "Unnamed: 0")


def column_name(name: Any) -> str:
    return normalize("NFC", " ".join(cell_text(name).split()))


def cells_of(path: Path, frame: Any, lines: np.ndarray | None) -> list[Cells]:
    return [Cells.of(path, column_name(name), column, lines) for name, column in frame.items()]


def cells_table(path: Path, cells: list[Cells], hints: Hints, may_use_commas: bool = False) -> FileTable:
    names = [each.name for each in cells]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise file_error(path, f"has several columns named {listed(repeated)}. Rename them.")
    notices: list[str] = []
    lines, reading = cells[0].lines, hints.reading.by_name(path, names)
    hints = replace(hints, reading=reading)
    as_text = {*reading.names("text"), *reading.names("drop"), reading.groups} - {*(hints.like or ())}
    if hints.like is None and names[0] in _INDEX_NAMES and names[0] not in as_text:
        notices.append("left out its first column, which has no name: it is taken for a row index.")
        cells = cells[1:]
    labels = _labels(path, cells, hints) if hints.labelled else []
    check_not_labels(path, reading, labels)
    tags = _tags(path, cells, labels, hints)
    taken = set(names)
    cells = [part for each in cells if each is not tags for part in _spread(each, as_text, taken)]
    decimal = decimal_mark(
        [each for each in cells if each.name not in as_text], reading.decimal, may_use_commas
    )
    chosen = set(labels)
    pairs = [typed(each, decimal, _expected(each.name, hints, chosen, as_text)) for each in cells]
    text = {
        each.name: each.strings()
        for each, (column, _) in zip(cells, pairs, strict=True)
        if each.name in (*reading.names("text"), reading.groups) or (column.kind == "text" and not each.kind)
    }
    if tags:
        tagged = tag_columns(tags, {each.name for each in cells}, hints, notices)
        pairs += tagged
        labels = [column.name for column, _ in tagged]
    if not pairs:
        raise file_error(path, "has no named column. Add a row of column names.")
    columns = [column for column, _ in pairs]
    notices += _nominal_notices(columns, [Column(tags.name, levels=tuple(labels))] if tags else [], hints)
    return FileTable(
        path,
        columns,
        np.column_stack([vector for _, vector in pairs]).astype(float, copy=False),
        lines=lines,
        notices=notices,
        labels=labels,
        tags=tags.name if tags else None,
        declared=False,
        text=text,
        reading=reading,
    )


def _labels(path: Path, cells: list[Cells], hints: Hints) -> list[str]:
    """They must be known before the types are, as a column of tags would pass for free text."""
    if hints.tags or hints.label_names:
        return [hints.tags] if hints.tags else hints.label_names
    named = [each.name for each in cells if each.name.lower() in TAG_NAMES]
    if hints.labels_of is not None:
        tagged = [each.name for each in cells if each.name in named and holds_tags(each)]
        names = tagged or [each.name for each in cells if not _is_key(each, hints.labels_of)]
        return names or [cells[-1].name]
    named = [name for name in named if name not in hints.reading.names("drop")]
    choice = named if hints.labels is None and len(named) == 1 else hints.labels
    columns = [Column(each.name) for each in cells]
    return label_names(FileTable(path, columns, np.empty((0, len(cells))), declared=False), choice)


def _is_key(cells: Cells, features: FileTable) -> bool:
    """Whether this column of a file of labels says which row of the `features` is meant."""
    is_shared = cells.name in features.positions and features.width is None
    return is_shared and any(truth(t) is None for t in cells.texts)


def _tags(path: Path, cells: list[Cells], labels: list[str], hints: Hints) -> Cells | None:
    lone = next((each for each in cells if [each.name] == labels), None)
    if hints.labelled and hints.reading.tag_separator is not None and len(labels) > 1:
        problem = f"`tag_separator` is for one column of tags, but the labels are {listed(labels)}"
        raise file_error(path, f"{problem}. Leave it out.")
    return lone if lone and (hints.tags or hints.reading.tag_separator or holds_tags(lone)) else None


def _spread(cells: Cells, as_text: set[str | None], taken: set[str]) -> list[Cells]:
    """A column of lists of numbers, such as embeddings, as a column for each place. Any other as it is."""
    import pandas as pd

    lists = [each for each in cells.distinct if each != ""] if cells.kind == "text" else []
    widths = {len(each) if isinstance(each, tuple) else 0 for each in lists}
    if cells.name in as_text or len(widths) != 1 or not (width := widths.pop()):
        return [cells]
    one_of_each_type = {type(item): item for each in lists for item in each}.values()
    if not all(item is None or is_typed_number(item) for item in one_of_each_type):
        return [cells]
    _limits.check_values(cells.path, len(cells.codes) * width, "values")
    names = [f"{cells.name}[{j}]" for j in range(width)]
    if repeated := sorted(taken.intersection(names)):
        raise file_error(cells.path, f"has several columns named {listed(repeated)}. Rename them.")
    block = np.array([each or (None,) * width for each in cells.distinct], float)[cells.codes]
    return cells_of(cells.path, pd.DataFrame(block, columns=names), cells.lines)


def _expected(name: str, hints: Hints, labels: set[str], as_text: set[str | None]) -> Column | None:
    """A second file is read by the types of the first, whatever its own few values suggest."""
    if name in labels:
        return Column(name, "nominal", ("0", "1"))
    if name in as_text:
        return Column(name, "text")
    return None if hints.like is None else hints.like.get(name, Column(name, "text"))


def _nominal_notices(columns: list[Column], tags: list[Column], hints: Hints) -> list[str]:
    notices = [
        f"{shown(column.name)} has the values {listed(alike)}, which are kept apart."
        for column in columns + tags
        if (alike := look_alikes(column.levels))
    ]
    coded = [column for column in columns if column.levels]
    if coded and hints.like is None and hints.labels_of is None:
        is_wordy = any(level.count(" ") > 1 for column in coded for level in column.levels)
        advice = " To learn from the words instead, name it as `text`." if is_wordy else ""
        names = listed([column.name for column in coded])
        notices.append(f"took {names} as nominal: each value becomes a 0/1 feature.{advice}")
    return notices
