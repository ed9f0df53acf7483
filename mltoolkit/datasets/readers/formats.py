"""Which reader a file gets."""

from collections.abc import Callable
from pathlib import Path

from mltoolkit.datasets._errors import file_error
from mltoolkit.datasets._streams import uncompressed_name
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.arff.reader import read_arff
from mltoolkit.datasets.readers.libsvm import looks_like_libsvm, read_libsvm
from mltoolkit.datasets.readers.mat.reader import read_mat
from mltoolkit.datasets.readers.npz import read_npz
from mltoolkit.datasets.readers.sheet.delimited import read_csv
from mltoolkit.datasets.readers.sheet.xlsx import read_xlsx


def _read_text(path: Path, hints: Hints) -> FileTable:
    return (read_libsvm if looks_like_libsvm(path) else read_csv)(path, hints)


_READERS: dict[str, Callable[[Path, Hints], FileTable]] = {
    ".arff": lambda path, hints: read_arff(path, hints.groups),
    ".mat": read_mat,
    ".npz": read_npz,
    ".xlsx": read_xlsx,
    **dict.fromkeys((".csv", ".tsv"), read_csv),
    **dict.fromkeys((".svm", ".libsvm", ".xc"), read_libsvm),
    ".txt": _read_text,
}


def read_table(path: Path, hints: Hints) -> FileTable:
    if not path.is_file():
        raise file_error(path, f"{'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    reader = _READERS.get(uncompressed_name(path).suffix.lower())
    if reader is None:
        remedy = f"Give a file that ends in one of {', '.join(_READERS)}, perhaps followed by .gz or .bz2."
        raise file_error(path, f"has no known format. {remedy}")
    return reader(path, hints)
