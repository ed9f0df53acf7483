"""Which reader a file gets."""

from collections.abc import Callable
from pathlib import Path

from mltoolkit.datasets._arff import read_arff
from mltoolkit.datasets._csv import read_csv
from mltoolkit.datasets._errors import file_error
from mltoolkit.datasets._libsvm import looks_like_libsvm, read_libsvm
from mltoolkit.datasets._mat import read_mat
from mltoolkit.datasets._npz import read_npz
from mltoolkit.datasets._streams import uncompressed_name
from mltoolkit.datasets._table import Hints, Table
from mltoolkit.datasets._xlsx import read_xlsx


def _read_text(path: Path, hints: Hints) -> Table:
    return (read_libsvm if looks_like_libsvm(path) else read_csv)(path, hints)


_READERS: dict[str, Callable[[Path, Hints], Table]] = {
    ".arff": lambda path, hints: read_arff(path),
    ".mat": read_mat,
    ".npz": read_npz,
    ".xlsx": read_xlsx,
    **dict.fromkeys((".csv", ".tsv"), read_csv),
    **dict.fromkeys((".svm", ".libsvm", ".xc"), read_libsvm),
    ".txt": _read_text,
}


def read_table(path: Path, hints: Hints) -> Table:
    if not path.is_file():
        raise file_error(path, f"{'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    reader = _READERS.get(uncompressed_name(path).suffix.lower())
    if reader is None:
        remedy = f"Give a file that ends in one of {', '.join(_READERS)}, perhaps followed by .gz or .bz2."
        raise file_error(path, f"has no known format. {remedy}")
    return reader(path, hints)
