"""A sweep runs what its config says, and a setting is known again however it is spelt."""

import json
import os
import sys

import hydra
import pytest

from experiments import load_results, train
from experiments.config.compose import compose
from experiments.config.setting import DEFAULTS, Setting
from experiments.planning.components import Components
from experiments.store.manifests import read_manifest
from mltoolkit import MLkNN
from tests.lab import compute, plan

GLOBAL = "# @package _global_\n"


class Undocumented(MLkNN):
    def __init__(self, share=0.5, count=2):
        self.share, self.count = share, count


def cost(Y, scores):
    return -float(((scores > 0) != Y).mean())


@pytest.fixture(autouse=True)
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(name, text):
        (tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "own" / f"{name}.yaml").write_text(text)

    write("algorithm/bare", f"_target_: {__name__}.Undocumented")
    return write


def settings(line):
    return compose(f"--config-dir own {line}".split())


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("algorithm=br algorithm.C=3,3.0", 1),
        ("algorithm=br algorithm.C=1,1.0", 1),
        ("algorithm=calibrated protocol=tuning protocol.grid.estimator__C=[1,3],[1.0,3.0]", 1),
        ("algorithm=br algorithm.estimator._target_=sklearn.svm.LinearSVC algorithm.estimator.C=1,1.0", 1),
        ("algorithm=bare algorithm.share=3,3.0", 1),
        ("algorithm=bare algorithm.share=1,1.0", 2),
        ("algorithm=bare algorithm.count=3,3.0", 2),
        ("algorithm=extra_trees algorithm.max_features=1,1.0", 2),  # one feature, and all of them
        ("algorithm=extra_trees protocol=tuning protocol.grid.max_features=[1],[1.0]", 2),
    ],
)
def test_a_whole_number_is_its_float_only_for_a_real_parameter(tmp_path, line, count):
    assert len(plan(settings(line), tmp_path)) == count


def test_another_spelling_keeps_the_results_and_the_id(tmp_path):
    line = ["algorithm=mlknn", "split.folds=2"]
    assert compute(tmp_path, [*line, "algorithm.smoothing=1"]) == 2
    (first,) = read_manifest(tmp_path, "s")
    for spelling in (["algorithm.smoothing=1.0"], [], ["split=kfold"]):
        assert compute(tmp_path, [*line, *spelling]) == 0
        assert [each.id for each in read_manifest(tmp_path, "s")] == [first.id]


def test_a_changed_default_makes_a_setting_with_an_id_of_its_own(tmp_path, monkeypatch):
    for share in (0.5, 0.7):
        monkeypatch.setattr(Undocumented.__init__, "__defaults__", (share, 2))
        compute(tmp_path, ["-cd", "own", "algorithm=bare"], skip=lambda *_: True)
    assert len({each.id for each in read_manifest(tmp_path, "s")}) == 2


def test_an_id_holds_only_what_decides_a_result(monkeypatch):
    (plain,), (other,) = settings(""), settings("debug=true n_jobs=1 metrics=[coverage] algorithm._title_=X")
    monkeypatch.setitem(DEFAULTS, "dataset.new", None)
    later = Setting.of(plain.config | {"dataset": plain["dataset"] | {"new": None}})
    assert plain.id == other.id == later.id != settings("seed=1")[0].id


def test_a_variants_parameter_leaves_the_grid_that_it_inherits(own):
    own("algorithm/fixed", "defaults: [lift, _self_]\nC: 5")
    own("algorithm/child", "defaults: [fixed, _self_]\n_title_: Child")
    own("algorithm/again", "defaults: [fixed, _self_]\n_tuning_: {grid: {C: [7, 8]}}")
    own("algorithm/inner", "defaults: [ldfm_shuffled, _self_]\nselector: {lam: 2}")
    found = settings("algorithm=lift,fixed,child,again,inner protocol=tuning")
    grids = [set(Components(each).protocol.grid) for each in found]
    assert grids == [{"beta", "C"}, {"beta"}, {"beta"}, {"beta", "C"}, {"selector__max_iter"}]


def test_an_experiments_file_takes_effect(own):
    body = "defaults: [{override /algorithm: br}, {override /split: kfold}]\nseed: 3\nsplit: {folds: 2}\n"
    own("experiment/fast", f"{GLOBAL}{body}algorithm: {{C: 0.1}}")
    (one,) = settings("+experiment=fast")
    found = [one[key] for key in ("choices.algorithm", "algorithm.C", "split.folds", "seed")]
    assert (found, one.sweep_name) == (["br", 0.1, 2, 3], "fast")
    assert compose(one["arguments"])[0].id == one.id
    lift, mlknn = settings("+experiment=fast algorithm=lift,mlknn seed=4 experiment=mine")
    assert (lift["algorithm.C"], lift["seed"], lift.sweep_name) == (0.1, 4, "mine")
    assert "C" not in mlknn["algorithm"]
    assert settings("++experiment=fast")[0]["seed"] == 0
    own("experiment/paper/slow", f"{GLOBAL}seed: 5")
    assert settings("+experiment=paper/slow")[0]["seed"] == 5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("+experiment=fats", "Did you mean 'fast'"),
        ("experiment=fast", r"write \+experiment=fast"),
        ("+experiment=headless", "@package _global_"),
        ("+sweep=quickstart +sweep=best", "given twice"),
        ("algorithm.betas.9=1", "no item '9'"),
    ],
)
def test_what_would_not_take_effect_is_refused(own, line, message):
    own("experiment/fast", f"{GLOBAL}seed: 3")
    own("experiment/headless", "seed: 3")
    with pytest.raises(ValueError, match=message):
        settings(line)


@pytest.mark.parametrize("word", ["dry_run=true", "split.folds=2", "hydra/launcher=parallel"])
def test_training_refuses_the_keys_of_a_sweep(word):
    with pytest.raises(ValueError, match="no effect on training"):
        train.main(["model=m", word])


def test_hydra_composes_each_option_once_unless_it_reaches_beyond_its_group(own, monkeypatch):
    own("dataset/wide", f"{GLOBAL}dataset: {{name: digits}}\nalgorithm: {{C: 4}}")
    found = settings("dataset=digits,wide algorithm=br,lift")
    assert [each.values.get("algorithm.C") for each in found] == [None, None, 4, 4]
    calls, original = [], hydra.compose
    monkeypatch.setattr(hydra, "compose", lambda *a, **k: calls.append(a) or original(*a, **k))
    assert len(compose(["dataset=scene", "algorithm=br"])) == len(calls) == 1
    assert (len(compose(["dataset=scene,yeast,enron", "algorithm=br,cc,lift"])), len(calls)) == (9, 1 + 5)


def test_a_variable_counts_towards_reuse_and_is_not_stored(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("LAB_KEY", "")
    lines = [["algorithm=mlknn", "split.folds=2", f"+hydra.job.env_set.LAB_KEY={text}"] for text in "aab"]
    assert [compute(tmp_path, line) for line in lines] == [2, 0, 2]
    assert "the variable LAB_KEY" in caplog.text
    (stored,) = json.loads((tmp_path / "sweeps" / "s.json").read_text())["settings"]
    assert "hydra" not in stored["config"]
    assert os.environ["LAB_KEY"] == "b"
    compose([])
    assert os.environ["LAB_KEY"] == ""


def test_a_users_metric_passes_through_the_config(tmp_path):
    compute(tmp_path, ["algorithm=mlknn", "split.folds=2", f"metrics=[{__name__}.cost,hamming_loss]"])
    means = load_results("s", tmp_path).groupby("metric")["value"].mean()
    assert means[f"{__name__}.cost"] == pytest.approx(-means["hamming_loss"])


@pytest.mark.parametrize(
    "line",
    [
        "algorithm=lsdm,br beta_grid=wide beta_grid.betas=[0.3]",
        "+sweep=leaderboard dataset=flags algorithm=kernel_ridge",
    ],
)
def test_a_settings_own_command_is_not_refused(line):
    for setting in compose(line.split()):
        assert [each["algorithm"] for each in compose(setting["arguments"])] == [setting["algorithm"]]
