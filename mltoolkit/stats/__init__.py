"""Comparing algorithms over data sets (Demšar 2006).

Every function takes a table of data sets × algorithms, and leaves out the rows that hold NaN.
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

__all__ = [
    "FriedmanTest",
    "PairedTests",
    "RankTest",
    "bonferroni_dunn",
    "friedman",
    "nemenyi",
    "wilcoxon_holm",
    "win_tie_loss",
]
