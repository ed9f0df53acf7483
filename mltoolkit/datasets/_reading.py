"""What the user says about how to read a file, where the readers would otherwise guess."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

from mltoolkit.datasets._errors import DataError

ColumnChoice: TypeAlias = Sequence[str | int] | str | int | None
"""Columns by name, or by position from 0. One alone stands for a list of one."""
OF_COLUMNS = ("text", "images", "drop")


@dataclass(kw_only=True)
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
        for name, (is_valid, wanted) in _RULES.items():
            if name.endswith("separator") and getattr(self, name) == r"\t":  # as a shell passes it on
                setattr(self, name, "\t")
            if isinstance(value := getattr(self, name), Iterable) and not isinstance(value, str):
                setattr(self, name, value := list(value))
            if value is not None and not is_valid(value):
                raise DataError(f"`{name}` must be {wanted}; got {value!r}.")
        for name in OF_COLUMNS:
            columns = (str(c) if isinstance(c, str) else int(c) for c in as_list(getattr(self, name)))
            setattr(self, name, tuple(dict.fromkeys(columns)) or None)
        if self.unknown is not None:
            self.unknown = tuple(map(plain_spelling, as_list(self.unknown)))

    def given(self) -> dict[str, Any]:
        """The options that are set, as JSON can hold them. `Reading(**given)` is equal to this one."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}

    def names(self, *options: str) -> list[str]:
        """The columns of options such as `text`, once `Source.name_columns` has resolved their positions."""
        return [str(name) for option in options for name in as_list(getattr(self, option) or None)]


def plain_spelling(value: object) -> str:
    """One text for -1, -1.0 and "-1.00", and one for a word in any letter case."""
    with suppress(ValueError):
        return repr(float(str(value)) + 0.0).removesuffix(".0")
    return str(value).strip().lower()


def as_list(choice: object) -> list[Any]:
    if choice is None:
        return []
    return list(choice) if isinstance(choice, Iterable) and not isinstance(choice, str) else [choice]


def _are(kind: type, choice: object) -> bool:
    return all(isinstance(each, str | kind) and not isinstance(each, bool) for each in as_list(choice))


def _is_encoding(value: Any) -> bool:
    with suppress(LookupError, ValueError, TypeError):
        return bool("a".encode(value))
    return False


_RULES = {
    **dict.fromkeys(OF_COLUMNS, (lambda v: _are(Integral, v), "column names, or positions from 0")),
    "unknown": (lambda v: _are(Real, v), "numbers or words, such as -1"),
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
