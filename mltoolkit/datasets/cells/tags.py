"""The labels of a column of tags. Its items are tags, names with values such as oak:1, or a 0/1 vector."""

from collections import Counter
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from mltoolkit.datasets._errors import listed, repeated, shown
from mltoolkit.datasets.cells.column import Cells, is_typed_number
from mltoolkit.datasets.cells.literals import NAMED, Numeral
from mltoolkit.datasets.cells.tag_lists import BIT, Lists, tag_lists
from mltoolkit.datasets.columns.label_values import MIXED
from mltoolkit.datasets.columns.spelling import cell_text, folded, is_missing, meaning, truth

_Values: TypeAlias = list[dict[str, float]]


def tag_columns(cells: Cells, taken: set[str]) -> tuple[list[str], sparse.csc_array]:
    """The labels' names, and their matrix with NaN where they are unknown.

    Tags are sorted, and one that is named like a feature gets the column's name in front.
    """
    source, lists = cells.source, tag_lists(cells)
    texts = [[tag for tag in map(cell_text, items or ()) if tag] for items in lists]
    if (values := _vectors(cells, lists, texts)) is not None:
        labels = source.label_names or [*{name: None for row in values for name in row}]
        names = dict(zip(labels, labels, strict=True))
    else:
        known = {label.removeprefix(f"{cells.name}="): label for label in source.label_names}
        values = _named_values(cells, texts, known) or [dict.fromkeys(tags, 1.0) for tags in texts]
        names = {
            tag: known.get(usual, f"{cells.name}={usual}" if usual in taken else usual)
            for tag, usual in _spellings(cells, values, known).items()
        }
        labels = sorted({*source.label_names, *names.values()})
    if not labels:
        raise source.error(f"{shown(cells.name)} holds no tag. Check `labels`.")
    source.check_values(len(labels) * len(cells), "label values")
    positions = {label: j for j, label in enumerate(labels)}
    marks = sparse.lil_array((len(lists), len(labels)))
    for place, tags in enumerate(values):
        row = {positions[names[tag]]: value for tag, value in tags.items() if value}
        row = dict.fromkeys(positions.values(), np.nan) if lists[place] is None else row
        marks.rows[place], marks.data[place] = list(row), list(row.values())
    is_unknown = np.array([items is None for items in lists])[cells.codes]
    is_empty = np.array([not tags for tags in values])[cells.codes] & ~is_unknown
    for count, what in ((is_empty.sum(), "no label"), (is_unknown.sum(), "unknown labels")):
        if count:
            source.note(f"{count} row(s) have nothing in {shown(cells.name)}, and are taken to have {what}.")
    return labels, marks.tocsr()[cells.codes].tocsc()


def _vectors(cells: Cells, lists: Lists, texts: list[list[str]]) -> _Values | None:
    """Each cell's places with their values, if it has one for every label and is no list of tags."""
    widths = {len(items) for items in lists if items is not None}
    known, unknown = cells.source.label_names, cells.source.reading.unknown or ()
    are_bits = [all(BIT.fullmatch(text) or text.lower() in unknown for text in items) for items in texts]
    repeats = [len(set(items)) < len(items) for items in texts]
    looks_so = all(are_bits) and (any(repeats) or (widths == {2} and len(lists) > 1))
    if not (known[0] == f"{cells.name}[0]" if known else looks_so):
        _check_are_tags(cells, [items or () for items in lists], repeats)
        return None
    names = [f"{cells.name}[{j}]" for j in range(len(known) or max(widths))]
    fits = np.array(are_bits) & [len(items) == len(names) for items in texts]
    complaint = f"but the labels are vectors of {len(names)} values, each 0 or 1. Correct it."
    cells.refuse(~fits & [items is not None for items in lists], complaint)
    return _meanings(cells, [dict(zip(names, items, strict=False)) for items in texts])


def _check_are_tags(cells: Cells, lists: list[tuple[Any, ...]], repeats: list[bool]) -> None:
    """Equally long lists of counts or of shares are no lists of labels' numbers."""
    gaps = [any(item is None or item != item for item in each) for each in lists]
    cells.refuse(gaps, "which has a gap among its tags. Remove it, or write ? for the whole cell.")
    are_numbers = all(isinstance(item, Numeral) or is_typed_number(item) for each in lists for item in each)
    if are_numbers and len(set(map(len, lists))) == 1 and len(lists[0]) > 1:
        wrong = np.array(repeats) | [any(0 < abs(float(item)) < 1 for item in each) for each in lists]
        cells.refuse(wrong, "which is neither a list of tags nor a vector of 0 and 1. Make it one.")


def _named_values(cells: Cells, texts: list[list[str]], known: dict[str, str]) -> _Values | None:
    """Each cell's names with their 0 or 1, if its items are such pairs and not tags like `type-1`."""
    matches = {tag: NAMED.fullmatch(tag) for tag in set().union(*texts)}
    pairs = {tag: (match[1].strip(), match[3]) for tag, match in matches.items() if match}
    if not pairs or len(pairs) < len(matches) or pairs.keys() & known.keys():
        return None
    rows = [dict(map(pairs.__getitem__, tags)) for tags in texts]
    names, sizes = set(map(folded, set().union(*rows))), [len(row) for row in rows if row]
    has_dash = any(match and match[2] == "-" for match in matches.values())
    if has_dash and not np.median(sizes) == len(names) > 1:
        return None
    values = {value for _, value in pairs.values()}
    if 2 * sum(truth(v) is not None or is_missing(v) or "0." in v[:2] for v in values) <= len(values):
        return None  # such as year:2020
    twice = [len(row) < len(set(tags)) for row, tags in zip(rows, texts, strict=True)]
    cells.refuse(twice, "which gives one name two values. Remove one.")
    # Parquet gives every row all the names, with null for those that its object did not have.
    absent = set() if 0 in map(truth, values) else {"None"}
    return _meanings(cells, [{k: "no" if v in absent else v for k, v in row.items()} for row in rows])


def _meanings(cells: Cells, rows: list[dict[str, str]]) -> _Values:
    """Each cell's names with 1, 0 or NaN in place of the value as it was written."""
    unknown = cells.source.reading.unknown
    found = {text: meaning(text, unknown) for row in rows for text in set(row.values())}
    said = [set(map(found.get, row.values())) for row in rows]
    cells.refuse([None in each for each in said], "but each name needs 0 or 1, not a score. Correct it.")
    if unknown is None and 0 in found.values():
        cells.refuse([-1 in each for each in said], f"so the labels mix 0 and -1. {MIXED}")
    marks = {text: float(value == 1) if value in (1, 0, -1) else np.nan for text, value in found.items()}
    return [{name: marks[text] for name, text in row.items()} for row in rows]


def _spellings(cells: Cells, rows: _Values, known: dict[str, str]) -> dict[str, str]:
    """Each tag in the training file's letter case, or else in its commonest one."""
    counts: Counter[str] = Counter()
    codes: set[str] = set()  # such as the chords Am and AM, which one row has both of
    for tags, count in zip(rows, np.bincount(cells.codes, minlength=len(rows)).tolist(), strict=True):
        counts.update(dict.fromkeys(tags, count))
        codes.update(repeated(folded(tag) for tag in tags if len(tag) < 3))
    usual = {folded(tag): tag for tag in [*sorted(counts, key=lambda tag: (counts[tag], tag)), *known]}
    spellings = {tag: tag if tag in known or folded(tag) in codes else usual[folded(tag)] for tag in counts}
    if others := [tag for tag in counts if spellings[tag] != tag]:
        cells.source.note(f"took the tags {listed(others)} for {listed([spellings[tag] for tag in others])}.")
    return spellings
