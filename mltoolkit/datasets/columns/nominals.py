"""The meaning of nominal values."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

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


def translate(codes: np.ndarray, targets: Sequence[int]) -> np.ndarray:
    """Replace each level's position by its target. What is missing stays so."""
    return np.array([*targets, np.nan])[np.where(np.isnan(codes), -1, codes).astype(np.intp)]
