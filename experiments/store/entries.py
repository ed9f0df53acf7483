"""A manifest's entry for a setting, and when two are of the same setting."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from experiments.config.hashing import digest
from experiments.config.setting import Setting
from experiments.store.recipes import Defaults, Tree, comparable, completed, flat
from mltoolkit.datasets import Dataset


@dataclass
class DataFacts:
    source: Tree
    """The arguments of `load`."""
    checksum: str
    label_names: list[str]
    rows: int
    features: int
    labels: int
    cardinality: float
    label_sets: int
    known: float = 1.0
    """The share of the labels' cells that is known."""
    has_weak_labels: bool = False

    @classmethod
    def of(cls, dataset: Dataset, source: Tree) -> Self:
        marks, (n, q) = dataset.label_rows(), dataset.label_shape
        positives = marks == 1
        return cls(
            source=source,
            checksum=dataset.checksum,
            label_names=list(dataset.label_names),
            rows=dataset.X.shape[0],
            features=dataset.X.shape[1],
            labels=q,
            cardinality=positives.nnz / n,
            label_sets=len({row.tobytes() for row in np.split(positives.indices, positives.indptr[1:-1])}),
            known=(n * q - marks.nnz + positives.nnz) / (n * q),
            has_weak_labels=dataset.weak_labels is not None,
        )


@dataclass
class Entry:
    """A setting with what it built and where its results are. docs/results.md explains the fields."""

    setting: Setting
    dataset: str
    algorithm: str
    recipe: Tree
    defaults: Defaults
    data: DataFacts
    results: list[str]
    failure: str | None = None
    planned: float = 0.0
    own_metrics: dict[str, Tree] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.setting.id

    def params(self) -> Tree:
        """The recipe with dotted keys."""
        return flat({key: value for key, value in self.recipe.items() if key != "given"}) | self.given

    @property
    def given(self) -> Tree:
        return self.recipe.get("given", {})

    def parameters(self, defaults: Defaults) -> Tree:
        """The recipe as settings are compared: complete, and with None for a seed that follows the run's."""
        recipe, seed = completed(self.recipe, defaults), self.recipe["seed"]
        parts = recipe.keys() & {"algorithm", "protocol", "dataset.vectorizer", "encoder"}
        return recipe | {part: _unseeded(recipe[part], self.setting[part], seed) for part in parts}

    def identity(self, defaults: Defaults) -> str:
        source = {key: value for key, value in self.data.source.items() if value is not None}
        return digest([self.dataset, self.algorithm, source, comparable(self.parameters(defaults), defaults)])


def _unseeded(described: Any, node: Any, seed: int) -> Any:
    if isinstance(described, list):
        nodes = node if isinstance(node, list) and len(node) == len(described) else [None] * len(described)
        return [_unseeded(item, its, seed) for item, its in zip(described, nodes, strict=True)]
    if not isinstance(described, dict):
        return described
    node = node if isinstance(node, dict) else {}
    follows = described.get("random_state") == seed and node.get("random_state") is None
    children = {key: _unseeded(value, node.get(key), seed) for key, value in described.items()}
    return children | {"random_state": None} if follows else children


def known_defaults(entries: Iterable[Entry]) -> dict[str, Defaults]:
    """By algorithm. A setting stored before its class gained a parameter learns the default from the rest."""
    known: dict[str, Defaults] = defaultdict(dict)
    for entry in entries:
        for name, defaults in entry.defaults.items():
            known[entry.algorithm][name] = known[entry.algorithm].get(name, {}) | defaults
    return known


def merged(entries: Sequence[Entry]) -> list[Entry]:
    """Each setting once, however it was spelt and whichever release stored it.

    The last of the same ones takes the place and the id of the first, by which MLflow knows it. It keeps the
    earlier note and tags, unless it has its own.
    """
    defaults, unique, ids = known_defaults(entries), dict[str, Entry](), set[str]()
    for entry in entries:
        identity, now = entry.identity(defaults[entry.algorithm]), entry.setting
        if identity in unique:
            before = unique[identity].setting
            note = before["note"] if now["note"] is None else now["note"]
            entry.setting = now.changed(before.id, note=note, tags=before["tags"] | now["tags"])
        elif now.id in ids:  # the same words built something else, as after a constructor's default changed
            entry.setting = replace(now, id=identity)
        unique[identity] = entry
        ids.add(entry.id)
    return list(unique.values())
