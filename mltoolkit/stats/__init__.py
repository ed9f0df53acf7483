"""Comparing algorithms over data sets (Demšar 2006), and on one (Nadeau and Bengio 2003).

The tests over data sets take a table of data sets × algorithms, and leave out the rows that hold NaN.
"""

from mltoolkit.stats._friedman import FriedmanTest, friedman
from mltoolkit.stats._pairwise import (
    PairedTests,
    RankTest,
    bonferroni_dunn,
    nemenyi,
    wilcoxon_holm,
    win_tie_loss,
)
from mltoolkit.stats._resampled import ResampledTest, corrected_resampled_t_test

__all__ = [
    "FriedmanTest",
    "PairedTests",
    "RankTest",
    "ResampledTest",
    "bonferroni_dunn",
    "corrected_resampled_t_test",
    "friedman",
    "nemenyi",
    "wilcoxon_holm",
    "win_tie_loss",
]
