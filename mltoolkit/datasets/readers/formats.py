"""Which reader a file gets, and which options that reader takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mltoolkit.datasets._errors import file_error
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._streams import read_bytes, uncompressed_name
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.arff.header import KEEL
from mltoolkit.datasets.readers.arff.reader import read_arff
from mltoolkit.datasets.readers.libsvm import looks_like_libsvm, read_libsvm
from mltoolkit.datasets.readers.mat.reader import read_mat
from mltoolkit.datasets.readers.npz import read_npz, read_single
from mltoolkit.datasets.readers.sheet.delimited import read_csv
from mltoolkit.datasets.readers.sheet.fasttext import looks_like_fasttext, read_fasttext
from mltoolkit.datasets.readers.sheet.frames import FRAME, read_frame, read_json, read_parquet
from mltoolkit.datasets.readers.sheet.xlsx import read_xlsx


class _Format(NamedTuple):
    name: str
    read: Callable[[Any, Hints], FileTable]
    options: set[str]


_ANY = {"drop", "groups", "weak_labels"}
_MATRIX = _ANY | {"unknown"}
_SHEET = _MATRIX | {"blank", "text", "images", "tag_separator", "decimal"}
_DELIMITED = _Format("delimited text", read_csv, _SHEET | {"separator", "header", "encoding"})
_LIBSVM = _Format("LIBSVM text", read_libsvm, _ANY | {"encoding"})
_FASTTEXT = _Format("fastText's lines", read_fasttext, {"groups", "weak_labels", "text", "encoding"})
_PLAIN = (".txt", ".ft", ".train", ".valid", ".test")  # whose content tells the format
_FORMATS = {
    ".arff": _Format("ARFF", read_arff, _MATRIX | {"text", "images", "encoding"}),
    ".mat": _Format("MAT", read_mat, _MATRIX),
    ".npz": _Format("NPZ", read_npz, _MATRIX),
    ".npy": _Format("NPY", read_single, _MATRIX),
    ".xlsx": _Format("a workbook", read_xlsx, _SHEET | {"header", "sheet"}),
    ".parquet": _Format("Parquet", read_parquet, _SHEET),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _Format("JSON", read_json, _SHEET | {"encoding"})),
    **dict.fromkeys((".csv", ".tsv", *_PLAIN), _DELIMITED),
    **dict.fromkeys((".svm", ".libsvm", ".xc"), _LIBSVM),
}


def has_known_suffix(path: Path) -> bool:
    return bool(path.name) and _suffix(path) in _FORMATS


def options_of(source: Any, reading: Reading) -> set[str]:
    """The options that mean something for this path or DataFrame."""
    return _format(source, reading).options


def check_options(sources: Sequence[Any], reading: Reading) -> None:
    """Refuse an option that none of the sources would heed."""
    for option in reading.given():
        if not any(option in options_of(source, reading) for source in sources):
            problem = f"`{option}` does not apply to {_format(sources[0], reading).name}. Leave it out."
            raise file_error(sources[0] if isinstance(sources[0], Path) else FRAME, problem)


def read_table(source: Any, hints: Hints) -> FileTable:
    """The content of a path or a DataFrame."""
    table = _format(source, hints.reading).read(source, hints)
    if table.reading is not None:
        return table
    return replace(table, reading=hints.reading.by_name(table.path, [each.name for each in table.columns]))


def _suffix(path: Path) -> str:
    return uncompressed_name(path).suffix.lower()


def _format(path: Any, reading: Reading) -> _Format:
    if not isinstance(path, Path):
        return _Format("a DataFrame", read_frame, _SHEET)
    if not path.is_file():
        raise file_error(path, f"{'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    if _suffix(path) == ".dat" and read_bytes(path).lstrip()[:9].lower() == b"@relation":
        raise file_error(path, KEEL)
    if not has_known_suffix(path):
        remedy = f"Give a file that ends in one of {', '.join(_FORMATS)}, perhaps followed by .gz or .bz2."
        raise file_error(path, f"has no known format. {remedy}")
    if _suffix(path) in _PLAIN and reading.separator is None:
        if looks_like_libsvm(path, reading.encoding):
            return _LIBSVM
        if looks_like_fasttext(path, reading.encoding):
            return _FASTTEXT
    return _FORMATS[_suffix(path)]
