"""One resolved config, built into its data, estimator, protocol and splits, and the keys of its results."""

import hashlib
import json
from dataclasses import fields, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import hydra
import numpy as np

from experiments.config.cli import absolute
from experiments.config.hashing import digest
from experiments.config.schema import NOTES, Resolved
from experiments.planning.describing import Describer, outside_the_key
from experiments.store.code import fingerprint
from experiments.store.recipes import Tree, with_given
from experiments.store.settings import DataFacts, StoredSetting
from mltoolkit import datasets, metrics
from mltoolkit.core.validation import check_choice
from mltoolkit.datasets._load import label_files
from mltoolkit.datasets._reading import Reading
from mltoolkit.evaluation.cache import StepCache
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.preprocessing import SCALINGS
from mltoolkit.evaluation.seeding import check_seed, supply
from mltoolkit.evaluation.splits import Split, splits_of, splitter_for
from mltoolkit.evaluation.tuning import check_grid

_STEPS = StepCache()


class Setting:
    def __init__(self, config: Resolved) -> None:
        self.config = config
        check_seed(config.seed)
        check_choice("dataset.scaling", config.dataset.scaling, SCALINGS)
        for name in config.metrics:
            metrics.get(name)
        self.estimator = self._build("algorithm")
        self.protocol = self._build("protocol")
        if not self.protocol.accepts(self.estimator):
            names = config.choices
            raise ValueError(f"protocol={names['protocol']} does not apply to algorithm={names['algorithm']}")
        check_grid(self.estimator, getattr(self.protocol, "grid", {}))

    @cached_property
    def vectorizer(self) -> Any:
        """None unless the data has text."""
        return self._build("dataset.vectorizer") if self.dataset.text else None

    def _build(self, group: str) -> Any:
        node = attrgetter(group)(self.config)
        try:
            built = hydra.utils.instantiate(_literal(node), _convert_="all")
        except hydra.errors.InstantiationException as error:
            raise ValueError(f"cannot build the {group}: {error.__cause__ or error}") from error
        supply(built, self.config.seed, None if "n_jobs" in node else self.config.n_jobs)
        return built

    @cached_property
    def _parts(self) -> dict[str, Any]:
        """The built objects that a result depends on, by their key in the config."""
        text = {} if self.vectorizer is None else {"dataset.vectorizer": self.vectorizer}
        return {"algorithm": self.estimator, "protocol": self.protocol, **text}

    @cached_property
    def _described(self) -> tuple[Tree, Describer]:
        describe = Describer()
        return describe(self._parts), describe

    @cached_property
    def recipe(self) -> Tree:
        built = self._parts
        recipe = {**self._described[0], "scaling": self.config.dataset.scaling, "seed": self.config.seed}
        if self.config.dataset.image_shape:
            recipe["image_shape"] = self.config.dataset.image_shape
        nodes = {part: dict(attrgetter(part)(self.config)) for part in built}
        for part, node in nodes.items():
            for key in outside_the_key(built[part]):
                node.pop(key, None)
        return with_given(recipe, nodes)

    @cached_property
    def source(self) -> Tree:
        """The arguments of `load`, with absolute paths."""
        data = self.config.dataset
        if not (data.path or data.name):
            raise ValueError("give dataset.path=FILE, or a dataset.name from the catalogue")
        options = {field.name: getattr(data, field.name) for field in fields(Reading)}
        files = [str(path.resolve()) for path in label_files(data.labels, data.path and absolute(data.path))]
        return {
            "name_or_path": str(absolute(data.path)) if data.path else data.name,
            "test_path": data.test_path and str(absolute(data.test_path)),
            "labels": files or data.labels,
            **Reading(**options).given(),  # only these, since stored sources may lack the keys
        }

    @property
    def dataset(self) -> datasets.Dataset:
        return _load(json.dumps({**self.source, "data_dir": self.config.data_dir}))

    @property
    def dataset_name(self) -> str:
        data, choice = self.config.dataset, self.config.choices["dataset"]
        return choice if choice != "file" else data.name or Path(data.path or "").name.partition(".")[0]

    @cached_property
    def splitter(self) -> Any:
        return splitter_for(self._build("split"), self.dataset, self.protocol.prefers_own_split)

    def splits(self) -> list[Split]:
        return splits_of(self.dataset, self.splitter, self.config.seed)

    def fold(self, split: Split) -> Fold:
        fold = Fold.of(
            self.dataset, split, self.config.dataset.scaling, self.config.seed, self.vectorizer, _STEPS
        )
        return replace(fold, image_shape=self.image_shape())

    def image_shape(self) -> tuple[int, int] | None:
        shape, features = self.config.dataset.image_shape, self.dataset.X.shape[1]
        if shape is None:
            return self.dataset.image_shape
        if self.dataset.text:
            raise ValueError("dataset.image_shape does not apply to data with text")
        if len(shape) != 2 or min(shape) < 1 or shape[0] * shape[1] != features:
            raise ValueError(
                f"dataset.image_shape must be [height,width] of the {features} features, got {shape}"
            )
        return shape[0], shape[1]

    def metrics_of_protocol(self) -> dict[str, Any]:
        return {name: metrics.get(name) for name in self.protocol.metrics}

    def code(self) -> str:
        return digest(self.code_parts())

    def code_parts(self) -> dict[str, str]:
        nodes = {part: attrgetter(part)(self.config) for part in self._parts}
        return fingerprint({f"{part}.{key}": node[key] for part, node in nodes.items() for key in node})

    def result_folder(self) -> str:
        return digest([self.dataset.checksum, self.recipe])

    def stored(self, data: DataFacts) -> StoredSetting:
        """Its entry in a manifest, as yet without results."""
        self.image_shape()
        describe = Describer(defaults=dict(self._described[1].defaults))
        split = describe(self.splitter)
        for node in (split, describe.defaults[split["class"]]):
            node.pop("repeats", None)  # more of them extend a setting, and do not make another
        stored = StoredSetting(
            id="",
            dataset=self.dataset_name,
            algorithm=self.config.choices["algorithm"],
            recipe={**self.recipe, "split": split},
            defaults=describe.defaults,
            data=data,
            config=self.config,
            results=[],
        )
        return replace(stored, id=stored.identity({}))


def split_key(split: Split) -> str:
    content = b"|".join(np.asarray(rows, "<i8").tobytes() for rows in split)
    return hashlib.sha256(content).hexdigest()[:16]


@lru_cache(maxsize=1)
def _load(arguments: str) -> datasets.Dataset:
    return datasets.load(**json.loads(arguments))


def _literal(node: Any) -> Any:
    """What to build: no notes, and text that is already resolved is not interpolated again."""
    if isinstance(node, dict):
        return {key: _literal(value) for key, value in node.items() if key not in NOTES}
    if isinstance(node, list):
        return [_literal(value) for value in node]
    return node.replace("${", r"\${") if isinstance(node, str) else node
