"""Writing files so that none is ever half written."""

import os
import time
import uuid
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, whenever the writer is killed or the disk fills."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.write(content)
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
