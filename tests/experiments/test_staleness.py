"""The cache never shows an old result as new, and says why it redoes one."""

import importlib
import json
import shutil
import sys
from pathlib import Path

import pytest

from experiments import load_results
from experiments.config.compose import compose
from experiments.naming.names import Names
from experiments.planning.components import Components
from experiments.store import code
from experiments.store.frames import settings_frame
from experiments.store.manifests import read_manifest
from tests.lab import compute

INSTALLED = ("mltoolkit", "sklearn", "numpy")
METHOD = """
from sklearn.base import BaseEstimator

class Means(BaseEstimator):
    def __init__(self, a=None, random_state=None):
        self.a, self.random_state = a, random_state

    def fit(self, X, Y):
        self.weights_ = (X - X.mean(axis=0)).T @ Y
        return self

    def decision_function(self, X):
        return X @ self.weights_

    @classmethod
    def made(cls):
        return Means()

class Open(Means):
    def __init__(self, **options):
        self.options = options

def make(power=1):
    class Closed(Means):
        def decision_function(self, X):
            return (X @ self.weights_) ** power
    return Closed()
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A function that writes a user's files, with `algorithm=mine` as `node`, and gives a run's arguments."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forgetful(cached):
        """Only the user's files change, and hashing the toolkit's again would take most of the time."""
        return lambda name, **options: (cached if name.startswith(INSTALLED) else cached.__wrapped__)(
            name, **options
        )

    for name in ("_spec", "_version", "_read"):
        monkeypatch.setattr(code, name, forgetful(getattr(code, name)))

    def forget():
        importlib.invalidate_caches()
        for name, module in list(sys.modules.items()):
            if any(str(tmp_path) in str(vars(module).get(key)) for key in ("__file__", "__path__")):
                del sys.modules[name]

    def write(node, files=None):
        config = {"conf/algorithm/mine.yaml": json.dumps(node), "method.py": METHOD}
        for name, text in (config | (files or {})).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        forget()
        return [
            "--config-dir",
            str(tmp_path / "conf"),
            "algorithm=mine",
            "split.folds=2",
            "metrics=[coverage]",
        ]

    yield write
    forget()


@pytest.mark.parametrize(
    ("node", "key"),
    [
        ({"_target_": "method.make", "power": 1}, "power"),
        ({"_target_": "method.Open", "depth": 1}, "depth"),
        (
            {"_target_": "method.Means", "a": {"_target_": "numpy.round", "_partial_": True, "decimals": 1}},
            "a.decimals",
        ),
        (
            {"_target_": "method.Means", "random_state": {"_target_": "numpy.random.RandomState", "seed": 1}},
            "random_state.seed",
        ),
    ],
)
def test_a_parameter_that_the_object_hides_makes_a_setting(study, tmp_path, node, key):
    arguments = study(node)
    assert compute(tmp_path, [*arguments, f"algorithm.{key}=1"]) == 2
    assert compute(tmp_path, [*arguments, f"algorithm.{key}=1,2,3", "reuse_stale=true"]) == 4
    assert sorted(set(load_results("s", tmp_path)[f"algorithm.{key}"])) == [1, 2, 3]


def test_a_number_and_its_text_are_two_settings(study, tmp_path):
    assert compute(tmp_path, [*study({"_target_": "method.Means"}), "algorithm.a=1,'1'"]) == 4
    assert set(Names(settings_frame(read_manifest(tmp_path, "s"))).algorithm.values()) == {
        "mine (a=1)",
        "mine (a='1')",
    }
    assert set(load_results("s", tmp_path)["algorithm.a"]) == {1, "1"}


def test_a_pinned_random_state_is_one_column_over_all_seeds(study, tmp_path):
    compute(tmp_path, [*study({"_target_": "method.Means"}), "seed=0,1", "algorithm.random_state=0"])
    assert set(Names(settings_frame(read_manifest(tmp_path, "s"))).algorithm.values()) == {"mine"}


USE = "from method import Means\n"
EDITS = {
    "parent": (
        "pack.inner.mine.Means",
        {"pack/__init__.py": "", "pack/inner/mine.py": USE},
        "pack/__init__.py",
    ),
    "parent's import": (
        "pack.mine.Means",
        {"pack/__init__.py": "import edited", "pack/mine.py": USE},
        "edited.py",
    ),
    "named": (
        "mine.Means",
        {"mine.py": USE + "import importlib\nimportlib.import_module('edited')"},
        "edited.py",
    ),
    "renamed": (
        "mine.Means",
        {"mine.py": USE + "from importlib import import_module as m\nm('edited')"},
        "edited.py",
    ),
    "computed": ("mine.Means", {"mine.py": USE + "name = 'edited'\n__import__(name)"}, "edited.py"),
    "relative": (
        "pack.mine.Means",
        {"pack/mine.py": USE + "import importlib\nimportlib.import_module('.edited', __package__)"},
        "pack/edited.py",
    ),
    "plug-in": (
        "mine.Means",
        {"mine.py": USE + "import importlib\nname = 'edited'\nimportlib.import_module(f'plugins.{name}')"},
        "plugins/edited.py",
    ),
    "star": (
        "mine.Means",
        {"mine.py": USE + "from pack import *", "pack/__init__.py": "__all__ = ['edited']"},
        "pack/edited.py",
    ),
    "class method": ("mine.Child.made", {"mine.py": USE + "class Child(Means): pass"}, "mine.py"),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", EDITS)
def test_an_edit_is_seen(study, case):
    target, files, edited = EDITS[case]
    files = {edited: ""} | files

    def hashed(addition):
        arguments = study({"_target_": target}, files | {edited: files[edited] + addition})
        return Components(compose(arguments)[0]).code()

    assert hashed("") == hashed("\n# a comment") != hashed("\nEDITED = 1")


def test_a_function_that_the_config_names_counts(study):
    node = {"_target_": "method.make", "power": {"_target_": "hydra.utils.get_object", "path": "mine.f"}}
    arguments = (study(node, {"mine.py": f"def f(): return {value}"}) for value in (1, 2))
    assert len({repr(Components(compose(each)[0]).code()) for each in arguments}) == 2


def test_a_file_that_the_config_names_counts(study, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    node = {"_target_": "method.Means", "a": [{"weights": "prior.txt"}, "x" * 5000]}
    assert [compute(tmp_path, study(node, {"prior.txt": text})) for text in "112"] == [2, 0, 2]
    assert "the file prior.txt" in caplog.text


def test_an_edited_metric_is_measured_again_without_a_fit(study, tmp_path):
    def run(value):
        files = {"costs/own.py": f"def cost(Y, scores):\n    return {value}"}
        return [*study({"_target_": "method.Means"}, files)[:-1], "metrics=[costs.own.cost]"]

    def values():
        return set(load_results("s", tmp_path).query("metric == 'costs.own.cost'")["value"])

    assert (compute(tmp_path, run(1.0)), values()) == (2, {1})
    run(2.0)
    assert values() == {2}
    assert compute(tmp_path, run(3.0)) == 0
    shutil.rmtree(tmp_path / "costs")
    study({})
    assert values() == {3}


MINE = {"algorithm._target_": "mine.Means"}


def test_an_edit_of_the_tuning_metric_is_seen(study):
    def parts(value):
        study({}, {"own.py": f"def cost(Y, scores): return {value}"})
        return code.fingerprint({"protocol.metrics": ["own.cost", "precision_at_3"]})

    assert parts(1) == parts(1) != parts(2)
    assert "mltoolkit.metrics._top" in parts(1)


def test_the_variables_that_the_config_sets_count():
    first, again, *others = (code.fingerprint({}, each) for each in ({"A": 1}, {"A": "1"}, {"A": 2}, {}))
    assert first == again
    assert first not in others


@pytest.mark.parametrize("record", ["boost/__init__.py,,", "__editable__.boost.pth,,"])
def test_an_imported_library_counts_by_its_version_unless_it_is_editable(study, record):
    def parts(version, text=""):
        files = {
            "mine.py": "import json, math, os, sys, _ctypes, sklearn.svm\nfrom boost import Tree",
            "boost/__init__.py": text,
        }
        about = {"py_boost.dist-info/METADATA": f"Name: py-boost\nVersion: {version}"}
        study({}, files | about | {"py_boost.dist-info/RECORD": record})
        return code.fingerprint(MINE)

    editable = "editable" in record
    assert (parts(1) == parts(2), parts(1) == parts(1, "x = 1")) == (editable, not editable)
    others = {name for name in parts(1) if "mltoolkit" not in name and "boost" not in name}
    assert others == {"mine", "the library sklearn"}


@pytest.mark.parametrize("terms", [900, 20_000], ids=["deep", "too deep to parse"])
def test_a_long_formula_is_hashed(study, terms):
    def parts(last):
        study({}, {"mine.py": "from big import *", "big/table.py": "y = " + "x + " * terms + last})
        return code.fingerprint(MINE)

    assert parts("1") == parts("1") != parts("2")


def test_a_run_says_why_it_redoes_results(study, tmp_path, caplog):
    def notices(*more, rows=8, shift=0):
        table = "x,y,a,b\n" + "".join(f"{i}.5,{i * i}.5,{i % 2},{i % 3 % 2}\n" for i in range(rows))
        files = {"mine.py": USE + "import helper", "helper.py": f"SHIFT = {shift}"}
        arguments = study({"_target_": "mine.Means"}, files | {"own.csv": table})
        importlib.import_module("experiments.planning.components")._load.cache_clear()
        caplog.clear()
        compute(
            tmp_path,
            [*arguments, "dataset=file", f"dataset.path={tmp_path}/own.csv", "dataset.labels=-2", *more],
        )
        return [text for text in caplog.messages if "redone" in text]

    assert notices() == notices() == notices("split.folds=3") == notices("algorithm.a=2") == []
    assert "the code has changed in helper;" in notices(shift=1)[0]
    assert "the content of own has changed" in notices(shift=1, rows=9)[0]


@pytest.mark.slow
def test_a_forced_run_that_fails_leaves_no_old_split_among_the_new(lab):
    sweep = ["algorithm=mine", "split=kfold", "split.folds=3"]
    lab.run(*sweep)
    lab.order("raise", at_fit=5)
    lab.run(*sweep, "force=true", code=1)
    with pytest.warns(UserWarning, match="unfinished|splits"):
        assert set(load_results("adhoc", lab.out)["split"]) == {0}
    assert len(list(Path(lab.out).glob("results/*/*/replaced/*.npz"))) == 3
    assert "2 of 3 splits to compute" in lab.run(*sweep)


def test_the_shuffled_control_is_tuned_like_the_selector():
    real, control = (
        Components(each) for each in compose(["algorithm=ldfm,ldfm_shuffled", "protocol=tuning"])
    )
    assert (
        control.protocol.grid
        == {f"selector__{key}": values for key, values in real.protocol.grid.items()}
        != {}
    )
