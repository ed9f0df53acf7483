"""The files through which the supervisor and a worker talk: a job's order, its status and its log."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from experiments.config.schema import Resolved
from mltoolkit.core.files import write_atomically

State = Literal["waiting", "running", "done", "failed"]


@dataclass
class Order:
    """Compute these result files of one setting."""

    config: Resolved
    code: str
    results: list[str]
    import_paths: list[str]

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self)).encode())

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        return cls(**stored | {"config": Resolved.of(stored["config"])})


@dataclass
class Status:
    state: State = "waiting"
    done: int = 0
    cause: str | None = None
    compiling: float = 0.0
    """The seconds spent on compiling the toolkit's kernels; above 0 as soon as that begins."""

    def write(self, order: Path) -> None:
        write_atomically(order.with_suffix(".status"), json.dumps(asdict(self)).encode())

    @classmethod
    def read(cls, order: Path) -> Self | None:
        try:
            return cls(**json.loads(order.with_suffix(".status").read_bytes()))
        except (OSError, ValueError):
            return None
