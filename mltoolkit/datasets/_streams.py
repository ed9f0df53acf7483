"""The bytes and lines of a file, whatever its compression, encoding and line ends."""

import bz2
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mltoolkit.core.archives import unpacked_sizes
from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import file_error

Lines = Iterator[tuple[int, str]]

_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open}
_UNICODE = ("utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be")


def uncompressed_name(path: Path) -> Path:
    """The path without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2") else path


def read_bytes(path: Path) -> bytes:
    """The decompressed content. The first bytes tell the compression, as browsers unpack without renaming."""
    content = io.BytesIO()
    try:
        with _opener(path)(path, "rb") as stream:
            while chunk := stream.read(2**22):
                content.write(chunk)
                _limits.check_bytes(path, content.tell())
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise file_error(path, f"cannot be opened ({error.strerror}). Check the path.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise file_error(path, f"is damaged or cut short ({error}). Copy it again.") from error
    return content.getvalue()


def read_archive(path: Path) -> bytes:
    """The bytes of a zip whose members' stated sizes, which `zipfile` enforces, are within the limit."""
    content = read_bytes(path)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(unpacked_sizes(archive).values())
    _limits.check_bytes(path, size)
    return content


def raw_lines(path: Path, encoding: str | None, notices: list[str]) -> Lines:
    """Every line as it stands, with its number. Python's `csv` on Windows may end one with two returns."""
    if "\r" in (text := read_text(path, encoding, notices)):
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    _limits.check_rows(path, text.count("\n"), "lines")
    number, end = 0, 0
    while (start := end) < len(text):
        number, end = number + 1, text.find("\n", start) + 1 or len(text)
        _limits.check_limit(path, end - start, _limits.MAX_LINE_LENGTH, "characters in a line", number)
        if "\0" in (line := text[start:end]):
            remedy = "Save it as UTF-8 text, or name its `encoding`."
            raise file_error(path, f"holds binary data, not text. {remedy}", number)
        yield number, line


def read_text(path: Path, encoding: str | None, notices: list[str]) -> str:
    from bs4 import UnicodeDammit

    content = read_bytes(path)
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise file_error(path, f"is not text in {encoding} ({error}). Correct `encoding`.") from None
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    if content and (decoded.contains_replacement_characters or decoded.original_encoding not in _UNICODE):
        if decoded.original_encoding != "cp1252" or decoded.contains_replacement_characters:
            remedy = "Save it as UTF-8, or name its `encoding`."
            raise file_error(path, f"is not text in UTF-8, UTF-16 or Windows-1252. {remedy}")
        notices.append("is not UTF-8, and was read as Windows-1252. `encoding` names another.")
    return decoded.unicode_markup or ""


def _opener(path: Path) -> Callable[..., Any]:
    with path.open("rb") as stream:
        start = stream.read(3)
    return next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), open)
