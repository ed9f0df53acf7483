"""Hydra's options do what they say, get a notice, or are refused."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pytest
import yaml

from experiments import run
from experiments.config.cli import parse_options
from experiments.config.compose import compose
from experiments.planning.components import Components
from mltoolkit import MLkNN
from tests.lab import plan


def make(**options):
    return MLkNN(k=options.get("near", 10))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["run"])
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def own(tmp_path):
    def write(name, text):
        path = tmp_path / "own" / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# @package _global_\n{text}" if name.startswith("sweep") else text)
        return "--config-dir own"

    return write


def jobs(line):
    return compose(line.split())


def test_cfg_job_prints_every_setting_as_it_would_run(capsys):
    run.main(["algorithm=lsdm,ldfm", "--cfg", "job", "algorithm.C=0.5,2"])
    shown = list(yaml.safe_load_all(capsys.readouterr().out))
    assert [(each["algorithm"].get("C"), each["protocol"]["_target_"].split(".")[-1]) for each in shown] == [
        (0.5, "Classification"),
        (2, "Classification"),
        (None, "Selection"),
    ]
    assert shown[0]["algorithm"]["betas"] == [0.01, 0.05, 0.1, 0.2]
    run.main(["-c", "job", "-p", "split", "--resolve", "split=kfold", "split.folds=3"])
    assert yaml.safe_load(capsys.readouterr().out)["folds"] == 3


@pytest.mark.parametrize("flag", ["--cfg=all", "--help"])
def test_hydras_own_displays_show_the_setting_too(capsys, flag):
    with suppress(SystemExit):
        run.main([flag, "algorithm=ldfm", "algorithm.n_features=7"])
    shown = capsys.readouterr().out
    assert "selection.Selection" in shown
    assert "n_features: 7" in shown


@pytest.mark.parametrize(
    ("line", "notice"),
    [
        ("hydra.run.dir=x", "hydra.run.dir would have no effect: output_dir="),
        ("hydra.sweep.dir=x", "hydra.sweep.dir would have no effect: output_dir="),
        ("+hydra.callbacks.a._target_=b.C", "hydra.callbacks.a._target_ would have no effect"),
        ("hydra/job_logging=disabled", "hydra.job_logging would have no effect"),
        ("hydra.job.config.override_dirname.kv_sep=x", "kv_sep would have no effect"),
        ("algorithm=ldfm lambda_grid=wide", "read by algorithm=ldfm, .* protocol=tuning"),
        ("algorithm=mssl protocol=tuning lambda_grid.lams=[1]", "lambda_grid.lams would have no effect"),
        ("algorithm=br beta_grid=wide", "read by algorithm=lift, algorithm=lsdm,"),
        ("beta_grid=wide algorithm.betas=[0.1]", "beta_grid would have no effect"),
        ("algorithm=glocal algorithm._tuning_.budget=2", "budget would have no effect"),
        ("algorithm=ldfm protocol=tuning algorithm.lam=3", "lam would have no effect where the grid of ldfm"),
    ],
)
def test_what_has_no_effect_is_refused(line, notice):
    with pytest.raises(ValueError, match=notice):
        jobs(line)


@pytest.mark.parametrize(
    ("line", "notice"),
    [
        ("algorithm=ldfm,random protocol=tuning", "untuned under protocol=tuning: random"),
        ("+sweep=ldfm_selection dataset=digits algorithm=random", "protocol=tuned_curve: random"),
    ],
)
def test_an_algorithm_without_a_grid_is_named(caplog, line, notice):
    jobs(line)
    assert len(caplog.messages) == 1
    assert notice in caplog.messages[0]


@pytest.mark.parametrize(
    "line",
    [
        "hydra.mode=MULTIRUN hydra.job.chdir=false hydra/launcher=parallel hydra.launcher.n_jobs=2",
        "algorithm=br,lsdm beta_grid=wide",
        "algorithm=ldfm protocol=tuning lambda_grid=wide",
        "algorithm=random protocol=tuning protocol.grid={n_features:[1,2]}",
    ],
)
def test_what_has_an_effect_gets_none(caplog, line):
    jobs(line)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("algorithm=random protocol=tuning", "needs a grid, and there is none for random"),
        ("+hydra.job.env_set.A=${seed}", "once for all jobs"),
        ("~split", "choose another option"),
        ("~algorithm.beta", "cannot remove algorithm.beta"),
        ("algorithm=lift ~algorithm.beta=0.3", "with the value 0.3"),
        ("algorithm.estimator.C=0.5", "algorithm.estimator._target_"),
        ("algorithm=calibrated algorithm.estimator.beta=1", "Did you mean 'algorithm.estimator.betas'"),
        ("dataset.labels={é:1}", "cannot read"),
    ],
)
def test_what_would_mislead_is_refused(line, message):
    with pytest.raises(ValueError, match=message):
        jobs(line)


def test_another_sweeper_is_refused(own):
    folder = own("hydra/sweeper/search", "_target_: plugin.Search\nparams: null")
    with pytest.raises(ValueError, match=r"plugin\.Search would not be used"):
        jobs(f"{folder} hydra/sweeper=search seed=interval(0,1)")


def test_env_set_reaches_the_environment_and_the_config(own, monkeypatch, caplog):
    monkeypatch.setenv("LAB_NAME", "old")
    folder = own("sweep/s", "experiment: ${oc.env:LAB_NAME}\nhydra: {job: {env_set: {LAB_NAME: new}}}")
    assert jobs(f"{folder} +sweep=s")[0]["experiment"] == os.environ["LAB_NAME"] == "new"
    assert not caplog.messages


def test_a_key_is_removed_where_it_is():
    assert [set(job["algorithm"]) for job in jobs("algorithm=lsdm,lift ~algorithm.beta")] == [
        {"_target_", "_title_", "_tuning_", "betas"},
        {"_target_", "_title_", "_tuning_"},
    ]
    found = jobs("+sweep=beta_sensitivity dataset=digits algorithm=lift ~algorithm.beta")
    assert not any("beta" in job["algorithm"] for job in found)
    [job] = jobs("algorithm._target_=mltoolkit.LDFM ~algorithm.betas algorithm.lam=2")
    assert (job["choices"]["protocol"], Components(job).estimator.lam) == ("selection", 2)


def test_hydras_resolver_works_in_files_and_in_paths(own, tmp_path):
    folder = own("dataset/d", "path: ${hydra:runtime.cwd}/${hydra:runtime.choices.algorithm}.csv")
    found = jobs(f"{folder} dataset=d algorithm=br,lift output_dir=${{hydra:runtime.cwd}}/o")
    assert [job["dataset.path"] for job in found] == [f"{tmp_path}/br.csv", f"{tmp_path}/lift.csv"]
    assert found[0]["output_dir"] == f"{tmp_path}/o"


def test_a_sweeps_body_acts_like_the_command_line(own):
    axes = "hydra: {sweeper: {params: {algorithm: 'lsdm,mlknn,calibrated,ldfm'}}}"
    body = "algorithm: {C: 0.1, estimator: {C: 3}}\nprotocol: {pca: 0.9}"
    folder = own("sweep/s", f"defaults: [{{override /split: kfold}}]\n{body}\n{axes}")
    typed = "algorithm.C=0.1 algorithm.estimator.C=3 protocol.pca=0.9 split=kfold"
    found, expected = (
        [(job["algorithm"], job["protocol"], job["split"]) for job in jobs(line)]
        for line in (f"{folder} +sweep=s", f"algorithm=lsdm,mlknn,calibrated,ldfm {typed}")
    )
    assert found == expected
    assert [each[0].get("C") for each in found] == [0.1, None, None, None]
    assert [each[0].get("estimator") for each in found[:3]] == [
        None,
        None,
        {"_target_": "mltoolkit.LSDM", "C": 3},
    ]
    assert jobs(f"{folder} +sweep=s algorithm=lsdm algorithm.C=2")[0]["algorithm"]["C"] == 2
    with pytest.raises(ValueError, match=r"Did you mean 'algorithm\.betas'"):
        jobs(f"{own('sweep/t', 'algorithm: {betaz: 1}')} +sweep=t")


def test_a_sweeps_body_keeps_mappings_whole_and_its_groups_are_checked(own):
    body = "algorithm: {estimator: {_target_: sklearn.svm.LinearSVC, class_weight: {0: 1, 1: 5}}}"
    folder = own("sweep/s", f"defaults: [{{override /lambda_grid: wide}}]\n{body}")
    lsdm, mlknn = jobs(f"{folder} +sweep=s algorithm=lsdm,mlknn")
    assert lsdm["algorithm"]["estimator"]["class_weight"] == {0: 1, 1: 5}
    assert "estimator" not in mlknn["algorithm"]
    with pytest.raises(ValueError, match="lambda_grid would have no effect"):
        jobs(f"{folder} +sweep=s")


def test_an_item_of_a_list_that_is_referred_to_can_be_set():
    assert jobs("algorithm.betas.0=0.3")[0]["algorithm"]["betas"] == [0.3, 0.05, 0.1, 0.2]


def test_a_nested_key_reaches_a_target_given_on_the_command_line():
    [job] = jobs("algorithm.estimator.C=0.5 algorithm.estimator._target_=sklearn.svm.LinearSVC")
    assert Components(job).estimator.estimator.C == 0.5


def test_keys_reach_a_factory_with_kwargs(own, caplog):
    folder = own("algorithm/made", f"_target_: {__name__}.make")
    for prefix in ("", "+"):
        assert Components(jobs(f"{folder} algorithm=made {prefix}algorithm.near=3")[0]).estimator.k == 3
    assert [job["algorithm"].get("C") for job in jobs(f"{folder} algorithm=br,made +algorithm.C=2")] == [2, 2]
    assert not caplog.messages
    assert [job["algorithm"].get("C") for job in jobs(f"{folder} algorithm=br,made algorithm.C=2")] == [
        2,
        None,
    ]
    assert "not passed to made" in caplog.text


def test_words_mean_the_same_beside_an_accent():
    @dataclass
    class Options:
        labels: Any = None

    words = "no,On,010,1:30,2020-01-02,1e3,-2,.5,true,null,'7'"
    plain, accented = (jobs(f"dataset.labels=[{first},{words}]")[0]["dataset.labels"] for first in "eé")
    assert repr(accented[1:]) == repr(plain[1:])
    assert accented[:4] == ["é", "no", "On", "010"]
    assert parse_options(Options, [f"labels=[é,{words}]"]).labels == accented


def test_folds_beside_a_test_file_are_refused(tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.csv").write_text(
            "x,y,z\n" + "".join(f"{i},{i % 2},{i // 3}\n" for i in range(6))
        )
    line = "dataset=file dataset.path=a.csv dataset.labels=-2 algorithm=br split.folds=3"
    plan(jobs(line), tmp_path)
    with pytest.raises(ValueError, match="has a test file, which is the split"):
        plan(jobs(f"{line} dataset.test_path=b.csv"), tmp_path)


def test_a_path_names_a_data_set(tmp_path):
    def sources(*line):
        return [
            (each["dataset.path"] or each["dataset.name"], each["dataset.scaling"]) for each in compose(line)
        ]

    (tmp_path / "é, (1).csv").touch()
    assert sources("dataset=é, (1).csv") == sources("dataset.path=é, (1).csv") == [("é, (1).csv", "auto")]
    assert sources("dataset=a.csv,birds,in/b.ARFF.gz") == [
        ("a.csv", "auto"),
        ("birds", "minmax"),
        ("in/b.ARFF.gz", "auto"),
    ]
    assert sources("dataset=${data_dir}/a.npz", "data_dir=d") == [("d/a.npz", "auto")]
    assert jobs("dataset=a.csv dataset.groups=false")[0]["dataset.groups"] is False
    for line in ("dataset=a.csv dataset.path=b.csv", "dataset=birds dataset.path=b.csv"):
        with pytest.raises(ValueError, match="dataset=PATH"):
            jobs(line)
