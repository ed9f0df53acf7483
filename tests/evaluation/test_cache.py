from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer

from mltoolkit import MLkNN, compare
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation import Classification
from mltoolkit.evaluation.cache import StepCache
from mltoolkit.evaluation.fold import Fold
from tests.problems import make

X, Y = make(60)
TEXTS = [f"row{i % 7} " + " ".join(np.array(["red", "green", "blue"])[y > 0]) for i, y in enumerate(Y)]
DATA = Dataset(X, Y, [f"x{j}" for j in range(X.shape[1])], ["a", "b", "c"], "made", text={"text": TEXTS})
SPLIT = np.arange(40), np.arange(40, 60)


class Overwriting(MLkNN):
    def fit(self, X, y):
        X *= 0
        return super().fit(X, y)


def counted(monkeypatch, kind, method):
    calls, real = [], getattr(kind, method)
    monkeypatch.setattr(kind, method, lambda *args: calls.append(1) or real(*args))
    return calls


def test_algorithms_share_terms_and_components_and_get_their_own_copies(monkeypatch):
    options = {"split": 2, "protocol": Classification(pca=0.9), "vectorizer": CountVectorizer()}
    alone = compare({"knn": MLkNN(3)}, DATA, **options)
    terms, components = (
        counted(monkeypatch, CountVectorizer, "fit_transform"),
        counted(monkeypatch, PCA, "fit"),
    )
    shared = compare({"a": Overwriting(3), "b": Overwriting(3), "knn": MLkNN(3)}, DATA, **options)
    assert len(terms) == len(components) == 2
    asked = "algorithm == 'knn' and not metric.str.endswith('seconds')"
    assert shared.query(asked)["value"].tolist() == alone.query(asked)["value"].tolist()


@pytest.mark.parametrize(
    "other",
    [
        {"dataset": replace(DATA, text={"text": TEXTS[::-1]})},
        {"dataset": replace(DATA, X=X[::-1])},
        {"split": SPLIT[::-1]},
        {"scaling": "minmax"},
        {"encoders": [CountVectorizer(analyzer="char")]},
        {"encoders": [CountVectorizer(preprocessor=lambda text: text[:4])]},
    ],
)
def test_other_inputs_get_their_own_result(other):
    given, cache = {"dataset": DATA, "split": SPLIT, "scaling": "none", "seed": 0}, StepCache()
    Fold.of(**given, cache=cache)
    cached, fresh = (Fold.of(**given | other, cache=each) for each in (cache, None))
    np.testing.assert_array_equal(cached.X_test.toarray(), fresh.X_test.toarray())


def test_memory_is_bounded():
    cache = StepCache(most_bytes=20_000)
    for key, size in enumerate([1000, 1000, 1000, 5000]):
        assert len(cache.get(key, lambda size=size: np.ones(size))) == size
    assert [cache.get(key, lambda: None) is not None for key in range(4)] == [False, True, True, False]
