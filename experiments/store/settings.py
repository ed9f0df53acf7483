"""A setting as a manifest lists it, and when two are the same."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Self

import numpy as np

from experiments.config.hashing import digest
from experiments.config.schema import Resolved
from experiments.store.recipes import Defaults, Tree, completed, flat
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

    @classmethod
    def of(cls, dataset: Dataset, source: Tree) -> Self:
        return cls(
            source=source,
            checksum=dataset.checksum,
            label_names=list(dataset.label_names),
            rows=dataset.X.shape[0],
            features=dataset.X.shape[1],
            labels=dataset.Y.shape[1],
            cardinality=float(dataset.Y.sum() / len(dataset.Y)),
            label_sets=len({row.tobytes() for row in np.packbits(dataset.Y > 0, axis=1)}),
        )


@dataclass
class StoredSetting:
    id: str
    """It stays the same when the code or the content of the data changes."""
    dataset: str
    algorithm: str
    recipe: Tree
    defaults: Defaults
    data: DataFacts
    config: Resolved
    results: list[str]
    """One file per split, relative to `output_dir`; those still to be computed are listed too."""
    failure: str | None = None

    def params(self) -> Tree:
        """The recipe with dotted keys."""
        return flat({key: value for key, value in self.recipe.items() if key != "given"}) | self.given

    @property
    def given(self) -> Tree:
        return self.recipe.get("given", {})

    def parameters(self, defaults: Defaults) -> Tree:
        """The recipe as settings are compared: complete, and with None for a seed that follows the run's."""
        recipe, seed = completed(self.recipe, defaults), self.recipe["seed"]
        parts = recipe.keys() & {"algorithm", "protocol", "dataset.vectorizer"}
        return recipe | {part: _unseeded(recipe[part], attrgetter(part)(self.config), seed) for part in parts}

    def identity(self, defaults: Defaults) -> str:
        source = {key: value for key, value in self.data.source.items() if value is not None}
        return digest([self.dataset, self.algorithm, source, self.parameters(defaults)])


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


def known_defaults(settings: Iterable[StoredSetting]) -> dict[str, Defaults]:
    """By algorithm. A setting stored before its class gained a parameter learns the default from the rest."""
    known: dict[str, Defaults] = defaultdict(dict)
    for setting in settings:
        for name, defaults in setting.defaults.items():
            known[setting.algorithm][name] = known[setting.algorithm].get(name, {}) | defaults
    return known


def merged(settings: Sequence[StoredSetting]) -> list[StoredSetting]:
    """Each setting once. The last of the same ones takes the place and the `id` of the first.

    It keeps the earlier note and tags, unless it has its own.
    """
    defaults = known_defaults(settings)
    unique: dict[str, StoredSetting] = {}
    for setting in settings:
        identity = setting.identity(defaults[setting.algorithm])
        if identity in unique:
            setting.id, before, now = unique[identity].id, unique[identity].config, setting.config
            now.note, now.tags = before.note if now.note is None else now.note, before.tags | now.tags
        unique[identity] = setting
    return list(unique.values())
