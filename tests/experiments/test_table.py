"""The long table, from `load_results` and from `compare`."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import ShuffleSplit

from experiments import load_results
from experiments.naming.keys import Keys, with_singulars
from experiments.reporting.build import build_report
from experiments.store.frames import read_sweeps
from experiments.tracking import content
from mltoolkit import LDFM, LIFT, LSDM, Diagnostics, MLkNN, MultiLabelClassifier, compare
from mltoolkit.datasets import load
from tests.lab import compute

COLUMNS = ["dataset", "algorithm", "seed", "split", "metric", "value"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def untimed(table):
    return table[~table["metric"].str.endswith("seconds")].reset_index(drop=True)


def test_compare_equals_the_command_line(tmp_path):
    methods = {"lsdm": LSDM(), "ldfm": LDFM(20)}
    table = compare(methods, ["digits"], split=3, seed=4)
    assert not list(tmp_path.iterdir())
    assert (methods["lsdm"].random_state, hasattr(methods["lsdm"], "classes_")) == (None, False)
    compute(tmp_path, ["algorithm=lsdm,ldfm", "algorithm.n_features=20", "split.folds=3", "seed=4"])
    assert list(table) == COLUMNS
    assert {"fit_seconds", "reconstruction_test", "macro_auc"} < set(table["metric"])
    pd.testing.assert_frame_equal(untimed(table), untimed(load_results("s", tmp_path)), check_exact=True)


def test_a_catalogue_set_brings_its_scaling_and_its_own_split(tmp_path, data_dir):
    compute(tmp_path, ["dataset=emotions,flags", "algorithm=lift", f"data_dir={data_dir}"])
    stored = untimed(load_results("s", tmp_path))
    pd.testing.assert_frame_equal(untimed(compare({"lift": LIFT()}, [load("emotions"), "flags"])), stored)
    assert not untimed(compare({"lift": LIFT()}, ["emotions", "flags"], scaling="none")).equals(stored)
    assert set(compare({"ldfm": LDFM()}, "emotions")["split"]) == {0}


def test_a_scikit_learn_splitter_follows_the_seed():
    def values(seed):
        table = compare({"near": MLkNN()}, "digits", split=ShuffleSplit(2), seed=seed, metrics="coverage")
        return untimed(table)["value"].tolist()

    assert values(0) == values(0) != values(1)
    assert len(values(0)) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"estimators": [MLkNN()]}, "a dict of names"),
        ({"estimators": {"near": MLkNN}}, "near must be an estimator"),
        ({"datasets": ["digits", "digits"]}, "2 data sets are named"),
        ({"datasets": [np.zeros((3, 3))]}, "a catalogue name, a path or a Dataset"),
        ({"split": "kfold"}, "split must be"),
        ({"split": 1}, "at least 2"),
        ({"metrics": ["coverge"]}, "coverage"),
        ({"protocol": "tuning"}, "protocol must be"),
        ({"seed": -1}, "seed must"),
    ],
)
def test_compare_names_a_mistake(changes, message):
    with pytest.raises(ValueError, match=message):
        compare(**{"estimators": {"near": MLkNN()}, "datasets": ["digits"]} | changes)


@pytest.mark.slow
def test_compare_shows_progress_in_a_notebook_without_the_experiment_tools(tmp_path):
    import nbclient
    import nbformat

    code = f"""
import sys, time
sys.path[:0] = {sys.path!r}
from mltoolkit import MLkNN, compare

class Slow(MLkNN):
    def fit(self, X, y):
        time.sleep(1.1)
        return super().fit(X, y)

table = compare({{"slow": Slow()}}, ["digits"], split=3)
assert not {{"hydra", "mlflow"}} & set(sys.modules)
table
"""
    book = nbclient.execute(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), cwd=tmp_path)
    outputs = book.cells[0].outputs
    assert "slow on digits: 100%" in "".join(each.get("text", "") for each in outputs)
    assert "average_precision" in outputs[-1].data["text/html"]


def test_each_varying_key_is_a_column_of_its_own_type(tmp_path):
    axes = "algorithm=mlknn,lsdm,br algorithm.k=3,5 algorithm.betas=[0.01],[0.02] "
    axes += "dataset.scaling=none,minmax seed=0,1"
    compute(tmp_path, [*axes.split(), "split=holdout", "split.repeats=1", "metrics=[coverage]"])
    table = load_results("s", tmp_path, metrics=["macro_f1"]).query("metric == 'macro_f1'")
    assert set(table) == {*COLUMNS, "algorithm.k", "algorithm.betas", "dataset.scaling"}
    assert len(table) == len(table.drop(columns="value").drop_duplicates()) == 5 * 4
    assert pd.api.types.is_integer_dtype(table["algorithm.k"])
    assert table.groupby("algorithm")["algorithm.k"].sum().to_dict() == {"br": 0, "lsdm": 0, "mlknn": 32}
    assert set(table["algorithm.betas"].dropna()) == {(0.01,), (0.02,)}


def test_a_swept_class_and_a_swept_group_are_columns_too(tmp_path):
    inner = "algorithm.estimator._target_=mltoolkit.MLkNN,mltoolkit.BinaryRelevance"
    compute(tmp_path, ["algorithm=calibrated,lsdm", inner, "beta_grid=paper,wide", "split.folds=2"])
    table = load_results("s", tmp_path)
    assert set(table) == {*COLUMNS, "algorithm.estimator._target_", "algorithm.betas", "beta_grid"}
    assert set(table["algorithm.estimator._target_"].dropna()) == {
        "mltoolkit.MLkNN",
        "mltoolkit.BinaryRelevance",
    }


def test_an_unfinished_setting_is_pointed_out(tmp_path):
    compute(tmp_path, ["algorithm=mlknn", "split.folds=3"], skip=lambda setting, split: split == 1)
    with pytest.warns(UserWarning, match="missing for mlknn on digits"):
        assert set(load_results("s", tmp_path)["split"]) == {0, 2}


def test_recording_an_attribute_refits_only_those_that_have_it(tmp_path):
    sweep = [
        "algorithm=mlknn,lift,calibrated",
        "algorithm.estimator._target_=mltoolkit.MLkNN",
        "split.folds=2",
    ]
    assert compute(tmp_path, sweep) == 6
    more = [*sweep, "protocol.record=[n_centres_,thresholds_]"]
    assert (compute(tmp_path, more), compute(tmp_path, more)) == (2, 0)
    frames = read_sweeps(tmp_path, ["s"])
    details = [frames.details(setting).at[0, "details"] for setting in frames.settings.index]
    assert [len(each.get("thresholds", [])) for each in details] == [0, 0, 10]


class Declaring(MultiLabelClassifier):
    def _fit(self, X, Y):
        self.weights_ = X.T @ (Y - Y.mean(axis=0))

    def _score(self, X):
        return X @ self.weights_

    def diagnostics(self, train, test):
        return Diagnostics(
            values={"rank": np.int64(3)},
            curves={"loss": np.array([4.0, 2.0])},
            details={"words": ["a", "b"]},
            choices={"depth": np.arange(10) % 2 + 1},
            errors={"blur_test": 0.25},
            examples={"seen": test[0][:2]},
        )


def test_a_users_diagnostics_reach_the_table_the_report_and_mlflow(tmp_path):
    compute(tmp_path, ["algorithm=br", f"algorithm._target_={__name__}.Declaring", "split.folds=2"])
    means = load_results("s", tmp_path).groupby("metric")["value"].mean()
    assert (means["rank"], means["blur_test"]) == (3, 0.25)
    frames = read_sweeps(tmp_path, ["s"])
    assert {("loss", 2, 2), ("depth_share/2", 0.5, 0), ("rank", 3, 0)} < set(content.points(frames))
    assert content.files(next(frames.settings.itertuples()), frames)["words_1.txt"] == "a\nb\n"
    files = {path.stem for path in build_report(tmp_path, ["s"], ["coverage"]).parent.glob("*/*")}
    assert {"depths", "convergence", "blur", "digits"} < files


@pytest.mark.parametrize(("shape", "stored"), [("null", False), ("[4,16]", True)])
def test_rows_are_stored_only_of_data_that_says_it_is_images(tmp_path, shape, stored):
    digits = load("digits")
    np.savez("own.npz", X=digits.X, Y=digits.Y)
    source = ["dataset=file", "dataset.path=own.npz", f"dataset.image_shape={shape}"]
    compute(tmp_path, [*source, "algorithm=ldfm", "split.folds=2"])
    frames = read_sweeps(tmp_path, ["s"])
    assert ("examples" in frames.details(frames.settings.index[0]).at[0, "details"]) == stored
    with pytest.raises(ValueError, match="of the 64 features"):
        compute(tmp_path, [*source, "dataset.image_shape=[3,3]"])


@pytest.mark.parametrize(
    ("betas", "expected"),
    [
        ("[0.1],[0.2]", {"algorithm.beta": [0.1, 0.2, 0.1, 0.2]}),
        ("[0.1],[0.1,0.2]", {"algorithm.betas": [[0.1], [0.1, 0.2]], "algorithm.beta": [0.1, 0.1, 0.2]}),
    ],
)
def test_lists_of_one_number_share_the_axis_of_the_singular_key(tmp_path, betas, expected):
    arguments = ["algorithm=lsdm,lift", f"algorithm.betas={betas}", "algorithm.beta=0.1,0.2"]
    compute(tmp_path, arguments, skip=lambda *_: True)
    axes = Keys(read_sweeps(tmp_path, ["s"]).settings).axes()
    assert {key: list(values.values()) for key, values in axes.items()} == expected


def test_a_singular_replaces_nothing_and_is_a_number():
    values = {"as": [1], "a": 2, "bs": [True], "cs": ["x"], "d": [1], "es": [1, 2]}
    assert with_singulars(values | {"fs": [3]}) == values | {"fs": [3], "f": 3}
