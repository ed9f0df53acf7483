"""The long table of results, which `compare` and the commands both build here."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

CURVE_MEAN = "curve_mean/"
"""Before a metric's name: its mean along the feature curve."""


class Row(NamedTuple):
    dataset: str
    algorithm: str
    seed: int
    split: int
    metric: str
    value: float


def split_values(
    metrics: Mapping[str, float], values: Mapping[str, float], curves: Mapping[str, Mapping[str, Any]]
) -> dict[str, float]:
    """All that the table holds of one split: the metrics, the protocol's values and the curves' means."""
    along = {name: curves[f"curve/{name}"]["values"] for name in metrics if f"curve/{name}" in curves}
    return {**metrics, **values, **{CURVE_MEAN + name: float(np.mean(each)) for name, each in along.items()}}


def long_table(rows: Iterable[Row]) -> pd.DataFrame:
    table = pd.DataFrame(list(rows), columns=list(Row._fields))
    return table.astype({"seed": np.int64, "split": np.int64, "value": np.float64})
