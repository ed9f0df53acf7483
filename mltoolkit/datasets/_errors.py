"""The one error that bad data raises, and the wording that its messages share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches


class DataError(ValueError):
    """A data set that cannot be loaded. The message says where, why, and what to do."""


@contextmanager
def advising(advice: str) -> Iterator[None]:
    """Add a sentence, which may be empty, to the message of any `DataError`."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{error} {advice}".rstrip()) from error.__cause__


def shown(text: str) -> str:
    """Quote a piece of a file, which may be a line of several megabytes."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str]) -> str:
    rest = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return ", ".join(map(shown, names[:5])) + rest


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def suggestion(name: str, valid: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that offers the nearest valid name, or nothing if none is near."""
    by_lower = {candidate.lower(): candidate for candidate in valid}
    nearest = get_close_matches(name.lower(), by_lower, n=1, cutoff=cutoff)
    return f" Did you mean {shown(by_lower[nearest[0]])}?" if nearest else ""
