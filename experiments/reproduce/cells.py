"""Means and counts as the cells of a table."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from experiments.reporting.parts import Best, Number, Table, number


def cells(values: pd.Series, style: str = ".3f", best: str = "max") -> list[str]:
    return [(Best if value == values.agg(best) else Number)(number(value, style)) for value in values]


def rows(table: pd.DataFrame) -> list[list[str]]:
    return [[str(name), *cells(values)] for name, values in table.iterrows()]


def by_columns(name: str, caption: str, columns: Mapping[str, Iterable[str]]) -> Table:
    return Table(name, caption, list(columns), list(map(list, zip(*columns.values(), strict=True))))


def verdict(cases: Any) -> str:
    """By the share of a claim's cases that hold."""
    share = np.mean(np.asarray(cases))
    return "yes" if share == 1 else "mostly" if share >= 0.75 else "in part" if share > 0.25 else "not here"


def count(cases: Any) -> str:
    return f"{np.sum(np.asarray(cases))} of {np.size(cases)}"
