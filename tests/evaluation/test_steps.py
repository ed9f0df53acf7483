from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest

from mltoolkit import BinaryRelevance, MLkNN, VarianceSelector, compare
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation import Classification, Selection
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.steps import fewer_rows, label_noise
from tests.problems import make

X, Y = make(200)
DATA = Dataset(
    X=X, Y=Y, name="made", feature_names=[f"x{j}" for j in range(X.shape[1])], label_names=["a", "b", "c"]
)
FOLD = Fold.of(DATA, (np.arange(100), np.arange(100, 200)), "none", seed=0)


class Spy(BinaryRelevance):
    seen: ClassVar = []

    def _fit(self, X, Y):
        self.seen.append(Y.tobytes())
        super()._fit(X, Y)


def test_noise_is_nested_and_spares_the_test_rows():
    little, much = (label_noise(FOLD, share) for share in (0.1, 0.3))
    flipped = [fold.Y_train != Y[:100] for fold in (little, much)]
    assert [each.sum() for each in flipped] == [30, 90]
    assert flipped[1][flipped[0]].all()
    np.testing.assert_array_equal(np.r_[FOLD.Y_train, much.Y_test], make(200)[1])


def test_fewer_rows_are_nested_and_scaled_by_themselves():
    few, more = (fewer_rows(FOLD, share) for share in (0.2, 0.5))
    assert (len(few.Y_train), len(more.Y_train)) == (20, 50)
    assert set(few.X_train[:, 0]) < set(more.X_train[:, 0]) < set(X[:100, 0])
    np.testing.assert_array_equal(few.X_test, X[100:])
    scaled = fewer_rows(Fold.of(DATA, FOLD.origin.split, "standard", seed=0), 0.2)
    np.testing.assert_allclose(scaled.X_test, (X[100:] - few.X_train.mean(0)) / few.X_train.std(0))


def test_fewer_rows_are_whole_groups():
    grouped = replace(FOLD, groups=np.arange(100) // 5, origin=None)
    assert np.unique(fewer_rows(grouped, 0.25).groups, return_counts=True)[1].tolist() == [5] * 5


def test_every_estimator_gets_the_same_rows_and_faults():
    keys, Spy.seen = {"missing": 0.2, "noise": 0.1, "train_share": 0.5}, []
    compare({"a": Spy(), "b": Spy(C=2)}, [DATA], split=2, protocol=Classification(**keys))
    compare({"c": VarianceSelector()}, [DATA], split=2, protocol=Selection(Spy(), **keys))
    assert Spy.seen == Spy.seen[:2] * 3
    assert [len(each) for each in Spy.seen[:2]] == [50 * 3] * 2


@pytest.mark.parametrize("keys", [{"missing": 0.9}, {"noise": 0.45}, {"train_share": 0.05}])
def test_each_step_harms_a_classifier(keys):
    whole, harmed = (
        compare({"knn": MLkNN(3)}, [DATA], split=2, protocol=Classification(**each))
        .query("metric == 'macro_auc'")["value"]
        .mean()
        for each in ({}, keys)
    )
    assert harmed < whole - 0.1


@pytest.mark.parametrize("keys", [{"noise": 1}, {"noise": "0.1"}, {"train_share": 0}, {"train_share": 50}])
def test_a_share_is_checked(keys):
    with pytest.raises(ValueError, match=f"protocol.{next(iter(keys))} must be a share"):
        Classification(**keys)
