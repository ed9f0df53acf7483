"""Multi-label learning: LSDM, LDFM and the methods that they are compared with."""

from mltoolkit import datasets, metrics, stats
from mltoolkit.classifiers.binary_relevance import BinaryRelevance
from mltoolkit.classifiers.calibrated import Calibrated
from mltoolkit.classifiers.chains import ClassifierChain, EnsembleOfChains
from mltoolkit.classifiers.lift import LIFT
from mltoolkit.classifiers.lsdm import LSDM
from mltoolkit.classifiers.mlknn import MLkNN
from mltoolkit.evaluation.preprocessing import Preprocessor
from mltoolkit.evaluation.stratification import IterativeStratification
from mltoolkit.models.storage import load_model, save
from mltoolkit.selectors.controls import RandomSelector, VarianceSelector
from mltoolkit.selectors.glocal import GLOCAL
from mltoolkit.selectors.ldfm import LDFM
from mltoolkit.selectors.mcls import MCLS
from mltoolkit.selectors.mssl import MSSL

__version__ = "0.1.0"

__all__ = [
    "GLOCAL",
    "LDFM",
    "LIFT",
    "LSDM",
    "MCLS",
    "MSSL",
    "BinaryRelevance",
    "Calibrated",
    "ClassifierChain",
    "EnsembleOfChains",
    "IterativeStratification",
    "MLkNN",
    "Preprocessor",
    "RandomSelector",
    "VarianceSelector",
    "datasets",
    "load_model",
    "metrics",
    "save",
    "stats",
]
