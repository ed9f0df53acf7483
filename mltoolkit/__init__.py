"""Multi-label learning: LSDM, LDFM and the methods that they are compared with."""

from mltoolkit import metrics
from mltoolkit.classifiers.binary_relevance import BinaryRelevance
from mltoolkit.classifiers.lift import LIFT
from mltoolkit.classifiers.lsdm import LSDM

__version__ = "0.1.0"

__all__ = ["LIFT", "LSDM", "BinaryRelevance", "metrics"]
