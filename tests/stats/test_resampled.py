import numpy as np
import pytest
import scipy.stats

from mltoolkit import stats


def t_test(first, second, n_train=90, n_test=10):
    return stats.corrected_resampled_t_test(first, second, n_train=n_train, n_test=n_test)


def test_it_is_the_paired_t_with_a_wider_variance():
    first, second = np.random.default_rng(0).normal(size=(2, 20))
    expected = scipy.stats.ttest_rel(first, second).statistic / np.sqrt(1 + 20 / 9)
    found = t_test([*first, np.nan], [*second, 1])
    assert (found.statistic, found.n_splits) == (pytest.approx(expected), 20)
    assert found.p_value == pytest.approx(2 * scipy.stats.t.sf(abs(expected), 19))


def test_no_variance_and_no_splits():
    assert t_test([0.3, 0.5], [0.1 + 0.2, 0.5]).p_value == 1
    assert t_test([0.3, 0.5, 0.8], [0.2, 0.4, 0.7]).p_value == 0.25
    assert np.isnan([t_test([1], [0]).p_value, t_test([], []).p_value]).all()


@pytest.mark.parametrize("arguments", [([1, 2], [1]), ([1, np.inf], [1, 2]), ([1, 2], [2, 4], 0)])
def test_bad_input_is_refused(arguments):
    with pytest.raises(ValueError, match="must"):
        t_test(*arguments)


def rejections(signals, n=100, trials=400):
    """Two least-squares classifiers, each on its own three features, under 5 × 5-fold cross-validation."""
    rng, p_values = np.random.default_rng(0), []
    for _ in range(trials):
        y = rng.choice([-1.0, 1.0], n)
        tested = np.vstack([rng.permutation(n) % 5 == np.arange(5)[:, None] for _ in range(5)])
        accuracies = []
        for signal in signals:
            X = np.c_[rng.normal(size=(n, 3)) + signal * y[:, None], np.ones(n)]
            trained = X.T * ~tested[:, None]
            weights = np.linalg.solve(trained @ X, trained @ y[:, None])[..., 0]
            accuracies.append(((np.sign(weights @ X.T) == y) & tested).sum(axis=1) / 20)
        p_values.append([t_test(*accuracies, 80, 20).p_value, scipy.stats.ttest_rel(*accuracies).pvalue])
    return (np.array(p_values) < 0.05).mean(axis=0)


def test_under_the_null_it_keeps_its_level_and_the_plain_test_does_not():
    corrected, plain = rejections([0.4, 0.4])
    assert 0.02 < corrected < 0.09
    assert plain > 0.3


def test_it_finds_a_real_difference():
    assert rejections([0.8, 0.2], trials=50)[0] > 0.8


def test_against_a_control_holm_counts_only_its_comparisons():
    table = np.random.default_rng(0).random((12, 16))
    table[:, 3] += 1
    among, against = stats.wilcoxon_holm(table), stats.wilcoxon_holm(table, control=3)
    assert not among.different.any()
    assert among.least_p_value == among.p_values.min() == 120 / 2**11
    assert np.delete(against.p_values[3], 3) == pytest.approx([15 / 2**11] * 15)
    assert (against.least_p_value, against.different.sum()) == (15 / 2**11, 30)
    assert np.isnan(against.p_values[0, 1])
    with pytest.raises(ValueError, match="control must"):
        stats.wilcoxon_holm(table, control=16)
