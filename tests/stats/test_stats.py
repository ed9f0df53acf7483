import csv
import itertools
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

from mltoolkit import metrics, stats
from tests.problems import guo_2019

TABLE_5 = {
    row["metric"]: (float(row["friedman_f"]), float(row["critical_value"]))
    for row in csv.DictReader(Path(__file__).with_name("guo_2019_table_5.csv").read_text().splitlines())
}


def papers_table(metric):
    cells = guo_2019()
    datasets, algorithms = (dict.fromkeys(key[part] for key in cells) for part in (0, 1))
    return [[cells[dataset, algorithm, metric] for algorithm in algorithms] for dataset in datasets]


@pytest.mark.parametrize("metric", TABLE_5)
def test_table_5_follows_from_tables_3_and_4(metric):
    test = stats.friedman(papers_table(metric), higher_is_better=metrics.get(metric).higher_is_better)
    assert (round(test.statistic, 4), round(test.critical_value, 4)) == TABLE_5[metric]
    assert test.ranks.argmin() == 0


def test_critical_differences():
    table = papers_table("average_precision")
    test = stats.bonferroni_dunn(table)
    assert round(test.critical_difference, 3) == 1.524
    assert test.different.tolist() == [False, False, True, True, True, True]
    # Demšar's q for six algorithms is 2.850.
    assert stats.nemenyi(table).critical_difference == pytest.approx(2.850 * np.sqrt(42 / 120), abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_friedman_equals_scipys(seed):
    table = np.random.default_rng(seed).normal(size=(9, 4)) + np.arange(4) / 3
    chi2 = scipy.stats.friedmanchisquare(*table.T).statistic
    test = stats.friedman(table)
    assert test.statistic == pytest.approx(8 * chi2 / (27 - chi2))
    assert test.p_value == pytest.approx(scipy.stats.f.sf(test.statistic, 3, 24))
    np.testing.assert_allclose(stats.friedman(table, higher_is_better=False).ranks, 5 - test.ranks)


def test_holms_correction():
    base = np.arange(1.0, 9)
    test = stats.wilcoxon_holm(np.c_[0 * base, base, base * [-1, 1, 1, 1, 1, 1, 1, 1] + 20 * (base > 7)])
    assert test.p_values[0].tolist() == pytest.approx([1, 3 * 2 / 256, 2 * 4 / 256])
    assert test.different.tolist() == [[False, True, True], [True, False, False], [True, False, False]]


def test_ties_gaps_and_tiny_tables():
    table = [[1, 1], [2, np.nan], [3, 1], [0, 1], [5, 1]]
    assert stats.friedman(table).left_out.tolist() == [1]
    assert stats.friedman(table).ranks.tolist() == [5.5 / 4, 6.5 / 4]
    assert stats.win_tie_loss(table)[0, 1].tolist() == [2, 1, 1]
    assert stats.win_tie_loss(table, higher_is_better=False)[0, 1].tolist() == [1, 1, 2]
    assert (stats.friedman(np.ones((4, 3))).p_value, stats.wilcoxon_holm(np.ones((4, 3))).p_values.min()) == (
        1,
        1,
    )
    assert np.isnan(stats.friedman([[1, 2]]).statistic)
    assert not stats.nemenyi([[1, np.nan]]).different.any()
    assert stats.friedman([[1, 2], [1, 2]]).p_value == pytest.approx(0.5)
    with pytest.raises(ValueError, match="two algorithms"):
        stats.friedman([[1], [2]])


@pytest.mark.parametrize("shape", [(3, 3), (5, 3), (8, 2), (3, 4), (2, 5)])
@pytest.mark.parametrize("levels", [3, 1000], ids=["ties", "distinct"])
def test_a_small_table_gets_the_p_of_all_its_shuffles(shape, levels):
    table = np.random.default_rng(0).integers(levels, size=shape)
    ranks = scipy.stats.rankdata(table, axis=1)
    shuffles = np.array(list(itertools.product(*map(itertools.permutations, ranks))))
    spreads = np.square(shuffles.sum(axis=1)).sum(axis=1)
    test = stats.friedman(table)
    assert test.exact
    assert test.p_value == pytest.approx(np.mean(spreads >= spreads[0]))


@pytest.mark.parametrize(("n", "k", "rate"), [(3, 3, 1 / 36), (4, 3, 1 / 24), (7, 2, 1 / 64), (2, 4, 1 / 24)])
def test_friedman_keeps_its_level(n, k, rate):
    orders = list(itertools.permutations(range(k)))
    tests = [stats.friedman([orders[0], *rest]) for rest in itertools.product(orders, repeat=n - 1)]
    rejected = [test.p_value < 0.05 for test in tests]
    assert np.mean(rejected) == pytest.approx(rate)
    assert rejected == [test.statistic > test.critical_value for test in tests]
