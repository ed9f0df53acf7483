"""What the long table of results holds of a split, in `compare` and in the commands alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np

CURVE_MEAN = "curve_mean/"
"""Before a metric's name: its mean along the feature curve."""


def split_values(
    metrics: Mapping[str, float], values: Mapping[str, float], curves: Mapping[str, Mapping[str, Any]]
) -> dict[str, float]:
    """All that the table holds of one split: the metrics, the protocol's values and the curves' means."""
    along = {name: curves[f"curve/{name}"]["values"] for name in metrics if f"curve/{name}" in curves}
    return {**metrics, **values, **{CURVE_MEAN + name: float(np.mean(each)) for name, each in along.items()}}
