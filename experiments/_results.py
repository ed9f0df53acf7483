"""The result file of one split, which is the record of a run. docs/results.md gives the format."""

import io
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from experiments._code import code_hash
from mltoolkit import metrics
from mltoolkit._files import write_atomically
from mltoolkit._types import Array

FORMAT = 1


class DamagedResultError(ValueError):
    pass


@dataclass
class Result:
    record: dict[str, Any]
    test_rows: Array
    labels: Array
    scores: Array

    def metric(self, name: str) -> float:
        """The stored value, or one from the scores if the metric is new or its code has changed."""
        if name in self.record["metrics"] and self.record["metrics_code"] == metrics_code():
            return self.record["metrics"][name]
        return metrics.get(name)(self.labels, self.scores)


@cache
def metrics_code() -> str:
    return code_hash([metrics.__name__])


def write_result(path: Path, result: Result) -> None:
    record = np.frombuffer(json.dumps({"format": FORMAT, **result.record}).encode(), np.uint8)
    buffer = io.BytesIO()
    np.savez(buffer, record=record, test_rows=result.test_rows, labels=result.labels, scores=result.scores)
    write_atomically(path, buffer.getvalue())


def read_result(path: Path) -> Result:
    """Read the whole file, which checks the CRC of every part."""
    content = path.read_bytes()
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            record = json.loads(archive["record"].tobytes())
            if record["format"] <= FORMAT:
                return Result(record, archive["test_rows"], archive["labels"], archive["scores"])
    except Exception as error:  # zipfile, zlib and NumPy each raise their own kinds
        raise DamagedResultError(f"{path} is damaged ({type(error).__name__})") from error
    raise ValueError(f"{path} has format {record['format']}, from a newer release; upgrade the toolkit")
