"""A fitted scikit-learn forest as plain arrays, which a model file can hold and check."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.rows import dense
from mltoolkit.kernels.threads import blocks

FORESTS = ("RandomForestClassifier", "ExtraTreesClassifier")
_DENSE_VALUES = 2**20


def is_forest(estimator: Any) -> bool:
    """By name, since `sklearn.ensemble` is slow to import. A subclass may predict in another way."""
    return type(estimator).__name__ in FORESTS and type(estimator).__module__.startswith("sklearn.")


@dataclass
class Forest:
    """The nodes of all trees in turn. It scores as the forest's probability of the second class, minus ½."""

    roots: Array
    children: Array
    """The left and the right one, or twice 0 at a leaf."""
    features: Array
    values: Array
    """The threshold, or at a leaf the probability."""

    @classmethod
    def of(cls, forest: Any) -> Self:
        trees = [each.tree_ for each in forest.estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [
            np.where(
                tree.children_left[:, None] < 0, 0, np.c_[tree.children_left, tree.children_right] + root
            )
            for tree, root in zip(trees, roots, strict=True)
        ]
        values = [
            np.where(
                tree.children_left < 0, tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1), tree.threshold
            )
            for tree in trees
        ]
        features = np.concatenate([tree.feature for tree in trees]).clip(0)
        return cls(
            roots, np.vstack(children).astype(np.int32), features.astype(np.int32), np.concatenate(values)
        )

    def score(self, X: Matrix) -> Array:
        totals = np.zeros(X.shape[0])
        for block in blocks(len(totals), _DENSE_VALUES / X.shape[1]):
            rows = np.ascontiguousarray(dense(X[block]), np.float32)  # as scikit-learn's trees see them
            _add_leaves(rows, self.roots, self.children, self.features, self.values, totals[block])
        return totals / len(self.roots) - 0.5

    def _declare(self, has: Shapes) -> None:
        has.counts(children="nodes sides", features="nodes")
        has.floats(values="nodes")
        has.indices("nodes", roots="trees")
        has.that(len(self.roots) and has.sizes["sides"] == 2, "there must be trees, and two children each")
        later = (self.children > np.arange(len(self.values))[:, None]) & (self.children < len(self.values))
        has.that((later.all(axis=1) | ~self.children.any(axis=1)).all(), "a node's children must follow it")
        has.that(self.features.max() < has.sizes["d"], "a node names a feature that there is not")


@kernel
def _add_leaves(
    X: Array, roots: Array, children: Array, features: Array, values: Array, totals: Array
) -> None:
    for root in roots:
        for i in range(len(X)):
            node = root
            while children[node, 0]:
                node = children[node, np.int64(X[i, features[node]] > values[node])]
            totals[i] += values[node]
