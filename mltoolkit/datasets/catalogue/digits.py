"""The embedded set: overlays of the 8×8 digits that scikit-learn bundles."""

import numpy as np

from mltoolkit.datasets._dataset import Dataset

_SIDE, _WHITE = 8, 16


def make_digits() -> Dataset:
    """Each row overlays one to three images and is labelled with their digits. No image is used twice."""
    from sklearn.datasets import load_digits

    images, digits = load_digits(return_X_y=True)
    # Unlike Generator, RandomState promises the same stream in every NumPy release.
    random = np.random.RandomState(0)
    order = random.permutation(len(images))
    starts = np.cumsum([0, *random.randint(1, 4, size=len(images), dtype=np.int32)])
    starts = starts[starts < len(images)]
    X = np.maximum.reduceat(images[order], starts) / _WHITE
    Y = np.maximum.reduceat(np.eye(10, dtype=np.int64)[digits[order]], starts)
    pixels = [f"pixel_{row}_{column}" for row in range(_SIDE) for column in range(_SIDE)]
    labels = [f"digit_{digit}" for digit in range(10)]
    return Dataset(np.ascontiguousarray(X), Y, pixels, labels, "digits", image_shape=(_SIDE, _SIDE))
