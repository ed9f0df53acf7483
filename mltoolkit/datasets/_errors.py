"""The one error that bad data raises, and the wording that its messages share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np


class DataError(ValueError):
    """A data set that cannot be loaded. The message says where, why, and what to do."""


def file_error(path: Path, message: str, line: int | None = None) -> DataError:
    return DataError(f"{path}: {message}" if line is None else f"{path}, line {line}: {message}")


def row_error(path: Path, lines: np.ndarray | None, row: int, message: str) -> DataError:
    """An error at the row's line or, if the format has no `lines`, at its number."""
    if lines is None:
        return file_error(path, f"in row {row + 1}, {message}")
    return file_error(path, message, int(lines[row]))


def shown(text: str) -> str:
    """Quote a piece of a file, which may be a line of several megabytes."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str]) -> str:
    rest = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return ", ".join(map(shown, names[:5])) + rest


def suggestion(name: str, valid: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that offers the nearest valid name, or nothing if none is near."""
    by_lower = {candidate.lower(): candidate for candidate in valid}
    nearest = get_close_matches(name.lower(), by_lower, n=1, cutoff=cutoff)
    return f" Did you mean {shown(by_lower[nearest[0]])}?" if nearest else ""
