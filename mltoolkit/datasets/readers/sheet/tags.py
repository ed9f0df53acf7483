"""Labels given as one column of delimited tags."""

import numpy as np

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import file_error, shown
from mltoolkit.datasets._table import Column, Hints
from mltoolkit.datasets.readers.sheet.cells import Cells, is_missing, truth

_DELIMITERS = ";|,\n"


def holds_tags(cells: Cells) -> bool:
    """Whether a lone label column is more than one binary label, or a column of plain numbers."""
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
        raise cells.error(unknown, "so the labels are missing. Fill them in or remove the row.")
    known = set(hints.label_names)
    delimiter = _delimiter(cells, hints)

    def name(tag: str) -> str:
        return (
            f"{cells.name}={tag}"
            if tag not in known and (tag in taken or f"{cells.name}={tag}" in known)
            else tag
        )

    sets = [{name(tag) for tag in _split(text, delimiter)} for text in cells.texts]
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


def _delimiter(cells: Cells, hints: Hints) -> str:
    used = [mark for mark in _DELIMITERS if any(mark in text for text in cells.texts)]
    if len(used) > 1:
        complaint = f"but other tags are separated by {used[0]!r}. Use one of them, and never inside a tag."
        raise cells.error([used[1] in text for text in cells.texts], complaint)
    if not used:
        alone = {text for text in cells.texts if " " not in text} | set(hints.label_names)
        doubtful = [" " in text and text not in alone and set(text.split()) <= alone for text in cells.texts]
        if any(doubtful):
            raise cells.error(doubtful, "which may be one tag or several. Separate tags with ; or |.")
    return (used or ";")[0]


def _split(text: str, delimiter: str) -> list[str]:
    if text[:1] + text[-1:] in ("[]", "{}"):  # a list, as pandas writes one
        return [tag for part in text[1:-1].split(delimiter) if (tag := part.strip().strip("'\""))]
    return [tag for part in text.split(delimiter) if (tag := part.strip())]
