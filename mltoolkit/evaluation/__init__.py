"""Splits, the steps that change a fold, and protocols. They are handed estimators and metrics."""

from mltoolkit.evaluation.protocol import Classification
from mltoolkit.evaluation.selection import FeatureCurve, Selection, Sensitivity
from mltoolkit.evaluation.sensitivity import ClassifierSensitivity
from mltoolkit.evaluation.splits import Auto, Files, HoldOut, KFold

__all__ = [
    "Auto",
    "Classification",
    "ClassifierSensitivity",
    "FeatureCurve",
    "Files",
    "HoldOut",
    "KFold",
    "Selection",
    "Sensitivity",
]
