"""The only types that a model file may hold. Their names and attributes are part of the format."""

from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

from mltoolkit.classifiers.binary_relevance import BinaryRelevance
from mltoolkit.classifiers.calibrated import Calibrated
from mltoolkit.classifiers.chains import Chain, ClassifierChain, EnsembleOfChains
from mltoolkit.classifiers.kernel_ridge import KernelRidgeClassifier
from mltoolkit.classifiers.label_specific import LabelModel
from mltoolkit.classifiers.lift import LIFT
from mltoolkit.classifiers.lsdm import LSDM
from mltoolkit.classifiers.lsdm_plus import LSDMPlus, View
from mltoolkit.classifiers.mlknn import MLkNN
from mltoolkit.evaluation.preprocessing import Preprocessor
from mltoolkit.features.geometry import Geometry
from mltoolkit.features.mapping import LabelSpace, Mapping
from mltoolkit.kernels.rows import Frame
from mltoolkit.learners.models import Constant, Linear
from mltoolkit.learners.ridge import RidgeModel
from mltoolkit.models.named import NamedModel
from mltoolkit.selectors.controls import RandomSelector, VarianceSelector
from mltoolkit.selectors.glocal import GLOCAL
from mltoolkit.selectors.ldfm import LDFM
from mltoolkit.selectors.ldfm_plus import LDFMPlus
from mltoolkit.selectors.mcls import MCLS
from mltoolkit.selectors.mssl import MSSL
from mltoolkit.selectors.shuffled import ShuffledLabels

_CLASSIFIERS = [LSDM, LIFT, BinaryRelevance, ClassifierChain, EnsembleOfChains, MLkNN, Calibrated]
_CLASSIFIERS += [KernelRidgeClassifier, LSDMPlus]
_SELECTORS = [LDFM, LDFMPlus, GLOCAL, MCLS, MSSL, VarianceSelector, RandomSelector, ShuffledLabels]
_PARTS = [NamedModel, Preprocessor, Frame, LabelModel, LabelSpace, Mapping, Chain, Constant, Linear]
_PARTS += [Geometry, RidgeModel, View]
_SCIKIT_LEARN = [Pipeline, StandardScaler, MinMaxScaler, MaxAbsScaler]

TRUSTED: dict[str, type] = {
    kind.__name__: kind for kind in _CLASSIFIERS + _SELECTORS + _PARTS + _SCIKIT_LEARN
}
