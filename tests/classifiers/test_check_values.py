"""Accuracy on the real data, against values from an independent NumPy implementation."""

import numpy as np
import pytest

from mltoolkit import LIFT, LSDM, metrics
from mltoolkit.datasets import load
from mltoolkit.evaluation.protocol import Fold
from mltoolkit.evaluation.splits import KFold

TEN_FOLD = {
    "emotions": (0.821, 0.828),
    "medical": (0.862, 0.887),
    "scene": (0.893, 0.893),
    "yeast": (0.769, 0.772),
    "enron": (0.706, 0.712),
}


@pytest.mark.parametrize("name", TEN_FOLD)
def test_lsdm_and_lift(name, data_dir):
    data = load(name, data_dir=data_dir)
    scaling = "minmax" if name == "emotions" else "none"
    folds = [Fold.of(data, split, scaling, 0) for split in KFold()(data.Y, None, 0)]
    for kind, expected in zip((LSDM, LIFT), TEN_FOLD[name], strict=True):
        scores = [kind(random_state=0).fit(f.X_train, f.Y_train).decision_function(f.X_test) for f in folds]
        values = [metrics.average_precision(f.Y_test, s) for f, s in zip(folds, scores, strict=True)]
        assert np.mean(values) == pytest.approx(expected, abs=0.015)
