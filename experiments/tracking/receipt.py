"""A note of how a sweep's last run left the local store, which spares the next the import of MLflow.

It is only a shortcut. Without it, or after any change to the store, the runs are compared one by one.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from experiments.config.cli import absolute
from experiments.config.composing import Sweep
from experiments.config.hashing import digest
from experiments.tracking.database import remote_uri

_SQLITE_HEADER = 100
"""These bytes count the changes, so that a coarse time stamp cannot hide one."""


class Receipt:
    def __init__(self, sweep: Sweep) -> None:
        self._output_dir = absolute(sweep.configs[0].output_dir)
        self._path = self._output_dir / "logs" / f"tracked-{digest(sweep.name)}.json"
        self._request = digest([asdict(config) for config in sweep.configs])

    def _read(self) -> list[str]:
        with suppress(OSError, ValueError, TypeError):
            return list(json.loads(self._path.read_bytes()))
        return []

    def is_of_these_configs(self) -> bool:
        return self._read()[:1] == [self._request]

    def covers(self, content: str) -> bool:
        """Whether the store shows `content`, a hash of all that the sweep's runs are made from."""
        with suppress(OSError):
            return remote_uri() is None and self._read() == self._entries(content)
        return False

    def write(self, content: str) -> None:
        with suppress(OSError):
            if remote_uri() is None:
                self._path.parent.mkdir(exist_ok=True)
                self._path.write_text(json.dumps(self._entries(content)))

    def _entries(self, content: str) -> list[str]:
        database = self._output_dir / "mlflow.db"
        with database.open("rb") as file:
            header = file.read(_SQLITE_HEADER).hex()
        files = [(str(path), path.stat().st_mtime_ns) for path in sorted(self._output_dir.glob("mlflow.db*"))]
        code = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
        return [self._request, content, digest([header, files]), hashlib.sha256(code).hexdigest()]
