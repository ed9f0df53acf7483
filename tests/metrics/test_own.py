import sys

import numpy as np
import pytest

from mltoolkit import MLkNN, Tuned, VarianceSelector, compare, load_model, metrics, save
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation import Classification, FeatureCurve
from tests.problems import make

X, Y = make(90)
DATA = Dataset(X, Y, [f"x{j}" for j in range(X.shape[1])], ["a", "b", "c"], "made")
GRID = {"k": [1, 15]}


def right(Y, scores):
    return np.mean((scores > 0) == Y)


def wrong(Y, predicted):
    return abs(Y - predicted).mean()


LOSS = metrics.Metric(wrong, "Wrong", higher_is_better=False, takes_scores=False)


class Unfit(MLkNN):
    def fit(self, X, y):
        pytest.fail("the metric should have been refused first")


def values(estimator=None, **options):
    table = compare({"m": estimator or MLkNN(3)}, [DATA], split=2, **options)
    return table.pivot(index="split", columns="metric", values="value")


def test_objects_and_dotted_names_are_measured_under_their_names():
    found = values(metrics=["hamming_loss", right, LOSS, f"{__name__}.right", f"{__name__}.LOSS"])
    for name in ("wrong", f"{__name__}.LOSS"):
        np.testing.assert_allclose(found[name], found["hamming_loss"])
    for name in ("right", f"{__name__}.right"):
        np.testing.assert_allclose(found[name], 1 - found["hamming_loss"])


@pytest.mark.parametrize("metric", [right, LOSS, f"{__name__}.LOSS", metrics.hamming_loss])
def test_tuning_heeds_the_direction(metric):
    ours, own = (Tuned(MLkNN(), GRID, metric=each, random_state=0) for each in ("hamming_loss", metric))
    assert own.fit(X, Y).best_params_ == ours.fit(X, Y).best_params_ == {"k": 15}
    chosen = [values(protocol=Classification(grid=GRID, metrics=[each])) for each in ("hamming_loss", metric)]
    assert chosen[0]["tuned/k"].equals(chosen[1]["tuned/k"])
    assert metrics.scorer(metric)(own, X, Y) % 1 == pytest.approx(right(Y, own.decision_function(X)))


def test_a_curve_follows_an_own_metric():
    protocol = FeatureCurve(MLkNN(3), sizes=[1, 2], metrics=[LOSS, "hamming_loss"])
    found = values(VarianceSelector(2), protocol=protocol, metrics=protocol.metrics)
    np.testing.assert_allclose(found["curve_mean/wrong"], found["curve_mean/hamming_loss"])


def test_a_function_that_changes_its_arguments_harms_no_other():
    def erase(Y, scores):
        Y[:], scores[:] = 0, 0
        return 0

    assert values(metrics=[erase, "coverage"])["coverage"].equals(values()["coverage"])


def test_two_metrics_of_one_name_need_a_dict():
    pair = [lambda Y, scores: 1, lambda Y, scores: 2]
    with pytest.raises(ValueError, match="two metrics are named"):
        values(metrics=pair)
    assert values(metrics=dict(zip("ab", pair, strict=True)))[["a", "b"]].mean().tolist() == [1, 2]


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("no_such_module.cost", "cannot import the metric no_such_module.cost: ModuleNotFoundError"),
        (f"{__name__}.cost", "cannot import the metric .* no attribute 'cost'"),
        (f"{__name__}.GRID", "must be a metrics.Metric or a function"),
        (lambda estimator, X, Y: 0, r"must take the arguments \(Y, scores\)"),
        (lambda Y, scores: None, "must return one number, but returned None"),
        (lambda Y, scores: scores.mean(axis=0), "must return one number"),
    ],
)
def test_a_bad_metric_is_refused_before_any_fit(metric, message):
    with pytest.raises(ValueError, match=message):
        values(Unfit(), metrics=[metric])
    with pytest.raises(ValueError, match=message):
        Tuned(Unfit(), GRID, metric=metric).fit(X, Y)


def test_a_saved_model_keeps_the_name_and_imports_nothing(tmp_path, monkeypatch):
    (tmp_path / "costs_of_mine.py").write_text("def cost(Y, scores):\n    return (Y * scores).sum()\n")
    monkeypatch.syspath_prepend(tmp_path)
    name = "costs_of_mine.cost"
    for metric, kept in [(metrics.get(name).function, name), (name, name), (LOSS, "<wrong>")]:
        model = Tuned(MLkNN(), GRID, metric=metric).fit(X, Y)
        save(model, tmp_path / "model")
        sys.modules.pop("costs_of_mine", None)
        loaded = load_model(tmp_path / "model")
        np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
        assert loaded.metric == kept
        assert "costs_of_mine" not in sys.modules
