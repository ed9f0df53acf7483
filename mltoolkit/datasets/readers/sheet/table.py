"""From the columns of a DataFrame to a table: which are labels, and the type of each."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import file_error, listed
from mltoolkit.datasets._reading import plain_spelling
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.columns.cells import (
    Cells,
    cell_text,
    decimal_mark,
    is_typed_number,
    label_column,
    typed,
)
from mltoolkit.datasets.columns.identifiers import INDEX_NAMES, named_kind
from mltoolkit.datasets.columns.images import ticked
from mltoolkit.datasets.columns.items import joined, merged
from mltoolkit.datasets.columns.label_values import meaning
from mltoolkit.datasets.columns.labels import check_not_labels, label_names
from mltoolkit.datasets.columns.mulan import find_beside
from mltoolkit.datasets.columns.nominals import in_one_spelling
from mltoolkit.datasets.columns.tags import holds_tags, tag_columns
from mltoolkit.datasets.columns.totals import without_totals

TAG_NAMES = ("labels", "tags")


def column_name(name: Any) -> str:
    return normalize("NFC", " ".join(cell_text(name).split()))


def cells_of(path: Path, frame: Any, lines: np.ndarray | None) -> list[Cells]:
    return [Cells.of(path, column_name(name), column, lines) for name, column in frame.items()]


def cells_table(path: Path, cells: list[Cells], hints: Hints, may_use_commas: bool = False) -> FileTable:
    names = [each.name for each in cells]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise file_error(path, f"has several columns named {listed(repeated)}. Rename them.")
    notices: list[str] = []
    reading = hints.reading.by_name(path, names)
    hints = replace(hints, reading=reading)
    as_text = {*reading.names("text", "images", "drop", "groups")} - {*(hints.like or ())}
    if hints.labels_of is not None:
        cells = joined(cells[names[0] in INDEX_NAMES and len(cells) > 1 :], hints, notices)
    has_index = hints.like is None and cells[0].name in INDEX_NAMES and cells[0].name not in as_text
    labels = _labels(path, cells[has_index:], hints, notices) if hints.labelled else []
    check_not_labels(path, reading, labels)
    chosen = set(labels)
    if reading.unknown:
        cells = [_marked(each, reading.unknown) if each.name in chosen else each for each in cells]
    if not hints.new_rows:
        cells = merged(without_totals(cells, labels, notices), labels, hints, notices)
    lines, identifiers = cells[0].lines, {each.name: each for each in cells if named_kind(each.name)}
    as_text |= {name for name, each in identifiers.items() if _is_mixed(each) and hints.like is None}
    as_text |= {names[0]} if has_index else set()
    n_rows = len(cells[0])
    tags = _tags(path, cells, labels, hints)
    taken = set(names)
    cells = [part for each in cells if each is not tags for part in _spread(each, as_text, taken)]
    decimal = decimal_mark(
        [each for each in cells if each.name not in as_text], reading.decimal, may_use_commas
    )
    pairs = [
        label_column(each, decimal)
        if each.name in chosen
        else typed(each, decimal, _expected(each.name, hints, as_text))
        for each in cells
    ]
    text = {}
    for j, (each, (column, vector)) in enumerate(zip(cells, pairs, strict=True)):
        is_text = column.kind == "text" and each.kind != "text"
        if is_text or each.name in reading.names("text", "images", "groups") or each.name in identifiers:
            text[each.name] = each.strings()
        elif column.levels and hints.any_case and each.name not in chosen:
            known = (hints.like or {}).get(each.name, Column(each.name)).levels
            pairs[j] = in_one_spelling(column, vector, known, notices)
    columns, marks = [column for column, _ in pairs], None
    if tags:
        labels, marks = tag_columns(tags, {each.name for each in cells}, hints, notices)
        columns += map(Column, labels)
    return FileTable(
        path,
        columns,
        np.array([vector for _, vector in pairs], float).reshape(len(pairs), n_rows).T,
        apart=marks,
        lines=lines,
        notices=notices,
        labels=labels,
        tags=tags.name if tags else None,
        declared=False,
        text=text,
        reading=reading,
    )


def _labels(path: Path, cells: list[Cells], hints: Hints, notices: list[str]) -> list[str]:
    """They must be known before the types are, as a column of tags would pass for free text."""
    if hints.tags or hints.label_names:
        return [hints.tags] if hints.tags else hints.label_names
    named = [each.name for each in cells if each.name.lower() in TAG_NAMES]
    if hints.labels_of is not None:
        tagged = [each.name for each in cells if each.name in named and holds_tags(each)]
        names = tagged or [each.name for each in cells if not _is_key(each, hints.labels_of, hints)]
        return names or [cells[-1].name]
    named = [name for name in named if name not in hints.reading.names("drop")]
    choice = named if hints.labels is None and len(named) == 1 else hints.labels
    if choice is None and not named and not find_beside(path) and (ticks := ticked(cells, hints.reading)):
        notices.append(f"took {listed(ticks)} as the labels: beside the pictures, they hold only yes and no.")
        return ticks
    columns = [Column(each.name) for each in cells]
    return label_names(FileTable(path, columns, np.empty((0, len(cells))), declared=False), choice)


def _is_key(cells: Cells, features: FileTable, hints: Hints) -> bool:
    """Whether this column of a file of labels says which row of the `features` is meant."""
    is_shared = cells.name in features.positions and features.width is None
    return is_shared and any(meaning(text, hints.reading.unknown) is None for text in cells.texts)


def _marked(cells: Cells, unknown: tuple[str, ...]) -> Cells:
    """With ? for the values that mean unknown, so that no rule takes one for a tag or a total."""
    is_unknown = [plain_spelling(text) in unknown for text in cells.texts]
    values = np.where(np.array(cells.texts, object) == "", "", cells.distinct.astype(object))
    return Cells(
        cells.path, cells.name, np.where(is_unknown, "?", values), cells.codes, cells.lines, cells.kind
    )


def _tags(path: Path, cells: list[Cells], labels: list[str], hints: Hints) -> Cells | None:
    lone = next((each for each in cells if [each.name] == labels), None)
    if hints.labelled and hints.reading.tag_separator is not None and len(labels) > 1:
        problem = f"`tag_separator` is for one column of tags, but the labels are {listed(labels)}"
        raise file_error(path, f"{problem}. Leave it out.")
    return lone if lone and (hints.tags or hints.reading.tag_separator or holds_tags(lone)) else None


def _spread(cells: Cells, as_text: set[str], taken: set[str]) -> list[Cells]:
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


def _expected(name: str, hints: Hints, as_text: set[str]) -> Column | None:
    """A second file is read by the types of the first, whatever its own few values suggest."""
    if name in as_text:
        return Column(name, "text")
    return None if hints.like is None else hints.like.get(name, Column(name, "text"))


def _is_mixed(cells: Cells) -> bool:
    """Identifiers such as 11, 12 and 12b are text, where a measurement would be refused."""
    words = np.isnan(np.fmax(*cells.readings.values())) & cells.present
    return cells.is_numeric and words.any() and named_kind(cells.name) != "counter"
