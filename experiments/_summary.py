"""A setting's results over its splits, and names that tell settings apart."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from experiments._manifest import Entry
from experiments._results import DamagedResultError, read_result
from mltoolkit import metrics

_log = logging.getLogger(__name__)


@dataclass
class Summary:
    entry: Entry
    records: list[dict[str, Any]] = field(default_factory=list)
    values: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """The metrics, times and protocol values of each split that is there."""
    left_out: dict[str, int] = field(default_factory=lambda: defaultdict(int))

    @classmethod
    def of(cls, entry: Entry, output_dir: Path, names: Sequence[str] | None = None) -> Self:
        summary = cls(entry)
        for path in entry.results:
            try:
                result = read_result(output_dir / path)
            except FileNotFoundError:
                continue
            except DamagedResultError as error:
                _log.warning("%s; run the sweep again to redo it", error)
                continue
            summary.records.append(result.record)
            for name in names or entry.config["metrics"]:
                summary.values[name].append(result.metric(name))
                summary.left_out[name] += metrics.get(name).left_out(result.labels, result.scores)
            for name, value in result.record["values"].items():
                summary.values[name].append(value)
        return summary

    @property
    def complete(self) -> bool:
        return len(self.records) == len(self.entry.results)

    def _defined(self, name: str) -> list[float]:
        return [value for value in self.values.get(name, []) if not np.isnan(value)]

    def mean(self, name: str) -> float:
        """Over the splits on which the value is defined."""
        return float(np.mean(self._defined(name) or np.nan))

    def std(self, name: str) -> float:
        """The sample standard deviation; 0 for one split."""
        values = self._defined(name)
        return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0 if values else np.nan

    def text(self, name: str, digits: int = 3) -> str:
        if not self._defined(name):
            return "undefined" if self.records else "missing"
        spread = f" ± {self.std(name):.{digits}f}" if len(self._defined(name)) > 1 else ""
        return f"{self.mean(name):.{digits}f}{spread}"

    def curves(self) -> dict[str, dict[int, float]]:
        """Each curve's mean over the splits that reach a step."""
        points: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for record in self.records:
            for name, curve in record["curves"].items():
                for step, value in zip(curve["steps"], curve["values"], strict=True):
                    points[name][step].append(value)
        return {
            name: {step: float(np.mean(v)) for step, v in curve.items()} for name, curve in points.items()
        }


def heading(metric: str) -> str:
    return f"{metrics.get(metric).title} {'↑' if metrics.get(metric).higher_is_better else '↓'}"


def algorithm_labels(entries: Sequence[Entry]) -> dict[str, str]:
    """By entry id: the algorithm's name, and the parameters in which its settings differ."""

    def params(entry: Entry) -> dict[str, Any]:
        found = {
            key: value for key, value in entry.params().items() if key.startswith(("algorithm", "protocol"))
        }
        return {
            k: v for k, v in found.items() if not (k.endswith("random_state") and v == entry.recipe["seed"])
        }

    return _labels(entries, lambda entry: entry.algorithm, params)


def condition_labels(entries: Sequence[Entry]) -> dict[str, str]:
    """By entry id: the protocol parameters that were swept, for any one algorithm."""
    values = defaultdict(set)
    for entry in entries:
        for key, value in entry.params().items():
            if key.startswith("protocol") and not key.endswith("random_state"):
                values[entry.algorithm, key].add(json.dumps(value))
    swept = dict.fromkeys(key for (_, key), seen in values.items() if len(seen) > 1)
    texts = {
        entry.id: ", ".join(f"{_short(key)}={entry.params().get(key)}" for key in swept) for entry in entries
    }
    return {key: text and f"({text})" for key, text in texts.items()}


def dataset_labels(entries: Sequence[Entry]) -> dict[str, str]:
    """By entry id: the data set's name, and the source, scaling, seed or split where these differ."""

    def params(entry: Entry) -> dict[str, Any]:
        split = entry.recipe["split"]
        words = [split["class"], *(str(value) for key, value in split.items() if key != "class")]
        shared = {"scaling": entry.recipe["scaling"], "seed": entry.recipe["seed"], "split": " ".join(words)}
        return {**entry.data["source"], "checksum": entry.data["checksum"][:8], **shared}

    return _labels(entries, lambda entry: entry.dataset, params)


def _labels(
    entries: Sequence[Entry], name: Callable[[Entry], str], params: Callable[[Entry], dict[str, Any]]
) -> dict[str, str]:
    groups: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for entry in entries:
        groups[name(entry)][entry.id] = params(entry)
    labels = {}
    for base, members in groups.items():
        keys = dict.fromkeys(key for member in members.values() for key in member)
        varying = [k for k in keys if len({json.dumps(m.get(k)) for m in members.values()}) > 1]
        for key, member in members.items():
            words = [f"{_short(k)}={member[k]}" for k in varying if k in member]
            labels[key] = f"{base} ({', '.join(words)})" if words else base
    return labels


def _short(key: str) -> str:
    return key.removesuffix(".class").removeprefix("algorithm.").removeprefix("protocol.")
