"""Sizes far above real use, beyond which a file is refused before it can exhaust memory."""

from pathlib import Path

from mltoolkit.datasets._errors import file_error

MAX_BYTES = 2**31
MAX_LINE_LENGTH = 2**26
MAX_ROWS = 10**8
MAX_COLUMNS = 10**7
MAX_VALUES = 10**9  # below 2**31, so that sparse indices fit int32
MAX_XML_DEPTH = 100


def check_limit(path: Path, count: int, limit: int, what: str, line: int | None = None) -> None:
    if count > limit:
        message = f"more than the limit of {limit:,} {what}. If the file is sound, load a smaller part of it."
        raise file_error(path, message, line)
