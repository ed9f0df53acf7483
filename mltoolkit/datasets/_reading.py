"""What the user says about how to read a file, where the readers would otherwise guess."""

import codecs
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from mltoolkit.datasets._errors import DataError, file_error, shown, suggestion

ColumnChoice: TypeAlias = Sequence[str | int] | str | int | None
"""Columns by name, or by position from 0. One alone stands for a list of one."""
_OF_COLUMNS = ("text", "images", "drop")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The options of `load` that overrule a guess. None leaves it to the reader.

    Columns are kept as tuples, and an empty one as None. `unknown` is a tuple of plain spellings.
    """

    text: ColumnChoice = None
    images: ColumnChoice = None
    drop: ColumnChoice = None
    groups: str | Literal[False] | None = None
    tag_separator: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    unknown: Any = None
    blank: str | None = None
    weak_labels: str | bool | None = None

    def __post_init__(self) -> None:
        for name in _OF_COLUMNS:
            object.__setattr__(self, name, _columns(name, getattr(self, name)))
        if self.unknown is not None:
            values = _as_list(self.unknown)
            if not all(isinstance(each, str | Real) and not isinstance(each, bool) for each in values):
                raise DataError(f"`unknown` must be numbers or words, such as -1; got {self.unknown!r}.")
            object.__setattr__(self, "unknown", tuple(map(plain_spelling, values)))
        for name in ("separator", "tag_separator"):
            if getattr(self, name) == r"\t":  # as a shell passes it on
                object.__setattr__(self, name, "\t")
        for name, (is_valid, wanted) in _RULES.items():
            if (value := getattr(self, name)) is not None and not is_valid(value):
                raise DataError(f"`{name}` must be {wanted}; got {value!r}.")

    def given(self) -> dict[str, Any]:
        """The options that are set, as JSON can hold them. `Reading(**given)` is equal to this one."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in values.items() if v is not None}

    def names(self, *options: str) -> list[str]:
        """The columns of options such as `text`, once `by_name` has resolved their positions."""
        return [str(name) for option in options for name in _as_list(getattr(self, option) or ())]

    def by_name(self, path: Path, names: Sequence[str]) -> Self:
        """These options for a file with the columns `names`: each column exists, and has one role."""
        if not self.names(*_OF_COLUMNS):
            return self
        roles = {self.groups: "groups"} if self.groups else {}
        for option in _OF_COLUMNS:
            for column in getattr(self, option) or ():
                name = _name(path, names, option, column)
                if roles.setdefault(name, option) != option:
                    problem = f"{shown(name)} is in both `{roles[name]}` and `{option}`"
                    raise file_error(path, f"{problem}. Change one of the two.")
        text, images, drop = ([name for name in roles if roles[name] == option] for option in _OF_COLUMNS)
        return replace(self, text=text, images=images, drop=drop)


def plain_spelling(value: object) -> str:
    """One text for -1, -1.0 and "-1.00", and one for a word in any letter case."""
    with suppress(ValueError):
        return repr(float(str(value)) + 0.0).removesuffix(".0")
    return str(value).strip().lower()


def _as_list(choice: object) -> list[Any]:
    return list(choice) if isinstance(choice, Iterable) and not isinstance(choice, str) else [choice]


def _name(path: Path, names: Sequence[str], option: str, column: str | int) -> str:
    if isinstance(column, str):
        if column not in names:
            advice = suggestion(column, names) or " Make the names agree."
            raise file_error(path, f"has no column {shown(column)}, named in `{option}`.{advice}")
        return column
    if not -len(names) <= column < len(names):
        problem = f"has {len(names)} columns, so there is no position {column} for `{option}`"
        raise file_error(path, f"{problem}. Count from 0, and quote a name that is a number.")
    return names[column]


def _columns(option: str, choice: object) -> tuple[str | int, ...] | None:
    if choice is None:
        return None
    items = _as_list(choice)
    if not all(isinstance(item, str | Integral) and not isinstance(item, bool) for item in items):
        raise DataError(f"`{option}` must be column names, or positions from 0; got {choice!r}.")
    return tuple(dict.fromkeys(str(item) if isinstance(item, str) else int(item) for item in items)) or None


def _is_encoding(value: object) -> bool:
    try:
        return isinstance(value, str) and isinstance("".encode(codecs.lookup(value).name), bytes)
    except (LookupError, ValueError):
        return False


_RULES = {
    "groups": (lambda v: v is False or (isinstance(v, str) and v != ""), "the name of one column, or false"),
    "tag_separator": (lambda v: isinstance(v, str) and v != "", "the text between two tags, such as ';'"),
    "separator": (
        lambda v: isinstance(v, str) and len(v) == 1 and v not in '"\r\n',
        "the one character between two cells, such as ','",
    ),
    "decimal": (lambda v: v in (".", ","), "'.' or ','"),
    "header": (
        lambda v: isinstance(v, bool) or (isinstance(v, int) and v >= 1),
        "true, false, or the number of the line that holds the column names, from 1",
    ),
    "sheet": (
        lambda v: isinstance(v, str) or (type(v) is int and v >= 0),
        "the name of a sheet, or its position from 0",
    ),
    "blank": (lambda v: v in ("unknown", "negative"), "'unknown' or 'negative'"),
    "weak_labels": (lambda v: isinstance(v, bool | str) and v != "", "a variable's name, a file, or false"),
    "encoding": (_is_encoding, "the name of a text encoding, such as 'utf-8' or 'cp1251'"),
}
