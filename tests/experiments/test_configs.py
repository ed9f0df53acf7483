import re

import pytest

from experiments.config.compose import compose
from experiments.config.groups import CONF
from experiments.config.schema import GROUPS
from experiments.naming.names import Names
from experiments.planning.components import Components
from experiments.store.frames import settings_frame
from mltoolkit.datasets import CATALOGUE
from tests.lab import plan


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def jobs(line):
    return compose(line.split())


def entries(line, folder):
    return plan(jobs(line), folder)


def options(group):
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.slow
def test_every_option_composes_and_builds(group):
    names = [name for name in options(group) if name != "classification"]
    extra = {"protocol": "algorithm=ldfm,random", "lambda_grid": "algorithm=ldfm protocol=tuning"}.get(
        group, ""
    )
    built = [Components(job) for job in jobs(f"{group}={','.join(names)} {extra}")]
    assert {setting.setting["choices"][group] for setting in built} == set(names)


@pytest.mark.parametrize("sweep", options("sweep"))
@pytest.mark.slow
def test_every_sweep_composes_and_builds(sweep):
    text = (CONF / "sweep" / f"{sweep}.yaml").read_text()
    assert set(re.search(r" dataset: (\S+)", text)[1].split(",")) <= set(options("dataset"))
    assert {Components(job).setting.dataset_name for job in jobs(f"+sweep={sweep} dataset=digits")} == {
        "digits"
    }


def test_every_catalogue_set_has_a_config():
    assert set(options("dataset")) == {*CATALOGUE, "file", "tox21", "bibtex_xc"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dataset=sceen", "Did you mean 'scene'"),
        ("+sweep=quikstart", "Did you mean 'quickstart'"),
        ("+sweep=quickstart algorithm=lsdm,lfit", "Did you mean 'lift'"),
        ("algoritm=lift", "Did you mean 'algorithm'"),
        ("+sweep=quickstart algorithm.lamb=1", "Did you mean 'algorithm.lam'"),
        ("+algorithm.beta=1", "Did you mean 'algorithm.betas'"),
        ("++sed=1", "Did you mean 'seed'"),
        ("dataset.scalng=minmax", "Did you mean 'dataset.scaling'"),
        ("seed=many", "seed: .*Integer"),
        ("dataset=file", "dataset.path"),
        ("metrics=[coverge]", "did you mean 'coverage'"),
        ("metrics=coverage,one_error", "cannot be swept"),
        ("dataset.scaling=max", "must be one of none, minmax"),
        ("algorithm=lsdm protocol=feature_curve", "does not apply"),
        ("algorithm=ldfm protocol.pca=95", "protocol.pca"),
        ("algorithm=ldfm protocol.classifier.kk=3", "kk"),
        ("algorithm._target_=nowhere.Thing", "nowhere"),
        ("scene", "KEY=VALUE"),
    ],
)
def test_mistakes_fail_before_any_work(line, message):
    with pytest.raises(ValueError, match=message):
        [Components(job).source for job in jobs(line)]


@pytest.mark.parametrize("prefix", ["", "++"])
def test_a_command_line_axis_replaces_the_sweeps(prefix):
    found = jobs(f"{prefix}algorithm=lift,br +sweep=lsdm_regular dataset=digits seed=range(2)")
    assert [(job["choices"]["algorithm"], job["seed"]) for job in found] == [
        ("lift", 0),
        ("lift", 1),
        ("br", 0),
        ("br", 1),
    ]


def test_the_learner_reaches_the_methods_that_have_one(tmp_path):
    found = entries("algorithm=br,mlknn learner=liblinear,libsvm", tmp_path)
    assert [(each.algorithm, each.recipe["algorithm"].get("learner")) for each in found] == [
        ("br", "liblinear"),
        ("br", "libsvm"),
        ("mlknn", None),
    ]
    assert (
        jobs("+sweep=lsdm_libsvm dataset=digits learner=liblinear")[0]["algorithm"]["learner"] == "liblinear"
    )
    with pytest.raises(ValueError, match="learner"):
        jobs("algorithm=mlknn learner=libsvm")


def test_values_keep_their_meaning():
    found = compose(
        [
            "dataset=file",
            "dataset.path=~/a, b=é (1) ${x}.csv",
            "dataset.labels=[é,b c]",
            "algorithm.betas=[0.1],[0.2,1e-2]",
        ]
    )
    assert [job["algorithm"]["betas"] for job in found] == [[0.1], [0.2, 0.01]]
    assert (found[0]["dataset.path"], found[0]["dataset.labels"]) == (
        "~/a, b=é (1) ${x}.csv",
        ["é", "b c"],
    )
    assert (
        Components(jobs("beta_grid.betas=[0.3] seed=4 n_jobs=1")[0]).estimator.get_params().items()
        >= {"betas": [0.3], "random_state": 4, "n_jobs": 1}.items()
    )


def test_sweeping_lambda_does_not_repeat_algorithms_that_ignore_it(tmp_path):
    found = entries("algorithm=ldfm,mcls,br algorithm.lam=0.2,0.4", tmp_path)
    assert list(Names(settings_frame(found)).algorithm.values()) == [
        "ldfm (lam=0.2)",
        "ldfm (lam=0.4)",
        "mcls",
        "br",
    ]


def test_all_algorithms_get_the_same_splits_and_seeds_stay_apart(tmp_path):
    found = entries("seed=0,1 algorithm=lsdm,br,ldfm", tmp_path)
    splits = [tuple(path.rpartition("/")[2] for path in entry.results) for entry in found]
    assert len(set(splits[:3])) == len(set(splits[3:])) == 1 != len(set(splits))
    assert set(Names(settings_frame(found)).dataset.values()) == {"digits (seed=0)", "digits (seed=1)"}
    assert set(Names(settings_frame(found)).algorithm.values()) == {"lsdm", "br", "ldfm"}


def test_the_protocol_picks_the_split(tmp_path, data_dir):
    found = entries(f"dataset=emotions,corel5k algorithm=br,ldfm data_dir={data_dir}", tmp_path)
    assert [entry.recipe["split"]["class"] for entry in found] == ["KFold", "Files", "HoldOut", "Files"]
    assert (
        len(entries(f"dataset=emotions algorithm=ldfm split=kfold data_dir={data_dir}", tmp_path)[0].results)
        == 10
    )


@pytest.fixture(scope="module")
def by_default(tmp_path_factory):
    return set(entries("", tmp_path_factory.mktemp("default"))[0].results)


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ("algorithm.C=1.0", True),
        ("n_jobs=1", True),
        ("metrics=[coverage]", True),
        ("experiment=x", True),
        ("algorithm.C=2.0", False),
        ("dataset.scaling=minmax", False),
        ("beta_grid=wide", False),
        ("split.folds=9", False),
    ],
)
def test_results_are_keyed_by_what_affects_them(tmp_path, by_default, change, same):
    results = set(entries(change, tmp_path)[0].results)
    assert results == by_default if same else not results & by_default


def test_a_users_file_named_like_ours_is_refused(tmp_path):
    (tmp_path / "algorithm").mkdir()
    (tmp_path / "algorithm" / "lsdm.yaml").write_text("_target_: mltoolkit.LIFT")
    with pytest.raises(ValueError, match="rename it"):
        jobs(f"--config-dir {tmp_path}")


def test_an_edit_under_a_linked_config_folder_takes_effect(tmp_path):
    for name in ("shared", "own"):
        (tmp_path / name).mkdir()
    (tmp_path / "own" / "algorithm").symlink_to(tmp_path / "shared")
    for k in (3, 4):
        (tmp_path / "shared" / "near.yaml").write_text(f"_target_: mltoolkit.MLkNN\nk: {k}")
        found = jobs("--config-dir own algorithm=near dataset=digits,scene,yeast,enron,image")
        assert {job["algorithm"]["k"] for job in found} == {k}


def test_a_sweeps_parameter_may_be_left_without_its_algorithm():
    jobs = compose(["+sweep=beta_sensitivity", "algorithm=br", "dataset=digits"])
    assert {tuple(job["algorithm"]) for job in jobs} == {("_target_", "_title_", "_tuning_")}
    with pytest.raises(ValueError, match=r"algorithm\.betas"):
        compose(["+sweep=beta_sensitivity", "algorithm=br", "algorithm.betas=[0.1]"])
