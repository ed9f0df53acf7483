"""Each label's AUC and F1, from the stored scores and label sets."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from experiments.reporting.grid import Grid
from mltoolkit.core.types import Array

MEASURES = {"auc": "AUC", "f1": "F1"}


def per_label(grid: Grid) -> pd.DataFrame:
    """A row per label of each finished setting, with the means over the splits on which they are defined.

    A label's `frequency` is its share of the test rows of the data set's first setting, so that all
    algorithms agree on which labels are `rare`: those below the median. A label of no test row is left out.
    """
    frames, frequencies = [], dict[str, Array]()
    for cell in (each for each in grid if each.complete):
        values, positives, rows = [], 0, 0
        for split in grid.frames.scores(cell.Index):
            Y = split.labels > 0
            values.append(pd.DataFrame({"auc": _auc(Y, split.scores), "f1": _f1(Y, split.predicted)}))
            positives, rows = positives + Y.sum(axis=0), rows + len(Y)
        frequency = frequencies.setdefault(cell.row, np.divide(positives, rows))
        place = {"dataset": cell.row, "algorithm": str(cell.column), "label": cell.label_names}
        frame = pd.DataFrame(place | {"frequency": frequency}).join(pd.concat(values).groupby(level=0).mean())
        frame = frame[frame["frequency"] > 0]
        frames.append(frame.assign(rare=frame["frequency"] < frame["frequency"].median()))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def _auc(Y: Array, scores: Array) -> Array:
    """By the Mann-Whitney statistic. NaN for a label with one class."""
    positives = Y.sum(axis=0)
    above = (rankdata(scores, axis=0).astype(float) * Y).sum(axis=0) - positives * (positives + 1) / 2
    return _ratio(above, positives * (len(Y) - positives))


def _f1(Y: Array, predicted: Array) -> Array:
    return _ratio(2 * (Y & predicted).sum(axis=0), Y.sum(axis=0) + predicted.sum(axis=0))


def _ratio(above: Array, below: Array) -> Array:
    return above / np.where(below > 0, below, np.nan)
