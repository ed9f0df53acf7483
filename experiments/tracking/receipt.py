"""A note of how a sweep's last run left the local store, which spares the next the import of MLflow.

It is only a shortcut. Without it, or after any change to the store, the runs are compared one by one.
"""

import hashlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from experiments.config.hashing import digest
from experiments.store.settings import StoredSetting
from experiments.store.table import Results
from experiments.tracking.content import fingerprints
from experiments.tracking.database import remote_uri

_SQLITE_HEADER = 100
"""These bytes count the changes, so that a coarse time stamp cannot hide one."""


class Receipt:
    """For these `results`, of a sweep whose settings are `whole`."""

    def __init__(self, output_dir: Path, sweep: str, results: Results, whole: list[StoredSetting]) -> None:
        self._output_dir, self._path = output_dir, output_dir / "logs" / f"tracked-{digest(sweep)}"
        code = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
        self._content = digest([fingerprints(results), [asdict(each) for each in whole], code.hexdigest()])

    def holds(self) -> bool:
        with suppress(OSError):
            return remote_uri() is None and self._path.read_bytes() == self._state()
        return False

    def write(self) -> None:
        with suppress(OSError):
            if remote_uri() is None:
                self._path.parent.mkdir(exist_ok=True)
                self._path.write_bytes(self._state())

    def _state(self) -> bytes:
        with (self._output_dir / "mlflow.db").open("rb") as file:
            header = file.read(_SQLITE_HEADER).hex()
        files = [(str(path), path.stat().st_mtime_ns) for path in sorted(self._output_dir.glob("mlflow.db*"))]
        return digest([self._content, header, files]).encode()
