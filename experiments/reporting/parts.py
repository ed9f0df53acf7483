"""What a report is made of. All text in these is plain; each writer escapes it."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


class Number(str):
    """Text that we formatted from numbers, and that a spreadsheet may read as such."""


class Best(Number):
    """Shown in bold."""


MISSING = "–"


def number(value: float, style: str = ".4f") -> Number:
    return Number(MISSING if np.isnan(value) else format(value, style))


def file_name(text: str) -> str:
    """A user's name as part of a file's, which LaTeX can include."""
    return re.sub(r"[^A-Za-z0-9-]+", "_", text)[:80]


@dataclass
class Table:
    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    folded: bool = False
    """Whether the page shows it only on request."""


@dataclass
class Picture:
    name: str
    caption: str
    figure: Figure
    data: pd.DataFrame | None = None
    """The values that are drawn, which are written beside the figure as CSV."""


@dataclass
class Section:
    title: str
    parts: list[Table | Picture | str] = field(default_factory=list)
