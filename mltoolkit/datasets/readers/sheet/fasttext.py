"""fastText's lines, such as `__label__oak __label__wet old trees by the brook`."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from mltoolkit.datasets._streams import raw_lines
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.sheet.frames import read_frame

_LABEL = "__label__"


def looks_like_fasttext(path: Path, encoding: str | None) -> bool:
    lines = list(islice((line for _, line in raw_lines(path, encoding, []) if line.strip()), 20))
    marked = [any(word.startswith(_LABEL) for word in line.split()) for line in lines]
    has_header = bool(lines) and not marked[0] and any(mark in lines[0] for mark in "\t;,|")
    return any(marked) and not has_header


def read_fasttext(path: Path, hints: Hints) -> FileTable:
    """Each word that starts with `__label__` is a tag, and the others are the column `text`."""
    import pandas as pd

    notices: list[str] = []
    lines = {n: line.split() for n, line in raw_lines(path, hints.reading.encoding, notices)}
    lines = {n: words for n, words in lines.items() if words or hints.new_rows}
    texts = [" ".join(w for w in words if not w.startswith(_LABEL)) for words in lines.values()]
    tags = [[w.removeprefix(_LABEL) for w in words if w.startswith(_LABEL)] for words in lines.values()]
    reading = replace(hints.reading, text=hints.reading.text or "text")
    name = reading.names("text")[0] if hints.like is not None else "text"
    frame = pd.DataFrame({name: texts, hints.tags or "labels": tags}, dtype=object)
    table = read_frame(frame, replace(hints, reading=reading), path, np.array(list(lines)))
    table.notices.extend(notices)
    return table
