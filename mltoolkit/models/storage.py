"""The model file: a zip of one JSON tree and its arrays. docs/architecture.md gives the format."""

import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mltoolkit.core.archives import unpacked_sizes
from mltoolkit.core.files import open_atomically
from mltoolkit.core.shapes import check_shapes
from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_flag
from mltoolkit.models._tree import TreeReader, encode
from mltoolkit.models._upgrading import MIGRATIONS
from mltoolkit.models.named import NamedModel
from mltoolkit.models.trusted import Trusted, UntrustedError, own_classes, trusted_types

FORMAT = 1 + len(MIGRATIONS)
_TREE = "model.json"
# `save` does not pack arrays, so these only leave room for a file that was zipped again.
_FREE_BYTES, _BYTES_PER_BYTE = 2**26, 20


def save(model: Any, path: str | os.PathLike[str], *, trusted: Trusted = (), pickle: bool = False) -> None:
    """Write a fitted model to a file that `load_model` reads without running code.

    The file is replaced atomically, so a failure leaves the old one as it was.

    Parameters
    ----------
    model : estimator, Pipeline or NamedModel
        A fitted model made of the toolkit's estimators and of scikit-learn's `Pipeline`, `StandardScaler`,
        `MinMaxScaler` and `MaxAbsScaler`. The binary `estimator` of a method that fits one for each label
        may be scikit-learn's `RandomForestClassifier` or `ExtraTreesClassifier`.
    path : str or path-like
        The file to write.
    trusted : list of class or str, optional
        Further classes that the model may hold, or their names as ``"module.Class"``. Their
        attributes are saved, and their code is not.
    pickle : bool, default=False
        Whether to pickle any other part, such as a LightGBM or torch model. A file with such a part runs
        code when it is loaded, so `load_model` asks for the same consent.

    Raises
    ------
    ValueError
        If the model has any other part that is not `trusted`, or that is more than its attributes,
        and `pickle` is False.
    sklearn.exceptions.NotFittedError
        If the model is not fitted.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from mltoolkit import MLkNN, datasets, save
    >>> data = datasets.load("digits")
    >>> with TemporaryDirectory() as folder:
    ...     save(MLkNN().fit(data.X, data.Y), Path(folder, "digits.model"))
    ...     [path.name for path in Path(folder).iterdir()]
    ['digits.model']
    """
    check_flag("pickle", pickle)
    arrays: list[Array] = []
    tree = encode(model, arrays, own_classes(trusted), pickle)
    estimator = model.pipeline if isinstance(model, NamedModel) else model
    if hasattr(estimator, "__sklearn_tags__") or not hasattr(estimator, "fit"):  # a plain class cannot tell
        check_is_fitted(estimator)
    if not pickle:
        check_shapes(model)  # never write what would not load
    with open_atomically(Path(path).expanduser()) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_TREE, json.dumps({"format": FORMAT, "model": tree}), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def check_savable(estimator: Any, trusted: Trusted = (), pickle: bool = False) -> None:
    """Refuse, before any fitting, what `save` would."""
    encode(estimator, [], own_classes(trusted), pickle)


def load_model(path: str | os.PathLike[str], *, trusted: Trusted = (), pickle: bool = False) -> Any:
    """Read a model that `save` or ``experiments.train`` wrote, in this release or an earlier one.

    Without `pickle`, nothing that the file names is imported or run. A parameter that an estimator has
    gained since the file was written takes its default.

    Parameters
    ----------
    path : str or path-like
        The model file.
    trusted : list of class or str, optional
        Further classes that the model may hold, or their names as ``"module.Class"``. The file
        sets their attributes, so name them only for a file that you trust too.
    pickle : bool, default=False
        Whether to load the parts that `save` pickled. The file can then run any code.

    Returns
    -------
    model : estimator, Pipeline or NamedModel
        What was saved, ready to score. ``experiments.train`` saves a `NamedModel`.

    Raises
    ------
    ValueError
        If the file cannot be read, is damaged, has arrays that do not fit together, would unpack beyond
        its limit, holds a class that is not `trusted` or a pickle without consent, or has the format of a
        newer release.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from mltoolkit import MLkNN, datasets, load_model, save
    >>> data = datasets.load("digits")
    >>> with TemporaryDirectory() as folder:
    ...     save(MLkNN(k=5).fit(data.X, data.Y), f"{folder}/digits.model")
    ...     model = load_model(f"{folder}/digits.model")
    >>> model
    MLkNN(k=5)
    >>> model.predict(data.X[:3]).shape
    (3, 10)
    """
    check_flag("pickle", pickle)
    trusted_types()  # a clash of names is no fault of the file
    file, own = Path(path).expanduser(), own_classes(trusted)
    try:
        with zipfile.ZipFile(file) as archive:
            _check_size(archive, file.stat().st_size)
            content = json.loads(archive.read(_TREE))
            if content["format"] < 1:
                raise ValueError(f"there is no format {content['format']}")
            if content["format"] <= FORMAT:
                model = TreeReader(archive, content["format"], own, pickle).decode(content["model"])
                if not pickle:  # a file that may run code has nothing to gain from a wrong shape
                    check_shapes(model)
                return model
    except (UntrustedError, ImportError) as error:
        raise ValueError(f"cannot load {path}: {error}") from None
    except OSError as error:
        raise ValueError(f"cannot read the model {path}: {error.strerror or error}") from error
    except Exception as error:  # zipfile, json and NumPy each raise their own kinds
        raise ValueError(f"{path} is damaged, or not a model of this toolkit ({error})") from error
    raise ValueError(f"{path} has format {content['format']}, from a newer release; upgrade the toolkit")


def _check_size(archive: zipfile.ZipFile, file_size: int) -> None:
    size = sum(size for name, size in unpacked_sizes(archive).items() if name != _TREE)
    if size > (limit := _FREE_BYTES + _BYTES_PER_BYTE * file_size):
        raise ValueError(f"its arrays unpack to {size:,} bytes, beyond the limit of {limit:,} for its size")
