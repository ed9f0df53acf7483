"""The meaning of nominal values."""

import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._table import Column, FileTable

TRUTH = {
    **dict.fromkeys(("1", "+1", "1.0", "yes", "y", "true", "t"), 1),
    **dict.fromkeys(("0", "-1", "0.0", "-1.0", "no", "n", "false", "f"), 0),
}


@lru_cache(maxsize=256)
def truth_values(levels: tuple[str, ...]) -> tuple[int, ...] | None:
    """1 or 0 for each level of a binary nominal such as {YES,NO}; None for any other column."""
    meanings = tuple(TRUTH.get(level.lower(), -1) for level in levels)
    is_binary = meanings and -1 not in meanings and len(set(meanings)) == len(meanings)
    return meanings if is_binary else None


def translate(codes: np.ndarray, targets: Sequence[float]) -> np.ndarray:
    """Replace each level's position by its target. What is missing stays so."""
    return np.array([*targets, np.nan])[np.where(np.isnan(codes), -1, codes).astype(np.intp)]


def as_nominal(table: FileTable, column: Column) -> tuple[Column, np.ndarray]:
    """Any column with its values as levels, and each row's position among them. Numbers stay numeric."""
    codes = table.vector(column.name).copy()
    if column.levels:
        return column, codes
    is_text, present = column.kind == "text", ~np.isnan(codes)
    distinct, codes[present] = np.unique(
        (table.text[column.name] if is_text else codes + 0.0)[present], return_inverse=True
    )
    levels = tuple(each if is_text else repr(each).removesuffix(".0") for each in distinct.tolist())
    return Column(column.name, "nominal" if is_text else "numeric", levels), codes


def in_one_spelling(
    column: Column, codes: np.ndarray, known: Sequence[str], notices: list[str]
) -> tuple[Column, np.ndarray]:
    """Words that differ in case, spacing or a final stop as one: the `known` one, or else the commonest."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(column.levels))
    ranked = [*known, *(column.levels[j] for j in np.argsort(-counts, kind="stable"))]
    spellings = {_word(level): level for level in reversed(ranked)}
    chosen = [level if level in known else spellings[_word(level)] for level in column.levels]
    if merged := [level for level, spelling in zip(column.levels, chosen, strict=True) if level != spelling]:
        notices.append(f"took {listed(merged)} in {shown(column.name)} as other spellings of its values.")
    levels, targets = np.unique(np.array(chosen, object), return_inverse=True)
    return column._replace(levels=tuple(levels)), translate(codes, targets.tolist())


def folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).replace("İ", "i").casefold().split()).removesuffix(".")


def _word(level: str) -> str:
    """In a short code, such as the genotypes Aa and AA, the case is part of the value."""
    is_word = re.search(r"[^\W\d_]{3}", level) and not re.search("[a-z][A-Z]", level)
    return folded(level) if is_word else level
