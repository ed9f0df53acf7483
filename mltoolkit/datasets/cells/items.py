"""Tables whose rows are not their items: a row for each tag, and labels that an identifier joins."""

import re
from typing import Any

import numpy as np
import pandas as pd

from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._table import Table
from mltoolkit.datasets.cells.column import Cells
from mltoolkit.datasets.cells.tag_lists import holds_several, holds_tags, tag_lists
from mltoolkit.datasets.columns.identifiers import INDEX_NAMES, named_kind
from mltoolkit.datasets.columns.spelling import is_missing, truth

_TAG = re.compile(r"(?:tag|label|class|topic|categor(?:y|ie)|genre|keyword)(?:e?s)?(?:[\W_]?name)?", re.I)


def merged(columns: list[Cells], labels: list[str]) -> list[Cells]:
    """A row for each item, if the table has one for each of its tags. Any other table as it is.

    Rows are one item if they differ in nothing but the tag, and an identifier or the odds rule out chance.
    Rows that also repeat their tag are copies or several people's votes, and stay.
    """
    source, reading, n = columns[0].source, columns[0].source.reading, len(columns[0])
    tags = next((each for each in columns if [each.name] == labels), None)
    if not tags or source.labels_of or reading.groups is False or tags.holds_truths or holds_several(tags):
        return columns
    others = [each for each in columns if each is not tags and each.name not in reading.names("drop")]
    ids = [c for c in others if named_kind(c.name) or c.name in (reading.groups, *INDEX_NAMES)]
    if source.like is not None:  # what the training file left out may change with the tag
        others = [each for each in others if each in ids or each.name in source.needed]
    keys = [each for each in ids if len(each.distinct) < n and not _agree(each, tags)]
    # Beside the item's identifier, the row and the tag may each have one.
    own = [c for c in ids if c not in keys and (keys or c.name in INDEX_NAMES or _agree(c, tags))]
    others = [each for each in others if each not in own]
    if not others or any(len(each.distinct) == n for each in others):
        return columns
    items = _numbered(others)
    sizes = np.bincount(items)
    extra, repeated = n - len(sizes), n - 1 - _numbered([*others, tags]).max()
    if not extra or 10 * repeated > extra:
        return columns
    is_keyed = any(len(key.distinct) == len(sizes) for key in keys)
    if not is_keyed and (20 * extra < n or _is_chance(others, tags, sizes)):
        return columns
    source.note(f"has a row for each tag: its {n} rows are {len(sizes)} items. `groups=false` keeps them.")
    first = np.unique(items, return_index=True)[1]
    kept = [c for c in columns if c not in own or c.name in reading.names("groups", "text", "images")]
    return [_gathered(each, items, first) if each is tags else each.take(first) for each in kept]


def joined(columns: list[Cells], features: Table) -> list[Cells]:
    """A file of labels with the rows of the `features`, if an identifier joins them. Any other as it is."""
    if features.width is not None or not (found := _key(columns, features)):
        return columns
    source, other = columns[0].source, features.source.path
    key, name, places = found
    items = np.array([places.get(_key_text(text), -1) for text in key.texts])[key.codes]
    rest, n = [each for each in columns if each is not key], len(places)
    first = np.full(n + 1, -1)
    first[items[::-1]] = np.arange(len(items))[::-1]
    first, strangers = first[:n], int((items < 0).sum())
    absent, repeats = np.flatnonzero(first < 0), len(items) - strangers > (first >= 0).sum()
    if strangers and (2 * len(absent) > n or (len(items) == n and not repeats)):
        wrong = [_key_text(text) not in places for text in key.texts]
        key.refuse(wrong, f"which {other} lacks, and rows there find no labels. Correct it.")
    if strangers:
        source.note(f"left out {strangers} row(s) whose {shown(key.name)} is not in {other}.")
    names = features.strings(name)
    if not repeats and not len(absent):
        columns = [each.take(first) for each in rest]
    elif (tags := _tag_column(rest)) and (repeats or not holds_several(tags)):
        if unread := [each.name for each in rest if each is not tags]:
            source.note(f"left out {listed(unread)}: the labels are the tags in {shown(tags.name)}.")
        columns = [_gathered(tags, items, first)]
    elif repeats:
        problem = f"has several rows for one {shown(key.name)}, with {listed([c.name for c in rest])}"
        raise source.error(f"{problem}. Give each item one row, or keep only a column of its tags.")
    else:
        problem = f"has no row for the {shown(key.name)} {listed(names[absent].tolist())} of {other}"
        raise source.error(f"{problem}. Give every item its labels, or remove it there.")
    return [Cells.of(source, name, names.tolist(), columns[0].lines), *columns]


def _key(columns: list[Cells], features: Table) -> tuple[Cells, str, dict[str, int]] | None:
    """The column that names the items, its name among the features, and each item's row there."""
    names = features.positions
    shares_one = any(each.name in names for each in columns)
    for each in sorted(columns, key=lambda c: (not named_kind(c.name), c.name.lower() == "index")):
        alike = [name for name in names if name.lower() == each.name.lower()]
        if named_kind(each.name) and not _TAG.match(each.name) and not shares_one:
            alike += filter(named_kind, names)  # such as `id` and `item_id`
        is_label = _TAG.fullmatch(each.name) or each.holds_truths
        for name in alike if len(columns) > 1 and not is_label else ():
            places = {_key_text(text): row for row, text in enumerate(features.strings(name))}
            is_meant = name.lower() == each.name.lower() or places.keys() >= set(map(_key_text, each.texts))
            if is_meant and len(places) == features.n_rows and "" not in places:
                return each, name, places
    return None


def _key_text(text: str) -> str:
    """An identifier without what a spreadsheet changes in a number: 007 and 7.0 are 7."""
    return re.sub(r"^0*(\d+?)(?:\.0*)?$", r"\1", text) if len(text) < 30 else text


def _tag_column(columns: list[Cells]) -> Cells | None:
    """None if there is a column of 0 and 1: those are labels, or say whether a row's tag applies."""
    if any(c.holds_truths and 0 in map(truth, c.texts) for c in columns):
        return None
    named = [c for c in columns if _TAG.fullmatch(c.name)] or [*filter(holds_tags, columns)] or columns
    return named[0] if len(named) == 1 else None


def _numbered(columns: list[Cells]) -> np.ndarray:
    """A number for each row that equal rows share, in the order in which they first occur."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for each in columns:
        numbers = pd.factorize(numbers * len(each.distinct) + each.codes)[0]
    return numbers


def _agree(one: Cells, other: Cells) -> bool:
    return len(one.distinct) == len(other.distinct) == _numbered([one, other]).max() + 1


def _is_chance(columns: list[Cells], tags: Cells, sizes: np.ndarray) -> bool:
    """Whether chance could give as many equal rows, none with the same tag. Long texts rule it out."""
    if any(not c.is_typed and np.median([len(text.encode()) for text in c.texts]) >= 12 for c in columns):
        return False
    pairs = len(tags) * (len(tags) - 1)
    same_tag, *same = (n @ (n - 1) / pairs for n in (np.bincount(c.codes) for c in (tags, *columns)))
    equal = sizes @ (sizes - 1)
    return bool(equal < 4 * pairs * np.prod(same) and equal / 2 * same_tag < 10)


def _gathered(tags: Cells, items: np.ndarray, first: np.ndarray) -> Cells:
    """The tags of each item's rows as one list. `items` is -1 for a row of none."""
    is_split = tags.source.reading.tag_separator or holds_several(tags)
    lists = tag_lists(tags) if is_split else [(text,) * bool(text) for text in tags.texts]
    gathered: list[list[Any]] = [[] for _ in range(len(first) + 1)]
    for item, code in zip(items.tolist(), tags.codes.tolist(), strict=True):
        gathered[item] += [None] if (found := lists[code]) is None else found
    # Left bare, a lone `None` or `NA` is judged as it is in any cell.
    bare = ("?" if t == [None] else t[0] if len(t) == 1 and is_missing(str(t[0])) else None for t in gathered)
    values = [cell or [*dict.fromkeys(t)] for cell, t in zip(bare, gathered[:-1], strict=False)]
    return Cells.of(tags.source, tags.name, values, tags.take(first).lines)
