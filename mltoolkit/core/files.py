"""Writing files so that none is ever half written, and none of the user's is lost."""

import hashlib
import logging
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

_RECORD = ".written"


def write_atomically(path: Path, content: bytes) -> None:
    with open_atomically(path) as file:
        file.write(content)


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """Readers see the old file or the new one, whenever the writer is killed or the disk fills."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(temporary, path)
    except OSError as error:
        raise OSError(
            f"cannot write to {path.parent}: {error.strerror}. Nothing stored was harmed"
        ) from error
    finally:
        if os.path.exists(temporary):  # noqa: PTH110  (unlike Path.exists, it never raises)
            temporary.unlink()


def _replace(source: Path, target: Path) -> None:
    """Windows refuses to replace a file while anyone has it open, so give a reader 2.5 s to finish."""
    for attempt in range(8):
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(0.01 * 2**attempt)
    source.replace(target)


def check_writable(folder: Path) -> None:
    probe = folder / f".{uuid.uuid4().hex}.probe"
    write_atomically(probe, bytes(2**18))
    probe.unlink()


def own_files(folder: Path) -> list[Path]:
    """The files that `replace_own_files` put into `folder`, and that nobody has changed since."""
    record = folder / _RECORD
    written = set(record.read_text("utf-8", "replace").splitlines()) if record.is_file() else set()
    names = {line.partition(" ")[2] for line in written}
    named = (path for path in _files(folder) if path.relative_to(folder).as_posix() in names)
    return [path for path in named if _entry(path, folder) in written]


def replace_own_files(draft: Path, folder: Path) -> None:
    """Move the files of `draft` into `folder`, in place of those of the last call. No other file is lost."""
    old, record = set(own_files(folder)), folder / _RECORD
    is_recorded, entries = record.exists(), {path: _entry(path, draft) for path in _files(draft)}
    # With both, a call that is cut off leaves no file that would pass for the user's.
    write_atomically(record, "\n".join([*entries.values(), *(_entry(path, folder) for path in old)]).encode())
    targets = {path: folder / path.relative_to(draft) for path in entries}
    for path in old - set(targets.values()):
        path.unlink()
    for path, target in targets.items():
        if is_recorded and target.exists() and target not in old:
            names = (target.with_stem(f"{target.stem}.yours-{number}") for number in count(1))
            kept = target.rename(next(name for name in names if not name.exists()))
            logging.getLogger(__name__).warning("Your version of %s is kept as %s", target, kept.name)
        target.parent.mkdir(exist_ok=True)
        _replace(path, target)
    write_atomically(record, "\n".join(entries.values()).encode())


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _entry(path: Path, folder: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()} {path.relative_to(folder).as_posix()}"
