"""Which reader a file gets, and which options that reader takes."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from mltoolkit.datasets._file import uncompressed_name
from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.readers.arff.header import KEEL
from mltoolkit.datasets.readers.arff.reader import read_arff
from mltoolkit.datasets.readers.matrix.libsvm import looks_like_libsvm, read_libsvm
from mltoolkit.datasets.readers.matrix.mat import read_mat
from mltoolkit.datasets.readers.matrix.npz import read_npz, read_single
from mltoolkit.datasets.readers.sheet.delimited import read_csv
from mltoolkit.datasets.readers.sheet.frames import read_frame, read_parquet
from mltoolkit.datasets.readers.sheet.records import looks_like_fasttext, read_fasttext, read_json
from mltoolkit.datasets.readers.sheet.xlsx import read_xlsx


class _Format(NamedTuple):
    name: str
    read: Callable[[Source], Table]
    options: set[str]


_ANY = {"drop", "groups", "weak_labels"}
_MATRIX = _ANY | {"unknown"}
_SHEET = _MATRIX | {"blank", "text", "images", "tag_separator", "decimal"}
_FRAME = _Format("a DataFrame", lambda source: read_frame(source, source.frame), _SHEET)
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
    return uncompressed_name(path).suffix.lower() in _FORMATS


def check_options(sources: list[Source], options: Iterable[str]) -> None:
    """Refuse an option that none of the sources would heed."""
    for option in options:
        if not any(option in format_of(source).options for source in sources):
            kind = format_of(sources[0]).name
            raise sources[0].error(f"`{option}` does not apply to {kind}. Leave it out.")


def read_table(source: Source) -> Table:
    table = format_of(source).read(source)
    if table.declared:  # a sheet's reader has done so, as the types depend on it
        table.source.name_columns([column.name for column in table.columns])
    return table


def format_of(source: Source) -> _Format:
    if source.frame is not None:
        return _FRAME
    path, suffix = source.path, uncompressed_name(source.path).suffix.lower()
    if not path.is_file():
        raise source.error(f"{'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    if suffix == ".dat" and source.content().lstrip()[:9].lower() == b"@relation":
        raise source.error(KEEL)
    if suffix not in _FORMATS:
        remedy = f"Give a file that ends in one of {', '.join(_FORMATS)}, perhaps followed by .gz or .bz2."
        raise source.error(f"has no known format. {remedy}")
    is_open = suffix in _PLAIN and source.reading.separator is None
    if is_open and looks_like_libsvm(source):
        return _LIBSVM
    return _FASTTEXT if is_open and looks_like_fasttext(source) else _FORMATS[suffix]
