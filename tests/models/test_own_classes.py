"""Models that hold classes from outside the toolkit."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from mltoolkit import BinaryRelevance, Calibrated, MLkNN, Tuned, load_model, save
from mltoolkit.evaluation import splits
from mltoolkit.models import serving
from mltoolkit.models.named import NamedModel
from tests.problems import make


class LSDM(BaseEstimator):
    """It has the name of one of ours."""

    def fit(self, X, Y):
        self.weights_ = X.T @ (Y - 0.5)
        return self

    def decision_function(self, X):
        return X @ self.weights_


class Holder:
    def fit(self, X, Y):
        self.inner = MLkNN().fit(X, Y)
        return self

    def decision_function(self, X):
        return self.inner.decision_function(X)


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        (LSDM(), LSDM),
        (Holder(), Holder),
        (Calibrated(LSDM(), random_state=0), LSDM),
        (BinaryRelevance(LogisticRegression()), LogisticRegression),
        (Tuned(MLkNN(), {"k": [3, 5]}, split=KFold(2)), KFold),
    ],
)
def test_a_class_must_be_named_to_save_and_to_load(tmp_path, model, kind):
    X, Y = make()
    path, name = tmp_path / "m", f"{kind.__module__}.{kind.__name__}"
    with pytest.raises(ValueError, match=f"trusted={name}"):
        save(model.fit(X, Y), path)
    save(model, path, trusted=[kind])
    with pytest.raises(ValueError, match=f"'{name}'.*trusted="):
        load_model(path, trusted=[DecisionTreeClassifier])
    for given in (kind, name):
        loaded = load_model(path, trusted=[given])
        assert type(loaded) is type(model)
        np.testing.assert_array_equal(loaded.decision_function(X), model.decision_function(X))


def test_state_that_would_be_lost_is_refused(tmp_path):
    model = DecisionTreeClassifier().fit(*make())
    with pytest.raises(ValueError, match="even as trusted"):
        save(model, tmp_path / "m", trusted=[DecisionTreeClassifier, type(model.tree_)])


def test_any_model_is_pickled_by_consent_on_both_sides(tmp_path, monkeypatch):
    (X, Y), path = make(), tmp_path / "m"
    inner = Calibrated(BinaryRelevance(DecisionTreeClassifier()), random_state=0)
    model = make_pipeline(FunctionTransformer(lambda X: -X), inner).fit(X, Y)
    with pytest.raises(ValueError, match="pickle=True"):
        save(model, path)
    save(model, path, pickle=True)
    np.testing.assert_array_equal(load_model(path, pickle=True).predict_proba(X), model.predict_proba(X))
    with pytest.raises(ValueError, match="MLTOOLKIT_PICKLE"):
        serving._load_pyfunc(path)
    monkeypatch.setenv("MLTOOLKIT_PICKLE", "true")
    np.testing.assert_array_equal(
        serving._load_pyfunc(path).predict(X, {"output": "labels"}), model.predict(X)
    )


def test_a_pickle_is_not_run_without_consent(tmp_path):
    class Marking:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    model = MLkNN().fit(*make())
    model.note = Marking()
    save(model, tmp_path / "m", pickle=True)
    for consent in (False, "false"):
        with pytest.raises(ValueError, match="pickle"):
            load_model(tmp_path / "m", pickle=consent)
    assert not (tmp_path / "ran").exists()
    load_model(tmp_path / "m", pickle=True)
    assert (tmp_path / "ran").exists()


def test_our_arrays_are_checked_inside_a_trusted_class(tmp_path):
    model = Holder().fit(*make())
    model.inner.n_features_in_ += 1
    with pytest.raises(ValueError, match="must have the shape"):
        save(model, tmp_path / "m", trusted=[Holder])


def test_whoever_serves_names_the_class(tmp_path, monkeypatch):
    X, Y = make()
    save(NamedModel(LSDM().fit(X, Y), [], list(map(str, range(Y.shape[1])))), tmp_path / "m", trusted=[LSDM])
    with pytest.raises(ValueError, match="MLTOOLKIT_TRUSTED"):
        serving._load_pyfunc(tmp_path / "m")
    monkeypatch.setenv("MLTOOLKIT_TRUSTED", f"{__name__}.LSDM")
    assert serving._load_pyfunc(tmp_path / "m").predict(X).shape == Y.shape


@pytest.mark.parametrize("split", [None, 2, splits.HoldOut(repeats=1), splits.KFold(2)])
def test_tuned_needs_no_trust_for_our_splits(tmp_path, split):
    X, Y = make()
    model = Tuned(BinaryRelevance(), {"class_weight": [None, {1: 3}]}, split=split).fit(X, Y)
    save(model, tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    assert (loaded.split, loaded.trials_) == (split, model.trials_)
    np.testing.assert_array_equal(loaded.decision_function(X), model.decision_function(X))
