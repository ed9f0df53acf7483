"""A file that is being read: its bytes and lines, the limits on its size, and what is said about it."""

import bz2
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mltoolkit.core.archives import unpacked_sizes
from mltoolkit.datasets._errors import DataError
from mltoolkit.datasets._reading import Reading

MAX_BYTES, MAX_LINE_LENGTH, MAX_ROWS, MAX_COLUMNS = 2**31, 2**26, 10**8, 10**7
MAX_VALUES = 10**9  # below 2**31, so that sparse indices fit int32

_PER_BYTE = 1100  # deflate packs at most 1,032 bytes into one, so whatever it packed once is allowed
_ANY_LENGTH = 1_100_000  # room for 2**20 hashed features and their labels, whose names take 300 MB
_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open}
_UNICODE = ("utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be")


def uncompressed_name(path: Path) -> Path:
    """The path without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2") else path


@dataclass(eq=False)
class File:
    """Its bytes, rows, columns and values each have a ceiling, far above real use.

    Below it, the allowance grows with the size on disk, so that a few bytes cannot ask for gigabytes.
    """

    path: Path
    reading: Reading = field(default_factory=Reading)
    notices: list[str] = field(default_factory=list, init=False)

    def note(self, notice: str) -> None:
        """Report what was decided without being asked."""
        self.notices.append(notice)

    def error(self, message: str, line: int | None = None) -> DataError:
        where = self.path if line is None else f"{self.path}, line {line}"
        return DataError(f"{where}: {message}")

    def row_error(self, lines: np.ndarray | None, row: int, message: str) -> DataError:
        """An error at the row's line or, if the format has no `lines`, at its number."""
        return (
            self.error(f"in row {row + 1}, {message}") if lines is None else self.error(message, lines[row])
        )

    @contextmanager
    def parsing(self, kind: str, remedy: str) -> Iterator[None]:
        """Each library raises a dozen kinds of error on a damaged file."""
        try:
            yield
        except DataError:
            raise
        except Exception as error:
            raise self.error(f"is not a readable {kind} ({error}). {remedy}") from error

    def check_limit(self, count: int, limit: int, what: str, line: int | None = None) -> None:
        if count > limit:
            remedy = "If the file is sound, load a smaller part of it."
            raise self.error(f"more than the limit of {limit:,} {what}. {remedy}", line)

    def check_bytes(self, count: int) -> None:
        self._check(count, "bytes, decompressed", MAX_BYTES, 2**22, _PER_BYTE)

    def check_rows(self, count: int, what: str = "rows", known: int = 0) -> None:
        self._check(count, what, MAX_ROWS, _ANY_LENGTH + known, 8)

    def check_columns(self, count: int, known: int = 0) -> None:
        """The `known` columns, those of the training file, are allowed in a file of any size."""
        self._check(count, "columns", MAX_COLUMNS, _ANY_LENGTH + known, 1)

    def check_values(self, count: int, what: str = "values") -> None:
        self._check(count, what, MAX_VALUES, 2**24, _PER_BYTE)

    def _check(self, count: int, what: str, ceiling: int, free: int, per_byte: int) -> None:
        self.check_limit(count, ceiling, what)
        if count > free and self.path.is_file():  # a DataFrame has no file
            size = self.path.stat().st_size
            if count > (limit := free + per_byte * size):
                problem = f"more than the limit of {limit:,} {what} for a file of {size:,} bytes"
                remedy = "Check the sizes that it states. If it is sound, unpack it or drop unused columns."
                raise self.error(f"{problem}. {remedy}")

    def content(self) -> bytes:
        """Decompressed. The first bytes tell the compression, as browsers unpack without renaming."""
        content = io.BytesIO()
        try:
            with self.path.open("rb") as stream:
                start = stream.read(3)
            opener = next((each for magic, each in _OPENERS.items() if start.startswith(magic)), open)
            with opener(self.path, "rb") as stream:
                while chunk := stream.read(2**22):
                    content.write(chunk)
                    self.check_bytes(content.tell())
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise self.error(f"cannot be opened ({error.strerror}). Check the path.") from error
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(f"is damaged or cut short ({error}). Copy it again.") from error
        return content.getvalue()

    def archive(self) -> zipfile.ZipFile:
        """A zip in memory, whose members' stated sizes, which `zipfile` enforces, are within the limit."""
        archive = zipfile.ZipFile(io.BytesIO(self.content()))
        self.check_bytes(sum(unpacked_sizes(archive).values()))
        return archive

    def text(self) -> str:
        """With one kind of line end. `csv` on Windows may end a line with two returns."""
        if "\r" in (text := self._decoded()):
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        self.check_rows(text.count("\n"), "lines")
        return text

    def _decoded(self) -> str:
        from bs4 import UnicodeDammit

        content = self.content()
        if encoding := self.reading.encoding:
            try:
                return content.decode(encoding).removeprefix("\ufeff")
            except UnicodeError as error:
                raise self.error(f"is not text in {encoding} ({error}). Correct `encoding`.") from None
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
        found = None if decoded.contains_replacement_characters else decoded.original_encoding
        if found == "cp1252":
            self.note("is not UTF-8, and was read as Windows-1252. `encoding` names another.")
        elif content and found not in _UNICODE:
            remedy = "Save it as UTF-8, or name its `encoding`."
            raise self.error(f"is not text in UTF-8, UTF-16 or Windows-1252. {remedy}")
        return decoded.unicode_markup or ""

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line as it stands, with its number."""
        text, number, end = self.text(), 0, 0
        while (start := end) < len(text):
            number, end = number + 1, text.find("\n", start) + 1 or len(text)
            self.check_limit(end - start, MAX_LINE_LENGTH, "characters in a line", number)
            if "\0" in (line := text[start:end]):
                remedy = "Save it as UTF-8 text, or name its `encoding`."
                raise self.error(f"holds binary data, not text. {remedy}", number)
            yield number, line
