"""The toolkit can grow without harm to the models that users stored."""

import dataclasses
import importlib
import inspect
import json
import sys
import zipfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone

import mltoolkit
from mltoolkit import BinaryRelevance, load_model, save
from mltoolkit.learners.models import Linear
from mltoolkit.models import _upgrading, storage
from mltoolkit.models.trusted import trusted_types
from tests.problems import make

STORED = Path(__file__).parent / "format-1"
each_stored_model = pytest.mark.parametrize(
    "path", sorted(STORED.glob("*.model")), ids=lambda path: path.stem
)


def assert_scores_as_stored(model, name):
    with np.load(STORED / "expected.npz") as expected:
        np.testing.assert_allclose(model.decision_function(expected["X"]), expected[name], atol=1e-9)


def with_new_parameter(kind):
    old, parameters = kind.__init__, inspect.signature(kind).parameters.values()

    def __init__(self, *arguments, gained="default", **keywords):
        old(self, *arguments, **keywords)
        self.gained = gained

    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    last = inspect.Parameter("gained", inspect.Parameter.KEYWORD_ONLY, default="default")
    __init__.__signature__ = inspect.Signature([first, *parameters, last])
    return __init__


@each_stored_model
@pytest.mark.parametrize("gained", [False, True], ids=["as released", "with a new parameter"])
def test_a_stored_model_scores_prints_and_clones(path, gained, monkeypatch):
    if gained:
        estimators = [kind for kind in trusted_types().values() if issubclass(kind, BaseEstimator)]
        for kind, constructor in [(kind, with_new_parameter(kind)) for kind in estimators]:
            monkeypatch.setattr(kind, "__init__", constructor)
    model = load_model(path)
    assert_scores_as_stored(model, path.stem)
    assert repr(model).startswith(type(model).__name__)
    estimator = getattr(model, "pipeline", model)
    assert repr(clone(estimator)) == repr(estimator)
    assert estimator.get_params().get("gained") == ("default" if gained else None)


def test_new_fields_of_a_part_take_their_defaults(monkeypatch):
    @dataclasses.dataclass
    class Grown(Linear):
        scale: float = 1.0
        notes: list = dataclasses.field(default_factory=list)

    monkeypatch.setitem(trusted_types(), "Linear", Grown)
    assert_scores_as_stored(model := load_model(STORED / "br.model"), "br")
    loaded = model[-1]._models
    assert (loaded[0].scale, loaded[0].notes) == (1.0, [])
    assert loaded[0].notes is not loaded[1].notes


def test_migrations_run_in_order_from_the_files_format(monkeypatch, tmp_path):
    @dataclasses.dataclass
    class Hyperplane:
        weights: np.ndarray
        threshold: float

        def score(self, X):
            return X @ self.weights - self.threshold

    def rename(name, attributes):
        if name != "Linear":
            return name, attributes
        return "Hyperplane", {"weights": attributes["weights"], "threshold": attributes["intercept"]}

    def negate(name, attributes):
        if name == "Hyperplane":
            attributes["threshold"] *= -1
        return name, attributes

    def release(*migrations):
        monkeypatch.setattr(_upgrading, "MIGRATIONS", list(migrations))
        monkeypatch.setattr(storage, "FORMAT", 1 + len(migrations))

    monkeypatch.delitem(trusted_types(), "Linear")
    monkeypatch.setitem(trusted_types(), "Hyperplane", Hyperplane)
    with pytest.raises(ValueError, match="unknown type 'Linear'"):
        load_model(STORED / "br.model")
    release(rename)
    save(load_model(STORED / "br.model"), tmp_path / "2")
    release(rename, negate)
    save(load_model(STORED / "br.model"), tmp_path / "3")
    for number, path in enumerate([STORED / "br.model", tmp_path / "2", tmp_path / "3"], start=1):
        with zipfile.ZipFile(path) as archive:
            assert json.loads(archive.read("model.json"))["format"] == number
        assert_scores_as_stored(load_model(path), "br")


def saved_and_loaded(value, folder):
    model = BinaryRelevance().fit(*make())
    model.extra_ = value
    save(model, folder / "m")
    return load_model(folder / "m").extra_


def test_a_dict_keeps_its_keys_and_their_order(tmp_path):
    value = {"b": [0.1], 1: "number", "1": "text", (2, "x"): {None: {}}, 0.5: False, "array": 0}
    assert list(saved_and_loaded(value, tmp_path).items()) == list(value.items())


def test_a_table_of_trials_keeps_its_columns(tmp_path):
    trials = {"betas": np.fromiter([(1, 2), (3, 4)], object), "names": np.array([["a"], ["b"]], object)}
    loaded = saved_and_loaded(trials | {np.int64(3): np.arange(2.0)}, tmp_path)
    assert loaded["betas"].tolist() == [(1, 2), (3, 4)]
    assert loaded["names"].shape == (2, 1)
    assert loaded[3].tolist() == [0, 1]


@pytest.mark.parametrize("value", [defaultdict(list), {"f": print}, {print: 1}, np.ma.array([1], mask=True)])
def test_what_would_not_come_back_whole_is_refused(value, tmp_path):
    with pytest.raises(ValueError, match="cannot be saved"):
        saved_and_loaded(value, tmp_path)


@pytest.fixture
def add_module(tmp_path, monkeypatch):
    """Put a new file among the classifiers, as the author of an algorithm would."""

    def add(source):
        (tmp_path / "novel.py").write_text(f"from dataclasses import dataclass\n{source}")
        monkeypatch.setattr(
            mltoolkit.classifiers, "__path__", [*mltoolkit.classifiers.__path__, str(tmp_path)]
        )
        trusted_types.cache_clear()
        return importlib.import_module("mltoolkit.classifiers.novel")

    yield add
    del sys.modules["mltoolkit.classifiers.novel"], mltoolkit.classifiers.novel
    trusted_types.cache_clear()


PART = "    size: int\n    def _declare(self, has): pass\n"


def test_a_new_estimator_and_its_part_need_only_the_export(add_module, tmp_path, monkeypatch):
    novel = add_module(
        f"@dataclass\nclass NovelPart:\n{PART}from mltoolkit import MLkNN\nclass Novel(MLkNN): pass"
    )
    with pytest.raises(ValueError, match=r"Novel cannot be saved.*exported"):
        saved_and_loaded(novel.Novel(), tmp_path)
    monkeypatch.setattr(mltoolkit, "Novel", novel.Novel, raising=False)
    monkeypatch.setattr(mltoolkit, "__all__", [*mltoolkit.__all__, "Novel"])
    trusted_types.cache_clear()
    estimator, part = saved_and_loaded([novel.Novel(k=3), novel.NovelPart(2)], tmp_path)
    assert (type(estimator), estimator.k, part) == (novel.Novel, 3, novel.NovelPart(2))


def test_a_named_tuple_as_a_part_is_refused(add_module, tmp_path):
    novel = add_module("from typing import NamedTuple\nclass Pair(NamedTuple):\n    size: int")
    with pytest.raises(ValueError, match=r"Pair cannot be saved.*dataclasses"):
        saved_and_loaded(novel.Pair(2), tmp_path)


def test_two_classes_of_one_name_stop_saving_and_loading(add_module, tmp_path):
    add_module(f"@dataclass\nclass Linear:\n{PART}")
    with pytest.raises(TypeError, match=r"novel\.Linear and .*models\.Linear.*_saved_as"):
        load_model(STORED / "br.model")
    with pytest.raises(TypeError, match="_saved_as"):
        saved_and_loaded(None, tmp_path)


def test_two_classes_of_one_name_coexist_under_two_saved_names(add_module, tmp_path):
    novel = add_module(
        f"@dataclass\nclass Linear:\n    _saved_as = 'NovelLinear'\n{PART}class Heir(Linear): pass"
    )
    parts = [novel.Linear(2), novel.Heir(3), Linear(np.ones(12), 0.5)]
    assert list(map(repr, saved_and_loaded(parts, tmp_path))) == list(map(repr, parts))
    assert list(map(type, saved_and_loaded(parts, tmp_path))) == list(map(type, parts))
    assert_scores_as_stored(load_model(STORED / "br.model"), "br")


def test_a_module_that_a_file_names_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "bystander.py").write_text("class Thing: pass")
    monkeypatch.syspath_prepend(tmp_path)
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr(
            "model.json", json.dumps({"format": 1, "model": {"object": ["bystander.Thing", {}]}})
        )
    with pytest.raises(ValueError, match="unknown type"):
        load_model(tmp_path / "m")
    assert "bystander" not in sys.modules
