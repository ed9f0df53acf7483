import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

from mltoolkit import Calibrated, compare
from mltoolkit.evaluation.seeding import supply


class Guess:
    def __init__(self, random_state=None, parts=()):
        self.random_state, self.parts = random_state, parts
        self.rng = np.random.default_rng(random_state)

    def fit(self, X, Y):
        self.q = Y.shape[1]

    def decision_function(self, X):
        return self.rng.normal(size=(len(X), self.q)) + np.random.default_rng(self.random_state).normal()


def test_a_plain_class_follows_the_seed():
    def values(seed):
        methods = {"alone": Guess(), "inside": Calibrated(Guess())}
        table = compare(methods, "digits", split=2, seed=seed)
        return table.query("metric in ('coverage', 'hamming_loss')")["value"].tolist()

    assert values(1) == values(1) != values(2)


def test_nested_ones_are_seeded_and_given_seeds_stay():
    unset, given, splitter = [Guess(), Guess(), ExtraTreesClassifier()], Guess(3), KFold()
    outer = Guess(parts=[unset[0], {"step": make_pipeline(unset[1])}, (unset[2], given, splitter)])
    outer.itself = outer
    supply(outer, 7, None)
    assert [each.random_state for each in (outer, *unset, given, splitter)] == [7, 7, 7, 7, 3, None]
