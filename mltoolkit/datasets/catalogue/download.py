"""Finding a catalogue set's files, and downloading those that are absent."""

import hashlib
import os
from pathlib import Path
from typing import Any

from mltoolkit.datasets._file import File
from mltoolkit.datasets.catalogue.benchmarks import lookup
from mltoolkit.datasets.catalogue.entry import RemoteFile

_TIMEOUT_SECONDS = 30
_RETRIES = 2


def fetch(name: str, data_dir: str | os.PathLike[str] | None = None) -> list[Path]:
    """Make sure that the files of a catalogue set are on disk, and give their paths.

    A file that is there is checked against its SHA-256 and never replaced. One that is not is downloaded,
    in up to three attempts, checked and stored atomically.

    Parameters
    ----------
    name : str
        A name in `CATALOGUE`.
    data_dir : str, path-like or None, default=None
        The files are kept in ``<data_dir>/<name>/``. None means ``$MLTOOLKIT_DATA``, or else the user's
        cache folder.

    Returns
    -------
    paths : list of pathlib.Path
        The data file, then any test file, then any XML file of labels.

    Raises
    ------
    ValueError
        If the name is unknown, a file has the wrong checksum, or a download fails. The message then says
        which file to put where.

    See Also
    --------
    load : Fetch a set and read it.

    Examples
    --------
    The set ``digits`` is generated, so it has no files. For ``emotions``, these would be fetched:

    >>> from mltoolkit.datasets import CATALOGUE, fetch
    >>> fetch("digits")
    []
    >>> [file.name for file in CATALOGUE["emotions"].files]
    ['emotions-train.arff', 'emotions-test.arff', 'emotions.xml']
    """
    entry = lookup(name)
    folder = entry.folder or name
    return [_ensure(remote, data_folder(data_dir) / folder / remote.name) for remote in entry.files]


def data_folder(data_dir: str | os.PathLike[str] | None) -> Path:
    if folder := data_dir or os.environ.get("MLTOOLKIT_DATA"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("mltoolkit"))


def _ensure(remote: RemoteFile, path: Path) -> Path:
    if not os.path.lexists(path):
        _download(remote, path)
    elif (found := _sha256(path)) != remote.sha256:
        problem = f"is not the catalogue's file: its SHA-256 is {found}, not {remote.sha256}"
        raise File(path).error(f"{problem}. Move it away to download it again, or load it by its path.")
    return path


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise File(path).error(f"cannot be read ({error.strerror}). Check `data_dir`.") from error


def _download(remote: RemoteFile, path: Path) -> None:
    import pooch

    def download(url: str, temporary: Any, store: Any) -> None:
        Path(temporary).unlink()  # only its owner may read pooch's file; a new one follows the umask
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, temporary, store)

    store = pooch.Pooch(path.parent, "", {path.name: remote.sha256}, {path.name: remote.url}, _RETRIES)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)  # pooch's own way races with other processes
        store.fetch(path.name, downloader=download)
    except (OSError, ValueError) as error:  # pooch reports a wrong checksum as a ValueError
        remedy = f"Download {remote.url} (SHA-256 {remote.sha256}) and save it as {path}."
        raise File(path).error(f"is not there, and the download failed. {remedy}\nCause: {error}") from error
