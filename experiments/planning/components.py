"""A setting, built into its data, estimator, protocol and splits."""

import json
from dataclasses import fields, replace
from functools import cached_property, lru_cache
from typing import Any

import hydra

from experiments.config.cli import absolute
from experiments.config.schema import DINOV2, NOTES, TF_IDF
from experiments.config.setting import Setting
from experiments.store.code import fingerprint
from experiments.store.recipes import Defaults, Tree, describe, outside_the_key, recipe_key, with_given
from mltoolkit import datasets, metrics
from mltoolkit.core.validation import check_choice
from mltoolkit.datasets._load import label_files
from mltoolkit.datasets._reading import Reading
from mltoolkit.encoders.choice import in_effect, pinned, revisions
from mltoolkit.evaluation.cache import StepCache
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.preprocessing import SCALINGS
from mltoolkit.evaluation.protocol import keeps_labels_sparse
from mltoolkit.evaluation.seeding import check_seed, supply
from mltoolkit.evaluation.splits import Split, splits_of, splitter_for
from mltoolkit.evaluation.tuning import check_grid

_NOT_FOR_LOAD = ("name", "path", "scaling", "image_shape", "vectorizer")
_STEPS = StepCache()


class Components:
    """Making one checks all that can be checked without the data."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.defaults = setting, Defaults()
        check_seed(setting["seed"])
        check_choice("dataset.scaling", setting["dataset.scaling"], SCALINGS)
        self.metrics = {name: metrics.get(name) for name in setting["metrics"]}
        self.estimator, self.protocol = self._build("algorithm"), self._build("protocol")
        if not self.protocol.accepts(self.estimator):
            names = setting["choices"]
            raise ValueError(f"protocol={names['protocol']} does not apply to algorithm={names['algorithm']}")
        check_grid(self.estimator, getattr(self.protocol, "grid", {}))
        self.protocol_metrics = {name: metrics.get(name) for name in self.protocol.metrics}

    def _build(self, key: str) -> Any:
        node = self.setting[key]
        try:
            built = hydra.utils.instantiate(_literal(node), _convert_="all")
        except hydra.errors.InstantiationException as error:
            raise ValueError(f"cannot build the {key}: {error.__cause__ or error}") from error
        supply(built, self.setting["seed"], None if "n_jobs" in node else self.setting["n_jobs"])
        return built

    @cached_property
    def source(self) -> Tree:
        """The arguments of `load`, with absolute paths. An option that is None is left out."""
        data = self.setting["dataset"]
        if not (data["path"] or data["name"]):
            raise ValueError("give dataset.path=FILE, or a dataset.name from the catalogue")
        path = data["path"] and absolute(data["path"])
        reading = Reading(**{field.name: data.pop(field.name, None) for field in fields(Reading)})
        for file in label_files(reading.weak_labels, path):
            reading = replace(reading, weak_labels=str(file.resolve()))
        return {
            "name_or_path": str(path or data["name"]),
            **{key: value for key, value in data.items() if key not in _NOT_FOR_LOAD and value is not None},
            "test_path": data["test_path"] and str(absolute(data["test_path"])),
            "labels": [str(file.resolve()) for file in label_files(data["labels"], path)] or data["labels"],
            **reading.given(),
        }

    @property
    def dataset(self) -> datasets.Dataset:
        return _load(json.dumps({**self.source, "data_dir": self.setting["data_dir"]}))

    @cached_property
    def encoders(self) -> dict[str, Any]:
        """Those that take a raw column of the data, by their key in the config."""
        named = {key: self._build(key) for key in ("dataset.vectorizer", "encoder") if self.dataset._raw}
        cache = absolute(self.setting["output_dir"]) / "cache"
        return in_effect(self.dataset, named, cache, self.setting["n_jobs"])

    @cached_property
    def splitter(self) -> Any:
        return splitter_for(self._build("split"), self.dataset, self.protocol.prefers_own_split)

    def splits(self) -> list[Split]:
        return splits_of(self.dataset, self.splitter, self.setting["seed"])

    def fold(self, split: Split) -> Fold:
        scaling, seed = self.setting["dataset.scaling"], self.setting["seed"]
        keep_sparse = keeps_labels_sparse(self.protocol, self.estimator)
        encoders = pinned(self.encoders.values())
        fold = Fold.of(self.dataset, split, scaling, seed, encoders, _STEPS, keep_sparse)
        return replace(fold, image_shape=self._image_shape())

    def _image_shape(self) -> tuple[int, int] | None:
        shape, features = self.setting["dataset.image_shape"], self.dataset.X.shape[1]
        if shape is None:
            return self.dataset.image_shape
        if self.dataset._raw:
            raise ValueError("dataset.image_shape does not apply to data with text or pictures")
        if len(shape) != 2 or min(shape) < 1 or shape[0] * shape[1] != features:
            raise ValueError(
                f"dataset.image_shape must be [height,width] of the {features} features, got {shape}"
            )
        return shape[0], shape[1]

    @property
    def _parts(self) -> dict[str, Any]:
        """The built objects that a result depends on, by their key in the config."""
        raw = {key: each for key, each in self.encoders.items() if key}
        return {"algorithm": self.estimator, "protocol": self.protocol, **raw}

    @cached_property
    def recipe(self) -> Tree:
        """Every parameter that a split's result depends on. The classes' defaults go into `defaults`."""
        recipe = describe(self._parts, self.defaults)
        recipe |= {"scaling": self.setting["dataset.scaling"], "seed": self.setting["seed"]}
        if self.setting["dataset.image_shape"] is not None:
            recipe["image_shape"] = list(self._image_shape() or ())
        nodes = {
            key: {name: item for name, item in self.setting[key].items() if name not in outside_the_key(part)}
            for key, part in self._parts.items()
        }
        return with_given(recipe, nodes)

    @property
    def key(self) -> str:
        return recipe_key(self.dataset.checksum, self.recipe, self.defaults)

    def code(self, files: bool = True) -> dict[str, str]:
        """A hash or a version for each module, library, variable and named file behind the results."""
        values = {f"{part}.{key}": item for part in self._parts for key, item in self.setting[part].items()}
        values["protocol.metrics"] = list(self.protocol_metrics)  # they may be the class's default
        parts = fingerprint(values, self.setting["hydra.env_set"], files=files)
        return parts | revisions(self.encoders.values())


def check_encoders(sweep: list[Components]) -> None:
    """Refuse an encoder, or a key of one, that takes effect in no setting."""
    used = {repr(built.setting[key]) for built in sweep for key in built.encoders if key}
    for setting in (built.setting for built in sweep):
        name, vectorizer = setting["choices.encoder"], setting["dataset.vectorizer"]
        if name != "tfidf" and setting["encoder"] != DINOV2 and repr(setting["encoder"]) not in used:
            raise ValueError(
                f"encoder={name} would have no effect: minilm takes text, dinov2 or a lone encoder.model "
                "takes pictures, and no data set has them. Name the columns as dataset.text or dataset.images"
            )
        if (name == "tfidf" or vectorizer != TF_IDF) and repr(vectorizer) not in used:
            raise ValueError(
                "no data set has text for dataset.vectorizer or encoder=tfidf, or another encoder takes it; "
                "name its columns as dataset.text"
            )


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
