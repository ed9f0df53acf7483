"""Tuning and robustness by config alone, for classifiers and selectors alike."""

import pytest

from experiments import load_results
from experiments.config.compose import compose
from experiments.naming.names import Names
from experiments.planning.components import Components
from experiments.store.frames import settings_frame
from experiments.store.manifests import read_manifest
from experiments.train import _pipeline
from mltoolkit import LSDM, BinaryRelevance, MLkNN, load_model
from tests.lab import compute


def settings(line):
    return [Components(config) for config in compose(line.split())]


@pytest.mark.slow
def test_every_shipped_grid_names_parameters_of_its_algorithm():
    untuned = {
        s.setting["choices"]["algorithm"]
        for s in settings("algorithm=glob(*) protocol=tuning")
        if not s.protocol.grid
    }
    assert {name for name in untuned if not name.startswith("lsdm_plus")} == {
        "auto",
        "kernel_ridge",
        "random",
        "variance",
    }


@pytest.mark.parametrize(
    ("protocol", "kinds"),
    [
        ("tuning", ["Classification", "Selection"]),
        ("missing_labels", ["Classification", "Selection"]),
        ("sensitivity", ["ClassifierSensitivity", "Sensitivity"]),
    ],
)
def test_a_protocol_takes_both_kinds(protocol, kinds):
    both = settings(f"algorithm=br,ldfm protocol={protocol} protocol.n_features=7 protocol.noise=0.1")
    assert [type(each.protocol).__name__ for each in both] == kinds
    assert [each.protocol.noise for each in both] == [0.1, 0.1]
    assert both[1].protocol.n_features == 7


def test_a_grid_is_changed_on_the_command_line():
    def grids(words):
        return [each.protocol.grid for each in settings(f"algorithm=lift,mlknn protocol=tuning {words}")]

    knn = grids("")[1]
    assert grids("protocol.grid.C=[1,2]") == [{"C": [1, 2]}, knn]
    assert grids("algorithm._tuning_.grid.C=[1] beta_grid.betas=[0.3]") == [{"beta": [0.3], "C": [1]}, knn]
    with pytest.raises(ValueError, match=r"protocol\.grid\.beta"):
        grids("protocol.grid.betta=[1]")
    with pytest.raises(ValueError, match="must be a list"):
        grids("protocol.grid.C=1")


def test_an_algorithms_name_stands_for_an_inner_estimator():
    br, lsdm = settings(
        "algorithm=ldfm protocol.classifier=br,lsdm protocol.classifier.C=3 beta_grid.betas=[0.3]"
    )
    assert [type(each.protocol.classifier) for each in (br, lsdm)] == [BinaryRelevance, LSDM]
    assert (br.protocol.classifier.C, lsdm.protocol.classifier.betas) == (3, [0.3])
    calibrated, plain = settings("algorithm=calibrated,lsdm algorithm.estimator=mlknn")
    assert (type(calibrated.estimator.estimator), plain.estimator.estimator) == (MLkNN, None)
    with pytest.raises(ValueError, match="mlknn"):
        settings("algorithm=ldfm protocol.classifier=mlkn")


@pytest.mark.parametrize(("inner", "protocol"), [("mlknn", "Classification"), ("mcls", "Selection")])
def test_tuned_as_a_target_is_of_its_estimators_kind(tmp_path, inner, protocol):
    (tmp_path / "algorithm").mkdir()
    node = "{_target_: mltoolkit.Tuned, estimator: {_target_: mltoolkit.MLkNN}, grid: {k: [3]}}"
    (tmp_path / "algorithm" / "own.yaml").write_text(node)
    (config,) = compose(["-cd", str(tmp_path), "algorithm=own", f"algorithm.estimator={inner}"])
    assert type(Components(config).protocol).__name__ == protocol


def test_the_chosen_values_and_the_shares_reach_the_table(tmp_path):
    line = "algorithm=mlknn protocol=tuning protocol.grid.k=[5,60] protocol.train_share=0.5,1 split.folds=2"
    compute(tmp_path, line.split())
    table = load_results("s", tmp_path).pivot_table("value", ["protocol.train_share", "split"], "metric")
    assert table["tuned/k"].tolist() == [5] * 4
    assert (table["tuning_seconds"] > 0).all()


@pytest.mark.parametrize("words", ["protocol.noise=0.1", "protocol=missing_labels", "protocol=sensitivity"])
def test_training_refuses_what_is_only_for_evaluation(words):
    with pytest.raises(ValueError, match=r"for evaluation|chooses nothing"):
        _pipeline(settings(f"algorithm=br {words}")[0])


@pytest.mark.slow
def test_a_tuned_model_is_trained_and_saved(lab):
    said = lab.run(
        "model=m", "algorithm=mlknn", "protocol=tuning", "protocol.grid.k=[300,5]", command="train"
    )
    assert "Tuning chose k=5" in said
    assert load_model(lab.folder / "m").pipeline[-1].best_estimator_.k == 5


def test_tuned_and_untuned_are_named_by_their_protocol(tmp_path):
    line = "algorithm=mlknn protocol=classification,tuning protocol.noise=0,0.1 split.folds=2"
    compute(tmp_path, line.split(), skip=lambda setting, split: True)
    assert set(Names(settings_frame(read_manifest(tmp_path, "s"))).algorithm.values()) == {
        f"mlknn (protocol={name}, noise={noise})"
        for name in ("classification", "tuning")
        for noise in (0, 0.1)
    }
