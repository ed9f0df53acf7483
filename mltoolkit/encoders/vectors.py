"""The vectors that one encoder has computed, by the digest of what they stand for."""

import io
import time
import uuid
import zipfile
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np

from mltoolkit.core.files import write_atomically
from mltoolkit.core.types import Array

_BATCH, _SECONDS_PER_FILE = 16, 5


class Vectors:
    """They are held in memory and, with a `folder`, in files that any number of processes share."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder, self.known, self.files = folder, dict[str, Array](), set[Path]()

    def complete(
        self, items: dict[str, Any], encode: Callable[[list[Any]], Array], title: str | None
    ) -> None:
        """Encode the `items` that have no vector yet, in their order. A `title` shows the progress."""
        from filelock import FileLock
        from tqdm import tqdm

        if not self._lacking(items):
            return
        with FileLock(self.folder / "lock") if self.folder else nullcontext():
            keys = self._lacking(items)  # whoever held the lock may have computed them
            unwritten, written = [], time.monotonic()
            done = len(items) - len(keys)
            with tqdm(desc=title, total=len(items), initial=done, delay=2, disable=not title) as bar:
                for start in range(0, len(keys), _BATCH):
                    batch = keys[start : start + _BATCH]
                    self.known.update(zip(batch, encode([items[key] for key in batch]), strict=True))
                    unwritten += batch
                    if batch[-1] == keys[-1] or time.monotonic() - written > _SECONDS_PER_FILE:
                        self._write(unwritten)
                        unwritten, written = [], time.monotonic()
                    bar.update(len(batch))

    def _lacking(self, items: dict[str, Any]) -> list[str]:
        for path in set(self.folder.glob("*.npz") if self.folder else ()) - self.files:
            self.files.add(path)
            # The vectors of a damaged file are computed again.
            with suppress(OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile), np.load(path) as file:
                self.known.update(zip(file["keys"].astype(str).tolist(), file["vectors"], strict=True))
        return [key for key in items if key not in self.known]

    def _write(self, keys: list[str]) -> None:
        if self.folder:
            buffer, path = io.BytesIO(), self.folder / f"{uuid.uuid4().hex}.npz"
            np.savez(buffer, keys=np.array(keys, "S"), vectors=[self.known[key] for key in keys])
            write_atomically(path, buffer.getvalue())
            self.files.add(path)
