"""What a protocol measures on one split."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.unknown import has_unknown
from mltoolkit.diagnostics import Diagnostics
from mltoolkit.kernels.clock import working_seconds


@dataclass
class Declared:
    """Which of an outcome's entries are the estimator's diagnostics, and how to show them."""

    errors: list[str] = field(default_factory=list)
    curves: list[str] = field(default_factory=list)
    choices: dict[str, list[float]] = field(default_factory=dict)
    captions: dict[str, str] = field(default_factory=dict)
    image_shape: list[int] | None = None
    """Of the rows in the detail "examples"."""


@dataclass
class Outcome:
    """The test scores, and whatever else a protocol measured."""

    scores: Array = field(default_factory=lambda: np.empty((0, 0)))
    values: dict[str, float] = field(default_factory=dict)
    curves: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    declared: Declared = field(default_factory=Declared)
    unrecorded: list[str] = field(default_factory=list)
    """The fitted estimator's other attributes. Asking for one of them later takes a new fit."""
    predicted: Array | None = None
    """The test rows' label sets, from `predict`. None means those with a positive score."""

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = working_seconds()
        yield
        self.values[name] = self.values.get(name, 0.0) + working_seconds() - start

    def add_point(self, curve: str, step: int, value: float) -> None:
        points = self.curves.setdefault(curve, {"steps": [], "values": []})
        points["steps"].append(int(step))
        points["values"].append(float(value))

    def add_fit(self, found: Diagnostics) -> None:
        """Keep the diagnostics that describe the fit which gave the scores."""
        for name, value in found.values.items():  # a tuned estimator may be tuned again: the times add up
            earlier = self.values.get(name, 0.0) if name.endswith("_seconds") else 0
            self.values[name] = float(value) + earlier
        self.details |= {name: plain(value) for name, value in found.details.items()}
        for name, curve in found.curves.items():
            for step, value in enumerate(curve, start=1):
                self.add_point(name, step, value)
        self.declared.curves += [name for name in found.curves if name in self.curves]
        self.declared.choices |= {name: plain(chosen) for name, chosen in found.choices.items()}
        self.declared.captions |= found.captions

    def add_features(self, found: Diagnostics, image_shape: tuple[int, int] | None) -> None:
        """Keep those in the units of the features. Rows of the data are kept only if they are images."""
        self.values |= {name: float(error) for name, error in found.errors.items()}
        self.declared.errors += found.errors
        if found.examples and image_shape:
            self.details["examples"] = plain(found.examples)
            self.declared.image_shape = list(image_shape)


def label_counts(Y: Matrix) -> dict[str, Any]:
    """The details that describe the training labels, as the steps left them."""
    counts = {"training_rows": Y.shape[0], "training_positives": (Y > 0).sum(axis=0).tolist()}
    if has_unknown(Y):
        counts["training_known"] = (Y.shape[0] - (Y != Y).sum(axis=0)).tolist()
    return counts


def label_shares(details: dict[str, Any]) -> Array:
    """Each label's share of its known training rows, from the `label_counts`."""
    known = details.get("training_known", details["training_rows"])
    return details["training_positives"] / np.maximum(known, 1)


def fitted_to_counts(metric: Any, details: dict[str, Any]) -> Any:
    """`metric`, with what it learns from training labels that have these `label_counts`."""
    if not metric.learns:
        return metric
    if "training_rows" not in details:  # a selector's result in format 1
        return lambda *_: np.nan
    row = np.arange(details["training_rows"])[:, None]
    known = row < details.get("training_known", len(row))
    return metric.fitted(np.where(known, row < details["training_positives"], np.nan))


def plain(value: Any) -> Any:
    """`value` with its arrays as lists, for JSON."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return np.asarray(value).tolist()
