"""Which columns are raw text."""

import re

import numpy as np

from mltoolkit.datasets._table import Column, FileTable

_WORD = re.compile(r"[^\W\d_]{2,}")
_START = 200


def prose_names(table: FileTable, candidates: list[Column]) -> list[str]:
    """The columns of text that hold words, unlike those of identifiers or dates."""
    names = [column.name for column in candidates if column.kind == "text" and column.name in table.text]
    return [name for name in names if _is_prose(table.text[name])]


def _is_prose(texts: np.ndarray) -> bool:
    starts = [text[:_START] for text in texts if text]
    return 2 * sum(map(_has_words, starts)) > len(starts)


def _has_words(text: str) -> bool:
    """Some scripts put no spaces between words."""
    return not text.isascii() or sum(_WORD.search(part) is not None for part in text.split()) > 1
