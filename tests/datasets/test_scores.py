"""Tables that once gave a score too good or too bad, evaluated with no option."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

from mltoolkit import compare
from mltoolkit.datasets import load

N = 400
ROWS = np.arange(N)
TAGS = np.array(["oak", "oak;wet", "wet"])


def score(estimator, data, metric="macro_auc"):
    table = compare({"it": estimator}, [data], metrics=[metric], progress=False)
    return table[table.metric == metric].value.mean()


@pytest.mark.parametrize("name", ["index", "No.", "Nr"])
def test_noise_that_is_sorted_and_counted_scores_as_noise(name):
    noise = np.random.default_rng(0).normal(size=N)
    frame = pd.DataFrame({name: ROWS + 1, "size": noise, "tags": TAGS[3 * ROWS // N]})
    assert score(KNeighborsClassifier(), load(frame)) == pytest.approx(0.5, abs=0.1)


def test_noise_about_recurring_subjects_scores_as_noise():
    rng, subject = np.random.default_rng(0), ROWS // 4
    frame = pd.DataFrame(rng.normal(size=(N, 3))[subject] + rng.normal(0, 0.01, (N, 3)))
    frame = frame.assign(subject_id=subject, tags=rng.choice(TAGS, N)[subject])
    assert score(KNeighborsClassifier(1), load(frame)) == pytest.approx(0.5, abs=0.12)
    assert score(KNeighborsClassifier(1), load(frame, groups=False)) > 0.9


def test_a_number_does_not_drown_the_prose_beside_it():
    rng = np.random.default_rng(0)
    tags = rng.choice(TAGS, N)
    texts = [f"we saw {each.replace(';', ' and ')} on walk {row}" for row, each in enumerate(tags)]
    frame = pd.DataFrame({"about": texts, "views": rng.normal(0, 1e4, N), "tags": tags})
    assert score(RidgeClassifier(), load(frame)) > 0.98


def test_a_label_that_only_the_test_file_has_is_missed():
    train = pd.DataFrame({"size": [0.5, 0.7, 8.5, 8.7], "tags": ["a", "a", "b", "b"]})
    test = pd.DataFrame({"size": [0.6, 8.6], "tags": ["a;c", "b;c"]})
    assert score(KNeighborsClassifier(1), load(train, test_path=test), "micro_f1") == pytest.approx(2 / 3)
