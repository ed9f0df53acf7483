"""What cannot fit in the machine is refused at once, and what fits runs."""

import pytest
from scipy import sparse

from mltoolkit import LIFT, LSDM, BinaryRelevance, ClassifierChain, EnsembleOfChains
from mltoolkit.core import memory
from tests.problems import make


@pytest.fixture(autouse=True)
def a_container_of_16_gb(monkeypatch, tmp_path):
    (tmp_path / "unlimited").write_text("max\n")
    (tmp_path / "limit").write_text(f"{2**34}\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / "unlimited", tmp_path / "limit"])


@pytest.mark.parametrize("kind", [LSDM, LIFT])
def test_too_many_centres_are_refused_and_a_cap_lets_them_fit(kind):
    X, Y = make(200_000, 2, 1)
    with pytest.raises(ValueError, match=r"200,000 rows.*GB.*max_centres"):
        kind().fit(X, Y)
    assert kind(max_centres=2).fit(X, Y).n_centres_.tolist() == [4]


def test_a_label_beyond_the_budget_but_within_the_machine_runs():
    assert LSDM(memory_mb=0.01, random_state=0).fit(X := make(300)[0], Y := make(300)[1]).score(X, Y) > 0.7


@pytest.mark.parametrize(
    ("model", "rows", "labels", "remedy"),
    [
        (BinaryRelevance(), 10, 4000, "drop rare features"),
        (ClassifierChain(), 10, 4000, "drop rare features"),
        (EnsembleOfChains(), 10, 100, "lower n_chains"),
        (BinaryRelevance(solver="newton"), 100_000, 1, "solver='auto'"),
    ],
)
def test_too_many_weights_are_refused(model, rows, labels, remedy):
    with pytest.raises(ValueError, match=remedy):
        model.fit(sparse.eye_array(rows, 10**6), make(rows, 1, labels)[1])
