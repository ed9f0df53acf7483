"""Signs that a column counts the rows, or says whose they are."""

import re
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from mltoolkit.datasets._table import Column, Table

Kind: TypeAlias = Literal["counter", "unit", "other"]
"""What an identifier identifies: the row, a person or a recording, or something that its name leaves open."""

INDEX_NAMES = ("", "Unnamed: 0")
_ID = "(id|identifier|uuid|guid)"
_MARK = f"({_ID}|no|nr|num|number|code|key|hash|name|idx|index)"
_SURE = "subject|subj|participant|speaker"
_UNITS = f"{_SURE}|patient|person|user|customer|author|respondent|individual|session|recording"
# Alone, these may as well name a species, a platform or a role.
_MARKED = f"{_UNITS}|animal|mouse|rat|client|student|employee|member|donor|driver|player|writer|video|clip"
_NAMES: dict[Kind, re.Pattern[str]] = {
    "unit": re.compile(rf"{_UNITS}|pid|mrn|(.* )?({_MARKED}) ?{_MARK}|{_ID} ?({_MARKED})"),
    "counter": re.compile(
        r"((row|line|serial|s|sr|sl|lfd) ?)?(index|idx|no|nr|num|number)|.* (no|nr)|row|rowid|serial"
        r"|rownames?|unnamed \d+( \d+)?|(index )?level 0|#|n°|nº|№|序号|番号"
    ),
    "other": re.compile(rf"(.* |item|doc|movie)?{_ID}|groups?( ?{_MARK})?"),
}
_SERIAL = re.compile(r"(\D+)\d{2,}")
# In fewer rows, an ordinary feature may well have no value twice, or rise by one in each.
_FEWEST_NAMED, _FEWEST_NOMINAL, _FEWEST_COUNTED, _FEWEST_FROM_ANY_START = 3, 20, 30, 100
_FEWEST_SERIALS, _FEWEST_WORDS = 30, 100


def words_of(name: str) -> str:
    """`userId`, `USER_ID` and `User ID:` as `user id`."""
    return " ".join(re.findall(r"[^\W_]+°?|^[#№]$", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def named_kind(name: str) -> Kind | None:
    words = words_of(name)
    return next((kind for kind, pattern in _NAMES.items() if pattern.fullmatch(words)), None)


def identifier_kinds(table: Table) -> dict[str, Kind]:
    """The columns whose names and values both suit an identifier."""
    columns = [] if table.padded or table.unnamed else table.columns
    kinds = ((each, named_kind(each.name) or _unnamed_kind(table, each)) for each in columns)
    return {each.name: kind for each, kind in kinds if kind and _may_identify(table, each)}


def _unnamed_kind(table: Table, column: Column) -> Kind | None:
    """A key to the labels or a nominal column with a value for each row, or serial numbers such as P001."""
    keys = table.label_table.positions if table.label_table else ()
    is_suspect = column.name in keys or len(column.levels) >= table.n_rows >= _FEWEST_NOMINAL
    if is_suspect and is_unique(table, column.name):
        return "other"
    serials = [_SERIAL.fullmatch(level) for level in column.levels]
    prefixes = {serial and serial[1] for serial in serials}
    return "other" if len(serials) >= _FEWEST_SERIALS and len(prefixes) == 1 and all(prefixes) else None


def _may_identify(table: Table, column: Column) -> bool:
    """Not a measurement, a flag such as `patient`, or the count of the word "user"."""
    if column.kind == "text" or len(column.levels) > 2:
        return True
    vector, words = table.vector(column.name), words_of(column.name)
    values = vector[~np.isnan(vector)]
    if not values.size or (values != values.round()).any():
        return False
    if re.fullmatch(rf".+{_MARK}|{_ID}.+", words):
        return True
    if values.max() <= 1 and not re.fullmatch(_SURE, words):
        return False
    is_wide = len(table.columns) >= _FEWEST_WORDS
    parts = [table.values] if table.apart is None else [table.values, table.apart]
    is_bag = is_wide and 2 * sum((each != 0).sum() for each in parts) < table.n_rows * len(table.columns)
    return np.mean(values == 0) <= (0.2 if is_bag else 1 if values.max() <= 1 else 0.6)


def identities(table: Table, name: str) -> np.ndarray:
    """Each row's identifier as text, so that files which declare the column differently still agree."""
    texts = table.strings(name, "`groups`")
    if name in table.positions:
        texts = np.where(np.isnan(table.vector(name)), "", texts)
    return np.array([re.sub(r"^(-?\d+)\.0$", r"\1", text) if "." in text else text for text in texts], object)


def numbered(table: Table, name: str) -> np.ndarray:
    """A number from 0 for each value of an identifier, and -1 where there is none."""
    values = identities(table, name) if name in table.text else table.vector(name)
    return pd.factorize(np.where(values == "", np.nan, values) if name in table.text else values)[0]


def is_unique(table: Table, name: str) -> bool:
    numbers = numbered(table, name)
    return bool(numbers.max() + 1 == np.count_nonzero(numbers >= 0) >= _FEWEST_NAMED)


def nests(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether the rows that share a number of `inner` also share one of `outer`."""
    pairs = np.unique(np.c_[inner, outer][(inner >= 0) & (outer >= 0)], axis=0)
    return len(pairs) == len(np.unique(pairs[:, 0]))


def counts_rows(table: Table, name: str, is_named: bool) -> bool:
    """Under a counter's name, the count may also be shuffled, or start again as in joined tables."""
    vector = table.vector(name)
    if is_named:
        distinct = np.unique(vector[~np.isnan(vector)])
        is_range = len(distinct) >= _FEWEST_COUNTED and distinct[-1] <= len(distinct) >= len(vector) / 2
        runs = len(distinct) >= _FEWEST_NOMINAL and np.mean(np.diff(vector) == 1) > 0.5
        return bool(is_range or runs) or is_unique(table, name)
    steps = np.diff(vector) * np.sign(vector[-1] - vector[0])
    if not (steps >= 1).all() or np.mean(steps == 1) <= 0.5 or (vector != vector.round()).any():
        return False
    if vector.min() in (0, 1):
        return len(vector) >= _FEWEST_COUNTED
    return len(vector) >= _FEWEST_FROM_ANY_START and not re.search(r"\b(year|age)\b", words_of(name))
