"""Multi-label metrics, in the one convention that docs/metrics.md defines."""

from mltoolkit.metrics._auc import macro_auc
from mltoolkit.metrics._ranking import average_precision, coverage, one_error, ranking_loss
from mltoolkit.metrics._registry import get, scorer
from mltoolkit.metrics._sets import hamming_loss, micro_f1

__all__ = [
    "average_precision",
    "coverage",
    "get",
    "hamming_loss",
    "macro_auc",
    "micro_f1",
    "one_error",
    "ranking_loss",
    "scorer",
]
