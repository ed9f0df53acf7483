"""Multi-label metrics, in the one convention that docs/metrics.md defines."""

from mltoolkit.metrics._curves import macro_auc, mean_average_precision, micro_auc
from mltoolkit.metrics._metric import Metric
from mltoolkit.metrics._ranking import average_precision, coverage, one_error, ranking_loss
from mltoolkit.metrics._registry import get, scorer
from mltoolkit.metrics._sets import (
    cf1,
    example_f1,
    hamming_loss,
    jaccard,
    macro_f1,
    macro_precision,
    macro_recall,
    micro_f1,
    micro_precision,
    micro_recall,
    subset_accuracy,
)
from mltoolkit.metrics._top import ndcg_at_k, precision_at_k, propensity_weights, psp_at_k, recall_at_k

__all__ = [
    "Metric",
    "average_precision",
    "cf1",
    "coverage",
    "example_f1",
    "get",
    "hamming_loss",
    "jaccard",
    "macro_auc",
    "macro_f1",
    "macro_precision",
    "macro_recall",
    "mean_average_precision",
    "micro_auc",
    "micro_f1",
    "micro_precision",
    "micro_recall",
    "ndcg_at_k",
    "one_error",
    "precision_at_k",
    "propensity_weights",
    "psp_at_k",
    "ranking_loss",
    "recall_at_k",
    "scorer",
    "subset_accuracy",
]
