"""Sizes far above real use, beyond which a file is refused before it can exhaust memory.

Bytes, rows, columns and values each have a ceiling, and below it an allowance that grows with the file's size
on disk, so that a few bytes cannot ask for gigabytes.
"""

from pathlib import Path

from mltoolkit.datasets._errors import file_error

MAX_BYTES = 2**31
MAX_LINE_LENGTH = 2**26
MAX_ROWS = 10**8
MAX_COLUMNS = 10**7
MAX_VALUES = 10**9  # below 2**31, so that sparse indices fit int32
MAX_XML_DEPTH = 100

_PER_BYTE = 1100  # deflate packs at most 1,032 bytes into one, so whatever it packed once is allowed
_ANY_LENGTH = 1_100_000  # room for 2**20 hashed features and their labels


def check_limit(path: Path, count: int, limit: int, what: str, line: int | None = None) -> None:
    if count > limit:
        message = f"more than the limit of {limit:,} {what}. If the file is sound, load a smaller part of it."
        raise file_error(path, message, line)


def check_bytes(path: Path, count: int) -> None:
    _check(path, count, "bytes, decompressed", MAX_BYTES, 2**22, _PER_BYTE)


def check_rows(path: Path, count: int, what: str = "rows", known: int = 0) -> None:
    _check(path, count, what, MAX_ROWS, _ANY_LENGTH + known, 8)


def check_columns(path: Path, count: int, known: int = 0) -> None:
    """The `known` columns, those of the training file, are allowed in a file of any size."""
    _check(path, count, "columns", MAX_COLUMNS, _ANY_LENGTH + known, 1)


def check_values(path: Path, count: int, what: str) -> None:
    _check(path, count, what, MAX_VALUES, 2**24, _PER_BYTE)


def _check(path: Path, count: int, what: str, ceiling: int, free: int, per_byte: int) -> None:
    check_limit(path, count, ceiling, what)
    if count > free and path.is_file():  # a DataFrame has no file
        size = path.stat().st_size
        if count > (limit := free + per_byte * size):
            problem = f"more than the limit of {limit:,} {what} for a file of {size:,} bytes"
            remedy = "Check the sizes that it states. If it is sound, unpack it or drop unused columns."
            raise file_error(path, f"{problem}. {remedy}")
