"""Multi-label learning: LSDM, LDFM and the methods that they are compared with."""

from mltoolkit import datasets, metrics, stats
from mltoolkit.choosing.auto import AutoClassifier
from mltoolkit.choosing.calibrated import Calibrated
from mltoolkit.choosing.tuned import Tuned
from mltoolkit.classifiers.base import MultiLabelClassifier
from mltoolkit.classifiers.binary_relevance import BinaryRelevance
from mltoolkit.classifiers.camel import CAMEL
from mltoolkit.classifiers.chains import ClassifierChain, EnsembleOfChains
from mltoolkit.classifiers.kernel_ridge import KernelRidgeClassifier
from mltoolkit.classifiers.leml import LEML
from mltoolkit.classifiers.lift import LIFT
from mltoolkit.classifiers.llsf import LLSF
from mltoolkit.classifiers.lsdm import LSDM
from mltoolkit.classifiers.lsdm_plus import LSDMPlus
from mltoolkit.classifiers.mlknn import MLkNN
from mltoolkit.classifiers.mlsf import MLSF
from mltoolkit.classifiers.pmlni import PMLNI
from mltoolkit.classifiers.rakel import RAkEL
from mltoolkit.diagnostics import Diagnostics
from mltoolkit.evaluation.comparison import compare
from mltoolkit.evaluation.preprocessing import Preprocessor
from mltoolkit.evaluation.stratification import IterativeStratification
from mltoolkit.models.storage import load_model, save
from mltoolkit.selectors.base import Selector
from mltoolkit.selectors.controls import RandomSelector, VarianceSelector
from mltoolkit.selectors.glocal import GLOCAL
from mltoolkit.selectors.grro import GRRO
from mltoolkit.selectors.ldfm import LDFM
from mltoolkit.selectors.ldfm_plus import LDFMPlus
from mltoolkit.selectors.mcls import MCLS
from mltoolkit.selectors.mdfs import MDFS
from mltoolkit.selectors.mssl import MSSL
from mltoolkit.selectors.pmu import PMU
from mltoolkit.selectors.ppt import PPT
from mltoolkit.selectors.rfs import RFS
from mltoolkit.selectors.scls import SCLS
from mltoolkit.selectors.shuffled import ShuffledLabels

__version__ = "0.1.0"

__all__ = [
    "CAMEL",
    "GLOCAL",
    "GRRO",
    "LDFM",
    "LEML",
    "LIFT",
    "LLSF",
    "LSDM",
    "MCLS",
    "MDFS",
    "MLSF",
    "MSSL",
    "PMLNI",
    "PMU",
    "PPT",
    "RFS",
    "SCLS",
    "AutoClassifier",
    "BinaryRelevance",
    "Calibrated",
    "ClassifierChain",
    "Diagnostics",
    "EnsembleOfChains",
    "IterativeStratification",
    "KernelRidgeClassifier",
    "LDFMPlus",
    "LSDMPlus",
    "MLkNN",
    "MultiLabelClassifier",
    "Preprocessor",
    "RAkEL",
    "RandomSelector",
    "Selector",
    "ShuffledLabels",
    "Tuned",
    "VarianceSelector",
    "compare",
    "datasets",
    "load_model",
    "metrics",
    "save",
    "stats",
]
