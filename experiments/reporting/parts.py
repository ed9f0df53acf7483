"""What a report is made of. All text in these is plain; each writer escapes it."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


class Number(str):
    """Text that we formatted from numbers, and that a spreadsheet may read as such."""

    mark: str | None = None
    """A sign that follows it, except in CSV. An empty one keeps the room, so that digits line up."""


class Best(Number):
    """Shown in bold."""


class Heading(str):
    """In a stacked table's first column, it names a block of rows. CSV keeps that column."""


class Name(str):
    """An algorithm as a reader sees it. CSV files, which programs read, have `by_config` instead."""

    by_config: str

    @classmethod
    def of(cls, shown: str, by_config: str) -> Self:
        name = cls(shown)
        name.by_config = by_config
        return name


class Command(str):
    """A paragraph that is a command line."""


MISSING = "–"
_NAMES = "alpha beta gamma delta epsilon eta theta lam lambda mu nu rho sigma tau"
_GREEK = dict(zip(_NAMES.split(), "αβγδεηθλλμνρστ", strict=True))


def mark_of(cell: str) -> str | None:
    return cell.mark if isinstance(cell, Number) else None


def symbols(text: str, before: str = "$") -> str:
    """Parameters such as `lam` and `betas` as Greek letters, where the pattern `before` follows them."""
    text = re.sub(rf"(?<![^\W_])({'|'.join(_GREEK)})s?(?={before})", lambda its: _GREEK[its[1]], text)
    return re.sub(r"(?<=[α-ω]=)\[([-+.\de]+)\]", r"\1", text)  # a list of one is that number


def one_line(text: str) -> str:
    return " ".join(text.split())


def number(value: float, style: str = ".4f") -> Number:
    return Number(MISSING if np.isnan(value) else format(value, style))


def file_name(text: str) -> str:
    """A user's name as part of a file's, which LaTeX can include."""
    return re.sub(r"[^A-Za-z0-9-]+", "_", text)[:80]


def series_name(stem: str, name: str, place: int) -> str:
    """The first of a series of figures has the bare stem."""
    return f"{stem}_{file_name(name)}" if place else stem


@dataclass
class _Captioned:
    name: str
    caption: str
    notes: str = field(default="", kw_only=True)
    """The caption's end, on how the numbers came about. The page sets it in smaller type."""
    tab: str = field(default="", kw_only=True)
    """The metric under which the switch of its section shows it. Without one, it is always shown."""

    @property
    def full_caption(self) -> str:
        return f"{self.caption} {self.notes}".strip()


@dataclass
class Table(_Captioned):
    header: list[str]
    rows: list[list[str]]
    files: tuple[str, ...] = ("tex",)
    """The formats that are written unasked."""
    keys: int | None = None
    """How many columns each part of a split table repeats. By default, those before the first number."""
    corner: str | None = None
    """What the columns are, if the table may be turned so that they become its rows."""
    summary_rows: int = 0
    """How many of the last rows sum up the others."""
    footer: list[list[str]] = field(default_factory=list)
    """Further such rows, which explain the marks and like them stay out of the CSV."""

    def with_headings(self) -> Self:
        """As readers see it: a column of `Heading`s becomes a row above each block."""
        if not (self.rows and isinstance(self.rows[0][0], Heading)):
            return self
        rows = []
        for heading, block in groupby(self.rows, lambda row: row[0]):
            rows += [[heading, *[""] * (len(self.header) - 2)], *(row[1:] for row in block)]
        return replace(self, header=self.header[1:], rows=rows)


@dataclass
class Picture(_Captioned):
    figure: Figure
    data: pd.DataFrame | None = None
    """The values that are drawn, for its CSV file."""
    files: tuple[str, ...] = ("pdf",)


class Lead(NamedTuple):
    """What won by one metric, by how much and how surely."""

    metric: str
    best: str
    margin: str
    surety: str
    is_significant: bool


@dataclass
class Section:
    """Sections of one title become one on the page, with a switch for their `condition`."""

    title: str
    parts: list[Table | Picture | str] = field(default_factory=list)
    kind: Literal["answer", "figure", "notice", "folded", "origin"] = "folded"
    condition: str = ""
    headline: str = ""
    lede: str = ""
    leads: list[Lead] = field(default_factory=list)
    footnote: str = ""
