"""The bytes and lines of a file, whatever its compression, encoding and line ends."""

import bz2
import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mltoolkit._archives import unpacked_sizes
from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import file_error

Lines = Iterator[tuple[int, str]]

_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open}
# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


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


def raw_lines(path: Path) -> Lines:
    """Every line as it stands, with its number."""
    content = read_bytes(path)
    _limits.check_rows(path, max(content.count(b"\n"), content.count(b"\r")), "lines")
    stream = io.TextIOWrapper(io.BytesIO(content), _encoding(path, content))
    number = 0
    while line := stream.readline(_limits.MAX_LINE_LENGTH + 1):
        number += 1
        _limits.check_limit(path, len(line), _limits.MAX_LINE_LENGTH, "characters in a line", number)
        if "\0" in line:
            raise file_error(path, "holds binary data, not text. Save it as UTF-8 text.", number)
        yield number, line


def stripped_lines(path: Path) -> Lines:
    """The lines that are not blank, stripped, each with its number."""
    return ((number, text) for number, line in raw_lines(path) if (text := line.strip()))


def _opener(path: Path) -> Callable[..., Any]:
    with path.open("rb") as stream:
        start = stream.read(3)
    return next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), open)


def _encoding(path: Path, content: bytes) -> str:
    marked = [encoding for mark, encoding in _MARKS.items() if content.startswith(mark)]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        try:
            content.decode(encoding)
        except UnicodeDecodeError:
            continue
        return encoding
    raise file_error(path, "is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
