"""The results on frequent and on rare labels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from experiments.reporting.grid import Grid
from experiments.reporting.parts import Best, Number, Table, number
from experiments.reporting.per_label import MEASURES


def frequent_and_rare(labels: pd.DataFrame, grid: Grid, prefix: str) -> Iterator[Table]:
    algorithms, style = grid.algorithms, f".{grid.digits(4)}f"
    for measure, name in MEASURES.items():
        rows = []
        for dataset, its in labels.groupby("dataset", sort=False):
            for rare, half in its.groupby("rare"):
                by_algorithm = half.groupby("algorithm")[measure]
                means = by_algorithm.mean().reindex(algorithms).round(12)
                best = means.max() if len(algorithms) > 1 else np.nan
                cells = [(Best if mean == best else Number)(number(mean, style)) for mean in means]
                rows.append(
                    [f"{dataset}, {by_algorithm.size().max()} {'rare' if rare else 'frequent'}", *cells]
                )
        caption = (
            f"{name} ↑ on frequent and rare labels. A label is rare if it has fewer positive test rows than "
            f"the median label of its data set. Each label counts once, with its mean {name} over the splits "
            "on which that is defined; a label with none is left out."
        )
        caption += " The best of a row is in bold." if len(algorithms) > 1 else ""
        yield Table(f"{prefix}labels_{measure}", caption, ["Labels", *algorithms], rows, corner="Algorithm")
