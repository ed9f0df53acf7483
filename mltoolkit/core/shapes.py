"""Checking that the arrays of a model fit together. Kernels check no bounds, so they rely on it.

A class states what it holds in a method `_declare(self, has)`, which docs/architecture.md describes.
"""

import dataclasses
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

from mltoolkit.core.validation import label_classes

_FLOATS = (np.float32, np.float64)
_INTEGERS = (np.int32, np.int64)
_SCALARS: dict[Any, Any] = {float: Real, int: Real, bool: Real | np.bool_, str: str}


def check_shapes(value: Any, sizes: dict[str, int] | None = None) -> None:
    """Raise `ValueError` unless every estimator and dataclass within `value` is as its class declares."""
    if isinstance(value, BaseEstimator):
        Shapes(value, {}).check()  # it checks the width of its own input
    elif dataclasses.is_dataclass(value):
        Shapes(value, sizes or {}).check()
    elif isinstance(value, dict):
        check_shapes(list(value.values()), sizes)
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for item in value.flat if isinstance(value, np.ndarray) else value:
            if not isinstance(item, str | int | float):
                check_shapes(item, sizes)
    elif hasattr(value, "__dict__") and not isinstance(value, type):  # a user's class may hold ours
        check_shapes(vars(value))


def _is_declared(kind: type) -> bool:
    """Whether the toolkit knows what a class holds. Any other is one that a user has named as trusted."""
    is_ours = any(base.__module__.startswith("mltoolkit.") for base in kind.__mro__)
    return is_ours or kind in (StandardScaler, MinMaxScaler, MaxAbsScaler)


class Shapes:
    """What one object must hold. A shape is a string of names, such as "n d".

    A name stands for one size throughout the object and its parts. `d` is the number of features and `q` that
    of labels; any other name takes the size that it first meets.
    """

    def __init__(self, owner: Any, sizes: dict[str, int]) -> None:
        self._owner = owner
        self._parts: set[str] = set()
        self.sizes = dict(sizes)

    def floats(self, **shapes: str) -> None:
        self._arrays(shapes, _FLOATS)

    def matrices(self, **shapes: str) -> None:
        """Floats, dense or CSR."""
        self._arrays(shapes, _FLOATS, np.ndarray | sparse.csr_array)

    def marks(self, **shapes: str) -> None:
        """Boolean CSR, with no cell stored twice."""
        for name, array in self._arrays(shapes, (np.bool_,), sparse.csr_array).items():
            self.that(array.has_canonical_format, f"{name} must store each cell once, in order")
            self.that((array.data.view(np.uint8) == 1).all(), f"{name} must store only True")

    def flags(self, **shapes: str) -> None:
        for name, array in self._arrays(shapes, (np.bool_,)).items():
            self.that(array.view(np.uint8).max(initial=0) <= 1, f"{name} must hold only 0 and 1")

    def counts(self, **shapes: str) -> None:
        for name, array in self._arrays(shapes, _INTEGERS).items():
            self.that(array.min(initial=0) >= 0, f"{name} must not be negative")

    def indices(self, below: str, **shapes: str) -> None:
        """Distinct positions along the size named `below`."""
        end = self.sizes[below]
        for name, array in self._arrays(shapes, _INTEGERS).items():
            is_valid = ((array >= 0) & (array < end)).all() and len(np.unique(array)) == array.size
            self.that(is_valid, f"{name} must hold distinct indices from 0 to {end - 1}")

    def classes(self) -> None:
        """The `classes_` of a classifier."""
        self.counts(classes_="q" if self.sizes["q"] > 1 else "q outcomes")
        self.that(np.array_equal(self._owner.classes_, label_classes(self.sizes["q"])), "classes_ is wrong")

    def lists(self, **lengths: str) -> None:
        for name, length in lengths.items():
            items = vars(self._owner).get(name)
            self.that(isinstance(items, list), f"{name} must be a list")
            self._match(name, (len(items or ()),), length)

    def part(self, name: str, item: int | None = None, **sizes: int) -> dict[str, int]:
        """Check a part, or an item of a list of parts, with some sizes replaced. Gives the part's sizes.

        A part that is not named here is checked with the sizes of its owner.
        """
        self._parts.add(name)
        value = vars(self._owner).get(name)
        self.that(value is not None, f"{name} is missing")
        value = value if item is None else vars(self._owner)[name][item]
        is_estimator = isinstance(value, BaseEstimator)
        self.that(is_estimator or dataclasses.is_dataclass(value), f"{name} is no part of a model")
        inherited = {key: size for key, size in self.sizes.items() if key in ("d", "q") or not is_estimator}
        return Shapes(value, inherited | sizes).check()

    def that(self, holds: Any, rule: str) -> None:
        if not holds:
            raise ValueError(f"in {type(self._owner).__name__}, {rule}")

    def check(self) -> dict[str, int]:
        """Apply the declarations of the owner's class and of its bases, and then those of its parts."""
        state = vars(self._owner)
        is_known = _is_declared(type(self._owner))
        if is_known and dataclasses.is_dataclass(self._owner):
            self._scalars()
            self._declared()
        elif is_known and any(name.endswith("_") for name in state):  # scikit-learn's sign of being fitted
            self._estimator()
            self._declared()
        check_shapes([value for name, value in state.items() if name not in self._parts], self.sizes)
        return self.sizes

    def _declared(self) -> None:
        for kind in reversed(type(self._owner).__mro__):
            if "_declare" in vars(kind):
                vars(kind)["_declare"](self._owner, self)

    def _scalars(self) -> None:
        for field in dataclasses.fields(self._owner):
            value = getattr(self._owner, field.name, None)
            self.that(isinstance(value, _SCALARS.get(field.type, object)), f"{field.name} has the wrong type")

    def _estimator(self) -> None:
        state = vars(self._owner)
        if isinstance(getattr(type(self._owner), "n_features_in_", None), property):
            return  # a wrapper, which leaves the input to the estimator that it holds
        # Without n_features_in_, scikit-learn would let input of any width through.
        for name, size in [("n_features_in_", "d"), *[("n_labels_", "q")] * ("n_labels_" in state)]:
            count = state.get(name)
            self.that(isinstance(count, int | np.integer) and count > 0, f"{name} must be a positive count")
            self._match(name, (state[name],), size)
        if "feature_names_in_" in state:
            self._arrays({"feature_names_in_": "d"}, (object,))
        if type(self._owner).__module__.startswith("sklearn."):  # a scaler: a number for each feature
            for name, value in state.items():
                if name != "feature_names_in_" and name.endswith("_") and np.ndim(value):
                    others = _INTEGERS if name == "n_samples_seen_" else (np.float16,)
                    self._arrays({name: "d"}, _FLOATS + others)

    def _arrays(
        self, shapes: dict[str, str], dtypes: tuple[Any, ...], kind: Any = np.ndarray
    ) -> dict[str, Any]:
        arrays: dict[str, Any] = {name: vars(self._owner).get(name) for name in shapes}
        for name, array in arrays.items():
            self.that(isinstance(array, kind), f"{name} must be an array")
            if array.dtype not in dtypes:
                wanted = " or ".join(np.dtype(dtype).name for dtype in dtypes)
                self.that(False, f"{name} must hold {wanted}, not {array.dtype}")
            self._match(name, array.shape, shapes[name])
        return arrays

    def _match(self, name: str, shape: tuple[int, ...], declared: str) -> None:
        keys = declared.split()
        self.that(len(shape) == len(keys), f"{name} must have {len(keys)} dimension(s), not {len(shape)}")
        expected = tuple(self.sizes.setdefault(key, size) for key, size in zip(keys, shape, strict=True))
        self.that(shape == expected, f"{name} must have the shape {expected}, not {shape}")
