"""The result file of one split, which is the record of a run. docs/results.md gives the format."""

import io
import json
import logging
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from experiments.config.hashing import digest
from experiments.store import migrations
from experiments.store.code import code_parts
from experiments.store.recipes import Tree
from mltoolkit import metrics
from mltoolkit.core.archives import write_arrays
from mltoolkit.core.types import Array
from mltoolkit.core.unknown import has_unknown
from mltoolkit.evaluation.outcome import Declared, fitted_to_counts


class DamagedResultError(ValueError):
    pass


@dataclass
class Record:
    """What produced a result, and all that was measured but the scores."""

    dataset: str
    algorithm: str
    recipe: Tree
    data_checksum: str
    code: str
    versions: dict[str, str]
    created: float
    imputed: int
    metrics: dict[str, float]
    metrics_code: str
    values: dict[str, float]
    curves: dict[str, dict[str, list[Any]]]
    details: Tree
    declared: Declared
    unrecorded: list[str]
    code_parts: dict[str, str] = field(default_factory=dict)
    """What `code` is the hash of, by module."""
    warnings: list[str] = field(default_factory=list)
    """The distinct warnings that computing it raised, each as `Category: text`."""
    seconds: float = 0.0
    """How long the whole split took; 0 if that was not stored."""
    debugged: bool = False
    """Whether `debug=true` computed it. It then has no times, and the next run without that key redoes it."""
    format: int = migrations.FORMAT
    """The format in which it was written."""


@dataclass
class SplitResult:
    record: Record
    test_rows: Array
    labels: Array
    """NaN where unknown."""
    scores: Array
    predicted: Array

    def metric(self, name: str) -> float:
        """The stored value, or one from the scores if the metric is new or its code has changed.

        A user's metric, whose name is dotted, is always measured anew.
        """
        if name in self.record.metrics and "." not in name and self.record.metrics_code == metrics_code():
            return self.record.metrics[name]
        metric = fitted_to_counts(metrics.get(name), self.record.details)
        return metric(self.labels, self.scores, self.predicted)


@cache
def metrics_code() -> str:
    return digest(code_parts([metrics.__name__]))


def write_result(path: Path, result: SplitResult) -> None:
    content = json.dumps(vars(result.record) | {"declared": asdict(result.record.declared)})
    arrays: Tree = {"test_rows": result.test_rows, "labels": result.labels > 0, "scores": result.scores}
    arrays |= {"known": ~np.isnan(result.labels)} if has_unknown(result.labels) else {}
    if not np.array_equal(result.predicted, result.scores > 0):
        arrays["predicted"] = result.predicted
    write_arrays(path, {"record": np.frombuffer(content.encode(), np.uint8), **arrays})


def read_result(path: Path) -> SplitResult:
    """Read the whole file, which checks the CRC of every part."""
    content = path.read_bytes()
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            stored = json.loads(archive["record"].tobytes())
            if stored["format"] <= migrations.FORMAT:
                stored = migrations.record_from_1(stored) if stored["format"] == 1 else stored
                stored["declared"] = Declared(**stored["declared"])
                scores, labels = archive["scores"], archive["labels"]
                labels = np.where(archive["known"], labels, np.nan) if "known" in archive else labels
                predicted = archive.get("predicted", scores > 0)
                return SplitResult(Record(**stored), archive["test_rows"], labels, scores, predicted)
    except Exception as error:  # zipfile, zlib and NumPy each raise their own kinds
        raise DamagedResultError(f"{path} is damaged ({type(error).__name__})") from error
    raise ValueError(f"{path} has format {stored['format']}, from a newer release; upgrade the toolkit")


def sound_result(path: Path) -> SplitResult | None:
    """The result, unless its file is missing or damaged. Damage is reported."""
    try:
        return read_result(path)
    except DamagedResultError as error:
        logging.getLogger(__name__).warning("%s; a run of its sweep redoes it", error)
    except (FileNotFoundError, NotADirectoryError):
        pass
    return None


def store_own_metrics(path: Path, names: list[str]) -> None:
    """Bring the user's metrics in a reused result up to date, for readers who lack their code."""
    if own := [name for name in names if "." in name]:
        result = read_result(path)
        measured = result.record.metrics | {name: float(result.metric(name)) for name in own}
        if json.dumps(measured) != json.dumps(result.record.metrics):  # NaN differs from itself
            result.record.metrics, result.record.format = measured, migrations.FORMAT
            write_result(path, result)


def set_aside(path: Path) -> None:
    """Move a result to where nothing reads it."""
    if path.exists():
        (path.parent / "replaced").mkdir(exist_ok=True)
        path.replace(path.parent / "replaced" / path.name)
