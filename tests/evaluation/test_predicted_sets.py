"""Whatever measures label sets takes them from `predict`."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from experiments import load_results
from experiments.reporting.grid import Grid
from experiments.reporting.sections.per_label import per_label
from experiments.store.frames import read_sweeps
from experiments.store.manifests import read_manifest
from experiments.store.result_files import read_result
from mltoolkit import LDFM, Calibrated, MLkNN, Preprocessor, Tuned, compare, metrics
from mltoolkit.core.scores import scores_and_sets
from mltoolkit.datasets import load
from mltoolkit.evaluation import Classification, ClassifierSensitivity, FeatureCurve
from mltoolkit.evaluation.fold import Fold
from tests.lab import compute

X = np.random.default_rng(0).normal(size=(90, 4))
Y = (X[:, :3] > 0.5).astype(int)
FOLD = Fold(X[:60], Y[:60], X[60:], Y[60:], list("abcd"), 0)
LOSS = {"hamming_loss": metrics.get("hamming_loss")}


class Generous(MLkNN):
    """With k=3 it predicts every label, and otherwise none."""

    def predict(self, X):
        return np.full((len(X), self.n_labels_), int(self.k == 3))


def test_compare_takes_sets_from_predict_and_rankings_from_scores():
    table = compare({"own": Generous(3), "plain": MLkNN(3)}, "digits", split=2)
    means = table.pivot_table("value", "algorithm", "metric")
    assert means.loc["own", "hamming_loss"] == pytest.approx(1 - load("digits").Y.mean(), abs=1e-3)
    assert means.loc["own", "average_precision"] == means.loc["plain", "average_precision"]


def test_tuning_and_scorers():
    model = Tuned(Generous(), {"k": [3, 5]}, metric="hamming_loss", random_state=0).fit(X, Y)
    assert model.trials_["value"] == pytest.approx([1 - Y.mean(), Y.mean()])
    assert not model.predict(X).any()
    assert metrics.scorer("hamming_loss")(model, X, Y) == -Y.mean()
    outcome = Classification(grid={"k": [3, 5]}, metrics=list(LOSS)).run(Generous(), FOLD, LOSS)
    assert outcome.values["tuned/k"] == 5
    assert not outcome.predicted.any()


def test_judges_and_sensitivity():
    wrong = pytest.approx(1 - Y[60:].mean())
    outcome = FeatureCurve(Generous(3), max_features=2, metrics=list(LOSS)).run(LDFM(), FOLD, LOSS)
    assert outcome.predicted.all()
    assert outcome.values["all_features/hamming_loss"] == wrong
    assert outcome.curves["curve/hamming_loss"]["values"] == [wrong, wrong]
    outcome = ClassifierSensitivity(grid={"k": [3]}, metrics=list(LOSS)).run(Generous(), FOLD, LOSS)
    assert outcome.details["sensitivity"][0]["values"]["hamming_loss"] == wrong


@pytest.mark.parametrize(
    ("model", "kind", "method"),
    [
        (make_pipeline(Preprocessor(), Tuned(MLkNN(), {"k": [3]})), MLkNN, "_score"),
        (GridSearchCV(Calibrated(MLkNN(), threshold="f1"), {"folds": [2]}, cv=2), MLkNN, "_score"),
        (ExtraTreesClassifier(4), ExtraTreesClassifier, "predict_proba"),
        (KNeighborsClassifier(4), KNeighborsClassifier, "kneighbors"),
    ],
)
def test_known_classifiers_score_once(model, kind, method, monkeypatch):
    expected, calls, original = model.fit(X[:60], Y[:60]).predict(X), [], getattr(kind, method)
    monkeypatch.setattr(kind, method, lambda *args, **more: calls.append(1) or original(*args, **more))
    np.testing.assert_array_equal(scores_and_sets(model, X).predicted, expected)
    assert len(calls) == 1


def test_a_predict_that_gives_no_labels_is_refused(monkeypatch):
    monkeypatch.setattr(Generous, "predict", Generous.decision_function)
    with pytest.raises(ValueError, match=r"Generous\.predict must be binary"):
        scores_and_sets(Generous().fit(X, Y), X)


def test_results_keep_the_sets_where_they_differ(tmp_path):
    common = ["algorithm=mlknn", "algorithm.k=3", "split.folds=2", "metrics=[hamming_loss]"]
    compute(tmp_path, common, sweep="plain")
    compute(tmp_path, [*common, f"algorithm._target_={__name__}.Generous"], sweep="own")
    for sweep in ("plain", "own"):
        paths = [tmp_path / path for path in read_manifest(tmp_path, sweep)[0].results]
        with np.load(paths[0]) as archive:
            assert ("predicted" in archive) == (sweep == "own")
    shares = np.array([read_result(path).labels.mean(axis=0) for path in paths])
    f1 = 2 * shares / (1 + shares)
    values = load_results("own", tmp_path, metrics=["hamming_loss", "macro_f1"]).groupby("metric")["value"]
    assert values.get_group("hamming_loss").tolist() == pytest.approx(1 - shares.mean(axis=1))
    assert values.get_group("macro_f1").tolist() == pytest.approx(f1.mean(axis=1))
    grid = Grid.of(read_sweeps(tmp_path, ["own"]))
    assert per_label(grid)["f1"].tolist() == pytest.approx(f1.mean(axis=0))
