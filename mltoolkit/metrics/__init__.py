"""Multi-label metrics, in the one convention that docs/metrics.md defines."""

from mltoolkit.metrics._auc import macro_auc
from mltoolkit.metrics._ranking import average_precision, coverage, one_error, ranking_loss
from mltoolkit.metrics._registry import Metric, get, scorer
from mltoolkit.metrics._sets import example_f1, hamming_loss, macro_f1, micro_f1, subset_accuracy
from mltoolkit.metrics._top import ndcg_at_k, precision_at_k

__all__ = [
    "Metric",
    "average_precision",
    "coverage",
    "example_f1",
    "get",
    "hamming_loss",
    "macro_auc",
    "macro_f1",
    "micro_f1",
    "ndcg_at_k",
    "one_error",
    "precision_at_k",
    "ranking_loss",
    "scorer",
    "subset_accuracy",
]
