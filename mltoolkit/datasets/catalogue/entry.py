"""What the catalogue records about a data set."""

from collections.abc import Callable
from dataclasses import dataclass

from mltoolkit.datasets._dataset import Dataset


@dataclass(frozen=True)
class RemoteFile:
    """One file of a catalogue set.

    Parameters
    ----------
    name : str
        The file's name in the set's folder.
    url : str
        Its address, pinned to a commit.
    sha256 : str
        Its checksum, in hexadecimal.
    """

    name: str
    url: str
    sha256: str


@dataclass(frozen=True)
class CatalogueEntry:
    """What `CATALOGUE` holds for one data set.

    Parameters
    ----------
    citation : str
        Whom to credit for the data.
    domain : str
        The kind of data, such as "text" or "music".
    files : tuple of RemoteFile, default=()
        The data file, then any test file, then any XML file of labels.
    make : callable or None, default=None
        For a set that is generated rather than read, the function that returns its `Dataset`.
    scaling : {"none", "minmax", "standard"}, default="none"
        How runs scale the features. It is "minmax" where they have different units.
    folder : str or None, default=None
        The folder of its files, if that is not called as the set is.

    Examples
    --------
    >>> from mltoolkit.datasets import CATALOGUE
    >>> CATALOGUE["emotions"].domain, CATALOGUE["emotions"].scaling
    ('music', 'minmax')
    """

    citation: str
    domain: str
    files: tuple[RemoteFile, ...] = ()
    make: Callable[[], Dataset] | None = None
    scaling: str = "none"
    folder: str | None = None
