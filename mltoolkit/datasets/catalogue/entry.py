"""What the catalogue records about a data set."""

from collections.abc import Callable
from dataclasses import dataclass

from mltoolkit.datasets._dataset import Dataset


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str
    sha256: str


@dataclass(frozen=True)
class CatalogueEntry:
    """`files` lists the data (the training file, then any test file) and then any XML of labels."""

    citation: str
    domain: str
    files: tuple[RemoteFile, ...] = ()
    label_count: int | None = None  # for an ARFF file without XML; -n means the last n columns
    make: Callable[[], Dataset] | None = None  # for a set that is generated rather than read
    scaling: str = "none"  # "minmax" where the features have different units
