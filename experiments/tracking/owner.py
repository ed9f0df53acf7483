"""Which runs in a store are those of one output folder, though it be moved or copied."""

import json
import os
import platform
import time
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from experiments.config.hashing import digest
from experiments.tracking.database import is_own_store
from mltoolkit.core.files import write_atomically

TAG, LOGGED = "mltoolkit.owner", "mltoolkit.logged"
_FILE = "mlflow-owner.json"


@dataclass
class _Identity:
    id: str
    inode: int
    """Of the folder. Renaming keeps it, and copying does not."""
    path: str
    account: str
    former: dict[str, int]
    """The ids from before a move to another disk, each with the time in ms until which its runs are ours."""


class Owner:
    """Make one while holding the store's lock."""

    def __init__(self, output_dir: Path) -> None:
        # Runs in the folder's own store are unmarked, so a copy of that store is the copied folder's.
        self._at_home = is_own_store(output_dir)
        self._identity = _identify(output_dir.resolve())
        self.tags = {} if self._at_home else {TAG: self._identity.id}

    def owns(self, run: Any) -> bool:
        mark = run.data.tags.get(TAG)
        if mark is None:
            return self._at_home
        return mark == self._identity.id or logged_at(run) <= self._identity.former.get(mark, -1)


def logged_at(run: Any) -> int:
    """In ms. A run's start is that of its computation, except in earlier releases."""
    return int(run.data.tags.get(LOGGED, run.info.start_time))


def _identify(folder: Path) -> _Identity:
    """A folder that may be a copy gets none of the original's runs: a run too many beats a deleted one."""
    account = digest([platform.node(), os.path.expanduser("~")])  # noqa: PTH111  (Path.home may raise)
    before, now = _read(folder), _Identity(uuid.uuid4().hex, folder.stat().st_ino, str(folder), account, {})
    if before and before.inode == now.inode and not _has_twin(before, folder):
        now.id, now.former = before.id, before.former
    elif before and before.account == account and not _has_twin(before, folder):
        now.former = before.former | {before.id: int(time.time() * 1000)}
    if now != before:
        write_atomically(folder / _FILE, json.dumps(asdict(now)).encode())
    return now


def _has_twin(identity: _Identity, folder: Path) -> bool:
    """Whether another folder with this id is where this one was."""
    there = _read(Path(identity.path))
    return there is not None and there.id == identity.id and not folder.samefile(identity.path)


def _read(folder: Path) -> _Identity | None:
    try:
        return _Identity(**json.loads((folder / _FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
