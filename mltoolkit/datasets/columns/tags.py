"""Labels given as one column: of delimited tags, of lists of tags, or of 0/1 vectors."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error, shown
from mltoolkit.datasets._table import Column, Hints
from mltoolkit.datasets.columns.cells import (
    NESTED,
    Cells,
    cell_text,
    is_missing,
    is_typed_number,
    truth,
)
from mltoolkit.datasets.columns.lists import Numeral, parse_list

_DELIMITERS = ";|,\n"
_OTHER_DELIMITERS = " \t/+&:#\\，、；"
_NAME_IT = "Give `tag_separator`: what stands between two tags, or ';' if each cell is one tag."
_BIT = re.compile(r"[+-]?[01](?:\.0*)?|True|False")
_PUNCTUATION = re.compile(r"""[\s\[\](){}<>'"`.,;|?\-–—]+""")


def holds_tags(cells: Cells) -> bool:
    """Whether a lone label column is more than one binary label, or a column of plain numbers."""
    if cells.is_typed:
        return False
    if any(mark in text for text in cells.texts for mark in _DELIMITERS):
        return True
    return not cells.mostly(
        ~np.isnan(cells.readings["."]) | [truth(text) is not None for text in cells.texts]
    )


def tag_columns(
    cells: Cells, taken: set[str], hints: Hints, notices: list[str]
) -> list[tuple[Column, np.ndarray]]:
    """A 0/1 column per tag, in sorted order. A tag named like a feature gets the column's name in front."""
    unknown = [is_missing(text) and text.lower() not in ("", "none") for text in cells.texts]
    if any(unknown):
        remedy = "Unknown labels are not supported: fill them in or remove the row."
        raise cells.error(unknown, f"so the labels are missing. {remedy}")
    lists = _lists(cells, hints, notices)
    if (vectors := _vectors(cells, lists, hints)) is not None:
        return [(Column(f"{cells.name}[{j}]"), bits[cells.codes]) for j, bits in enumerate(vectors.T)]
    known = set(hints.label_names)

    def name(tag: str) -> str:
        return (
            f"{cells.name}={tag}"
            if tag not in known and (tag in taken or f"{cells.name}={tag}" in known)
            else tag
        )

    sets = [{name(tag) for tag in map(cell_text, items) if tag} for items in lists]
    positions = {tag: j for j, tag in enumerate(sorted(known.union(*sets)))}
    if not positions:
        raise file_error(cells.path, f"{shown(cells.name)} holds no tag. Check `labels`.")
    _limits.check_values(cells.path, len(positions) * len(cells.codes), "label values")
    marks = np.zeros((len(positions), len(sets)), np.int8)
    for text, tags in enumerate(sets):
        marks[[positions[tag] for tag in tags], text] = 1
    if empty := int(np.sum(marks.sum(axis=0)[cells.codes] == 0)):
        notices.append(f"{empty} row(s) have nothing in {shown(cells.name)}, and are taken to have no label.")
    return [(Column(tag), marks[j][cells.codes]) for tag, j in positions.items()]


def _error(cells: Cells, place: int, complaint: str) -> DataError:
    return cells.error(np.arange(len(cells.distinct)) == place, complaint)


def _lists(cells: Cells, hints: Hints, notices: list[str]) -> list[tuple[Any, ...]]:
    """The items of each distinct cell."""
    parsed = [_parsed(cells, place) for place in range(len(cells.distinct))]
    plain = [each if isinstance(each, str) else "" for each in parsed]
    given = hints.reading.tag_separator
    if given and not any(plain):
        notices.append(f"{shown(cells.name)} holds lists, whose items `tag_separator` does not split.")
    delimiter = given or _delimiter(cells, plain, hints, notices)
    lists = []
    for place, each in enumerate(parsed):
        if isinstance(each, str):
            parts = each.split(None if delimiter == " " else delimiter)
            each = tuple(tag for part in parts if (tag := part.strip()))
            if not given and (broken := next(filter(_is_broken, each), None)):
                raise _error(
                    cells,
                    place,
                    f"which would give the label {shown(broken)}. Correct it, or give `tag_separator`.",
                )
        lists.append(each)
    return lists


def _parsed(cells: Cells, place: int) -> tuple[Any, ...] | str:
    value = cells.distinct[place]
    try:
        items = value if isinstance(value, tuple) else parse_list(cells.texts[place])
    except ValueError as error:
        raise _error(
            cells, place, f"{error}. Write it out in full, or as tags with ; between them."
        ) from None
    if isinstance(items, tuple):
        if any(item is NESTED or isinstance(item, bytes) for item in items):
            remedy = 'Keep only the names of the tags, as in ["oak", "wet"].'
            raise _error(cells, place, f"which holds objects or lists, not tags. {remedy}")
        if any(item is None or item != item for item in items):
            raise _error(cells, place, "which has a gap. Unknown labels are not supported: fill it in.")
    return items


def _is_broken(tag: str) -> bool:
    """Whether it is nothing but punctuation, or a piece that was cut out of brackets."""
    is_unbalanced = any(tag.count(left) != tag.count(right) for left, right in ("()", "[]", "{}"))
    return bool(_PUNCTUATION.fullmatch(tag) or re.search(r"\]\s*\[|>\s*<", tag)) or (
        is_unbalanced and any(map(str.isalpha, tag)) and not re.match(r"\w{1,3}\) ", tag)
    )


def _delimiter(cells: Cells, plain: list[str], hints: Hints, notices: list[str]) -> str:
    used = [mark for mark in _DELIMITERS if any(mark in text for text in plain)]
    if len(used) > 1:
        complaint = (
            f"but other tags are separated by {used[0]!r}. Use one of them, or give it as `tag_separator`."
        )
        raise cells.error([used[1] in text for text in plain], complaint)
    if used:
        return used[0]
    if all(_BIT.fullmatch(part) for text in plain for part in text.split()):
        return " "
    for mark in _OTHER_DELIMITERS:
        if any(doubtful := _combinations(plain, mark, set(hints.label_names))):
            raise cells.error(doubtful, f"which may be one tag or several. {_NAME_IT}")
    joined = [text for text in plain if any(mark in text for mark in _OTHER_DELIMITERS)]
    if joined and not hints.label_names:
        notices.append(
            f"took each cell as one tag, such as {shown(joined[0])}. If not, give `tag_separator`."
        )
    return ";"


def _combinations(texts: list[str], mark: str, known: set[str]) -> list[bool]:
    """The texts whose parts behave as tags do: they occur alone, or in changing places."""
    parts = [[part.strip() for part in text.split(mark) if part.strip()] for text in texts]
    alone = {each[0] for each in parts if len(each) == 1} | known
    several = [
        each if len(each) > 1 and text not in known else [] for each, text in zip(parts, texts, strict=True)
    ]
    places = defaultdict(set)
    for each in several:
        for place, part in enumerate(each):
            places[part].add(place)
    moving = [any(len(places[part]) > 1 for part in each) for each in several]
    if sum(moving) >= max(3, 0.75 * sum(map(bool, several))):
        return moving
    return [bool(each) and set(each) <= alone for each in several]


def _vectors(cells: Cells, lists: list[tuple[Any, ...]], hints: Hints) -> np.ndarray | None:
    """The 0/1 matrix of the distinct cells, if each has a value for every label and is no list of tags."""
    texts = [list(map(cell_text, items)) for items in lists]
    widths = {len(items) for items in lists}
    are_bits = all(_BIT.fullmatch(text) for items in texts for text in items)
    repeats = [len(set(items)) < len(items) for items in texts]
    if hints.label_names:
        is_vector = hints.label_names[0] == f"{cells.name}[0]"
    else:
        is_vector = are_bits and (any(repeats) or (widths == {2} and len(lists) > 1))
    if not is_vector:
        _check_no_scores(cells, lists, repeats)
        return None
    width = len(hints.label_names) or max(widths)
    if any(wrong := [len(items) != width or not all(map(_BIT.fullmatch, items)) for items in texts]):
        raise cells.error(wrong, f"but the labels are vectors of {width} values, each 0 or 1. Correct it.")
    _limits.check_values(cells.path, width * len(cells.codes), "label values")
    return np.array(
        [[float({"True": 1, "False": 0}.get(text, text)) for text in items] for items in texts], np.int8
    )


def _check_no_scores(cells: Cells, lists: list[tuple[Any, ...]], repeats: list[bool]) -> None:
    """Equally long lists of counts or of shares are no lists of labels' numbers."""
    items = [item for each in lists for item in each]
    if len({len(each) for each in lists}) > 1 or len(lists[0]) < 2:
        return
    if all(isinstance(item, Numeral) or is_typed_number(item) for item in items):
        shares = [any(0 < abs(float(item)) < 1 for item in each) for each in lists]
        if any(wrong := np.logical_or(repeats, shares)):
            raise cells.error(wrong, "which is neither a list of tags nor a vector of 0 and 1. Make it one.")
