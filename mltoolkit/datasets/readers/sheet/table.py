"""From the columns of a sheet to a table: which are labels, and the type of each."""

from typing import Any

import numpy as np
import pandas as pd

from mltoolkit.datasets._errors import listed
from mltoolkit.datasets._reading import OF_COLUMNS, plain_spelling
from mltoolkit.datasets._table import Column, Source, Table
from mltoolkit.datasets.cells.column import Cells, is_typed_number
from mltoolkit.datasets.cells.items import joined, merged
from mltoolkit.datasets.cells.tag_lists import holds_tags
from mltoolkit.datasets.cells.tags import tag_columns
from mltoolkit.datasets.cells.totals import without_totals
from mltoolkit.datasets.cells.values import in_one_spelling, label_column, typed, usual_mark
from mltoolkit.datasets.columns.identifiers import INDEX_NAMES, named_kind
from mltoolkit.datasets.columns.images import names_pictures
from mltoolkit.datasets.columns.labels import check_not_labels, chosen_labels
from mltoolkit.datasets.columns.mulan import find_beside
from mltoolkit.datasets.columns.spelling import cell_text, meaning
from mltoolkit.datasets.columns.text import is_prose

TAG_NAMES = ("labels", "tags")


def column_name(name: Any) -> str:
    return cell_text(" ".join(cell_text(name).split()))


def cells_of(source: Source, frame: pd.DataFrame, lines: np.ndarray | None) -> list[Cells]:
    return [Cells.of(source, column_name(name), column, lines) for name, column in frame.items()]


def cells_table(source: Source, cells: list[Cells], may_use_commas: bool = False) -> Table:
    names = [each.name for each in cells]
    source.check_distinct(names)
    source.name_columns(names)
    as_text = {*source.reading.names("groups", *OF_COLUMNS)} - {*(source.like or ())}
    if source.labels_of:
        cells = joined(cells[names[0] in INDEX_NAMES and len(cells) > 1 :], source.labels_of)
    has_index = source.like is None and cells[0].name in INDEX_NAMES and cells[0].name not in as_text
    labels = _labels(source, cells[has_index:]) if source.labelled else []
    check_not_labels(source, labels)
    if unknown := source.reading.unknown:
        cells = [_marked(each, unknown) if each.name in labels else each for each in cells]
    if not source.new_rows:
        cells = merged(without_totals(cells, labels), labels)
    if source.like is None:
        as_text |= {*names[:has_index], *(each.name for each in cells if _is_mixed_identifier(each))}
    tags, lines, taken = _tags(source, cells, labels), cells[0].lines, set(names)
    parts = [part for each in cells if each is not tags for part in _spread(each, as_text, taken)]
    mark = usual_mark([each for each in parts if each.name not in as_text], may_use_commas)
    values = np.empty((len(cells[0]), len(parts)), order="F")
    table, chosen = Table(source, [], values, lines=lines, labels=labels, declared=False), set(labels)
    for j, each in enumerate(parts):
        is_label = each.name in chosen
        column, vector = label_column(each, mark) if is_label else typed(each, mark, _expected(each, as_text))
        is_named = each.name in source.reading.names("text", "images", "groups") or named_kind(each.name)
        if is_named or column.kind == "text" != each.kind:
            table.text[each.name] = each.strings()
        elif column.levels and source.any_case and not is_label:
            column, vector = in_one_spelling(each, column, vector)
        table.columns.append(column)
        values[:, j] = vector
    if tags:
        table.tags, (table.labels, table.apart) = tags.name, tag_columns(tags, {each.name for each in parts})
        table.columns += map(Column, table.labels)
    return table


def _labels(source: Source, cells: list[Cells]) -> list[str]:
    """They must be known before the types are, as a column of tags would pass for free text."""
    if source.tags or source.label_names:
        return [source.tags] if source.tags else source.label_names
    names = [each.name for each in cells]
    if features := source.labels_of:
        tagged = [each.name for each in cells if each.name.lower() in TAG_NAMES and holds_tags(each)]
        return tagged or [each.name for each in cells if not _is_key(each, features)] or names[-1:]
    named = [name for name in names if name.lower() in TAG_NAMES and name not in source.reading.names("drop")]
    stated = named if len(named) == 1 else find_beside(source.path)
    if source.labels is None and not named and not stated and (ticks := _ticked(source, cells)):
        source.note(f"took {listed(ticks)} as the labels: beside the pictures, they hold only yes and no.")
        return ticks
    return chosen_labels(source, names, stated, f"has no column called labels or tags among {listed(names)}")


def _holds_labels(cells: Cells) -> bool:
    return all(meaning(text, cells.source.reading.unknown) is not None for text in cells.texts)


def _is_key(cells: Cells, features: Table) -> bool:
    """Whether this column of a file of labels says which row of the `features` is meant."""
    return cells.name in features.positions and features.width is None and not _holds_labels(cells)


def _ticked(source: Source, cells: list[Cells]) -> list[str]:
    """The columns of yes and no, if a sheet of pictures has no others but identifiers and prose."""
    rest = [c for c in cells if c.name not in source.reading.names("groups", *OF_COLUMNS) and any(c.texts)]
    ticks = [each.name for each in rest if _holds_labels(each)]
    others = {each.name: each.strings() for each in rest if each.name not in ticks}
    pictures = [name for name, texts in others.items() if names_pictures(texts)]
    is_clear = all(name in pictures or named_kind(name) or is_prose(name, others[name]) for name in others)
    return ticks if is_clear and (pictures or source.reading.images) else []


def _marked(cells: Cells, unknown: tuple[str, ...]) -> Cells:
    """With ? for the values that mean unknown, so that no rule takes one for a tag or a total."""
    values = np.where(np.array(cells.texts, object) == "", "", cells.distinct.astype(object))
    values[[plain_spelling(text) in unknown for text in cells.texts]] = "?"
    return Cells(cells.source, cells.name, values, cells.codes, cells.lines, cells.kind)


def _tags(source: Source, cells: list[Cells], labels: list[str]) -> Cells | None:
    if source.reading.tag_separator and len(labels) > 1:
        problem = f"`tag_separator` is for one column of tags, but the labels are {listed(labels)}"
        raise source.error(f"{problem}. Leave it out.")
    lone = next((each for each in cells if [each.name] == labels), None)
    return lone if lone and (source.tags or source.reading.tag_separator or holds_tags(lone)) else None


def _spread(cells: Cells, as_text: set[str], taken: set[str]) -> list[Cells]:
    """A column of lists of numbers, such as embeddings, as a column for each place. Any other as it is."""
    lists = [each for each in cells.distinct if each != ""] if cells.kind == "text" else []
    widths = {len(each) if isinstance(each, tuple) else 0 for each in lists}
    if cells.name in as_text or len(widths) != 1 or not (width := widths.pop()):
        return [cells]
    one_of_each_type = {type(item): item for each in lists for item in each}.values()
    if not all(item is None or is_typed_number(item) for item in one_of_each_type):
        return [cells]
    cells.source.check_values(len(cells) * width)
    names = [f"{cells.name}[{j}]" for j in range(width)]
    cells.source.check_distinct([*names, *taken])
    block = np.array([each or (None,) * width for each in cells.distinct], float)[cells.codes]
    return cells_of(cells.source, pd.DataFrame(block, columns=names), cells.lines)


def _expected(cells: Cells, as_text: set[str]) -> Column | None:
    """A second file is read by the types of the first, whatever its own few values suggest."""
    text, like = Column(cells.name, "text"), cells.source.like
    return text if cells.name in as_text else None if like is None else like.get(cells.name, text)


def _is_mixed_identifier(cells: Cells) -> bool:
    """Identifiers such as 11, 12 and 12b are text, where a measurement would be refused."""
    if named_kind(cells.name) in (None, "counter") or not cells.is_numeric:
        return False
    return bool((np.isnan(np.fmax(*cells.readings.values())) & cells.present).any())
