"""What each column of a training file is. The first of `RULES` that claims a column decides, and says why."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from mltoolkit.datasets._dataset import Decision, Role
from mltoolkit.datasets._errors import file_error, listed, shown
from mltoolkit.datasets._matrices import dense
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._table import Column, FileTable
from mltoolkit.datasets.columns import identifiers, images
from mltoolkit.datasets.columns.cells import MOST_LEVELS
from mltoolkit.datasets.columns.labels import check_not_labels
from mltoolkit.datasets.columns.nominals import as_nominal, truth_values
from mltoolkit.datasets.columns.separate import copies_of_labels
from mltoolkit.datasets.columns.text import has_words, is_prose

_FEWEST_GROUPS = 10
_NOTICES: dict[Role, str] = {
    "left out": "left out {}",
    "group": "took {} as the groups, which dataset.groups=false undoes",
    "text": "{} is read as text",
    "images": "{} is read as pictures",
    "nominal": "took {} as nominal, with a 0/1 feature for each value",
}

_Reasons = dict[str, str]


@dataclass
class Roles:
    """A table, what the user said about it, and what the rules have decided so far."""

    table: FileTable
    reading: Reading
    labels: list[str]
    label_table: FileTable | None
    undecided: dict[str, Column]
    decisions: dict[str, Decision] = field(default_factory=dict)

    def having(self, *roles: Role) -> list[str]:
        return [name for name, decision in self.decisions.items() if decision.role in roles]

    @cached_property
    def kinds(self) -> dict[str, identifiers.Kind]:
        return identifiers.identifier_kinds(
            self.table, self.label_table.positions if self.label_table else ()
        )

    def identifying(self, *kinds: identifiers.Kind) -> dict[str, np.ndarray]:
        """The undecided identifiers of these kinds, each with the number of each row's value."""
        names = [name for name, kind in self.kinds.items() if kind in kinds and name in self.undecided]
        return {name: identifiers.numbered(self.table, name) for name in names}

    @cached_property
    def features(self) -> list[Column]:
        roles = ((column, self.decisions[column.name].role) for column in self.table.columns)
        return [
            as_nominal(self.table, column)[0] if role == "nominal" else column
            for column, role in roles
            if role in ("feature", "nominal")
        ]

    def notices(self) -> list[str]:
        """One for each guess, with the columns that it was made for."""
        guesses = defaultdict(list)
        for name, decision in self.decisions.items():
            if decision.is_guess:
                guesses[decision].append(name)
        return [f"{_NOTICES[d.role].format(listed(names))}: {d.reason}." for d, names in guesses.items()]


def decide(table: FileTable, labels: list[str], label_table: FileTable | None) -> Roles:
    """The roles in a training table whose `labels` are its own, or else those of a `label_table`."""
    roles = Roles(table, table.reading or Reading(), labels, label_table, {c.name: c for c in table.columns})
    check_not_labels(table.path, roles.reading, [] if label_table else labels)
    if (groups := roles.reading.groups) and groups not in table.text:
        if table.unnamed:
            raise file_error(
                table.path, "has no column names for `groups`. Pass `groups` to a Dataset instead."
            )
        table.locate([groups], "`groups`")
    decision = cache(Decision)  # a file may have a million columns
    for rule in RULES:
        for name, reason in rule.claims(roles).items():
            if roles.undecided.pop(name, None) or name not in roles.decisions:
                roles.decisions[name] = decision(rule.role, reason, rule.is_guess)
    if not roles.features and not roles.having("text", "images"):
        unread = [name for name in roles.having("left out") if name in table.text]
        remedy = "Check `labels`, or name columns of raw text as `text`."
        remedy += f" It has {listed(unread)}." if unread else ""
        raise file_error(table.path, f"has no numeric or nominal feature beside its labels. {remedy}")
    return roles


def _labels(roles: Roles) -> _Reasons:
    tags = roles.table.tags
    reason = f"a tag in {shown(tags)}" if tags else "chosen by `labels`, or by the file itself"
    return {} if roles.label_table else dict.fromkeys(roles.labels, reason)


def _named_in(option: str) -> Callable[[Roles], _Reasons]:
    return lambda roles: dict.fromkeys(roles.reading.names(option), f"named in `{option}`")


def _copies_of_labels(roles: Roles) -> _Reasons:
    copies = copies_of_labels(roles.table, roles.label_table, roles.labels) if roles.label_table else []
    return dict.fromkeys(copies, "the file of labels has it too")


def _empty(roles: Roles) -> _Reasons:
    """A bare matrix keeps its shape."""
    table = roles.table
    gaps = np.flatnonzero(np.isnan(dense(table.values[:1])[0]) & (not table.labels_fixed))
    names = [table.columns[j].name for j in gaps if np.isnan(table.vector(table.columns[j].name)).all()]
    return dict.fromkeys(names, "it has no value at all")


def _row_counters(roles: Roles) -> _Reasons:
    table = roles.table
    first, last = dense(table.values[[0, table.n_rows - 1]])
    rising = [table.columns[j].name for j in np.flatnonzero(abs(last - first) >= max(table.n_rows - 1, 2))]
    suspects = dict.fromkeys(rising, False) | dict.fromkeys(roles.identifying("counter"), True)
    reasons = {
        name: "it counts the rows"
        for name, is_named in suspects.items()
        if name in roles.undecided
        and (is_named or roles.undecided[name].kind == "numeric")
        and identifiers.counts_rows(table, name, is_named)
    }
    index = table.columns[0].name
    return reasons | (
        {index: "a first column with no name is a row index"} if index in identifiers.INDEX_NAMES else {}
    )


def _picture_names(roles: Roles) -> list[str]:
    worded = [name for name, each in roles.undecided.items() if each.kind == "text" or each.levels]
    return [name for name in worded if images.names_pictures(roles.table.strings(name, ""))]


def _pictures(roles: Roles) -> _Reasons:
    """Beside other features, names of which no file exists only say where those came from."""
    names = [] if roles.reading.images else _picture_names(roles)
    is_alone = roles.undecided.keys() <= {*names, *roles.kinds} and not roles.having("text")
    found = [name for name in names if images.has_files(roles.table, name)]
    return dict.fromkeys(found or names * is_alone, "it holds the paths of picture files")


def _other_pictures(roles: Roles) -> _Reasons:
    reason = "not named in `images`" if roles.reading.images else "whose files are not found from the sheet"
    names = [name for name in _picture_names(roles) if roles.undecided[name].kind == "text"]
    return dict.fromkeys(names, f"names of pictures, {reason}")


def _prose(roles: Roles) -> _Reasons:
    """Texts that recur, as copies do, pass for nominal values. `text` overrules the whole guess."""
    table = roles.table
    names = [
        name
        for name, column in roles.undecided.items()
        if (column.kind == "text" and name in table.text)
        or (not table.declared and len(column.levels) > min(MOST_LEVELS, table.n_rows - 1))
    ]
    names = [name for name in names if not roles.reading.text and is_prose(name, table.strings(name, ""))]
    return dict.fromkeys(names, "it holds prose")


def _unique_identifiers(roles: Roles) -> _Reasons:
    names = [name for name in roles.identifying("unit", "other") if identifiers.is_unique(roles.table, name)]
    return dict.fromkeys(names, "an identifier with no value twice")


def _repeated(roles: Roles, kind: identifiers.Kind) -> dict[str, np.ndarray]:
    found = roles.identifying(kind).items()
    return {name: numbers for name, numbers in found if numbers.max() + 1 < np.count_nonzero(numbers >= 0)}


def _marks_copies(roles: Roles, numbers: np.ndarray) -> bool:
    """Whether the rows that share a number are equal in every column that is used."""
    distinct, first = np.unique(numbers, return_index=True)
    twins = np.where(numbers < 0, np.arange(len(numbers)), first[np.searchsorted(distinct, numbers)])
    used = map(roles.table.vector, roles.table.positions.keys() - set(roles.having("left out")))
    return numbers.max() >= _FEWEST_GROUPS - 1 and all(np.array_equal(v, v[twins], True) for v in used)


def _groups(roles: Roles) -> _Reasons:
    """Of several identifiers, the one whose groups contain those of the others."""
    if roles.reading.groups is not None:
        return {}
    found = {name: numbers for name, numbers in _repeated(roles, "unit").items() if numbers.max() > 0}
    why = "a repeated identifier of a person or a recording"
    if not found:
        found = {name: each for name, each in _repeated(roles, "other").items() if _marks_copies(roles, each)}
        why = "an identifier that copies of a row share"
    if not found:
        return {}
    name = min(found, key=lambda each: found[each].max() + 1 + np.count_nonzero(found[each] < 0))
    if crossed := [each for each in found if not identifiers.nests(found[each], found[name])]:
        problem = f"{shown(name)} and {listed(crossed)} are repeated identifiers that do not nest"
        remedy = "Name the one to keep on one side of each split as `groups`, or give `groups=false`."
        raise file_error(roles.table.path, f"{problem}. {remedy}")
    gaps = np.count_nonzero(found[name] < 0)
    alone = f"; each of the {gaps} row(s) without one stands alone" if gaps else ""
    return {name: f"{why}, with {found[name].max() + 1} values{alone}"}


def _codes(roles: Roles) -> _Reasons:
    found = _repeated(roles, "other")
    few = [name for name in found if 1 < found[name].max() + 1 < _FEWEST_GROUPS and name.lower() != "group"]
    few = [name for name in few if not np.isin(roles.table.vector(name), (0, 1)).all()]
    reasons = dict.fromkeys(few, f"an identifier with fewer than {_FEWEST_GROUPS} values is a category")
    if roles.reading.groups is False:
        texts = [name for name in found | _repeated(roles, "unit") if roles.undecided[name].kind == "text"]
        reasons |= dict.fromkeys(texts, "`groups=false` keeps a repeated identifier as a feature")
    return reasons


def _spare_identifiers(roles: Roles) -> _Reasons:
    """Any other identifier with many values has two readings, unless `groups` says which."""
    if roles.reading.groups is False:
        return {}
    reasons = dict.fromkeys(_repeated(roles, "unit"), "an identifier of a person or a recording")
    groups = [name for name in roles.having("group") if name in roles.table.positions]
    for name, numbers in _repeated(roles, "other").items():
        if roles.reading.groups or numbers.max() + 1 < _FEWEST_GROUPS:
            continue
        if not groups or not identifiers.nests(numbers, identifiers.numbered(roles.table, groups[0])):
            keep = f"groups={groups[0]}" if groups else "groups=false"
            raise file_error(
                roles.table.path,
                f"{shown(name)} is a repeated identifier, with {numbers.max() + 1} values. If the rows that "
                f"share one belong together, give `groups={name}`. If it is a category, `{keep}` keeps it as "
                "a feature. To leave it out, name it in `drop`.",
            )
        reasons[name] = f"an identifier within the groups of {shown(groups[0])}"
    return reasons


def _only_words(roles: Roles) -> _Reasons:
    columns = roles.undecided.values()
    if roles.having("text", "images", "nominal") or any(each.kind != "text" for each in columns):
        return {}
    names = [
        name for name in roles.undecided if name in roles.table.text and has_words(roles.table.text[name])
    ]
    return dict.fromkeys(names, "it holds words, and the file has no other feature")


def _other_text(roles: Roles) -> _Reasons:
    reason = "not named in `text`" if roles.reading.text else "not prose; `text` would read it all the same"
    return {name: f"text or dates, {reason}" for name, each in roles.undecided.items() if each.kind == "text"}


def _recurring_values(roles: Roles) -> _Reasons:
    columns = () if roles.table.declared else roles.undecided.values()
    return {
        each.name: "it holds words or codes with few values"
        for each in columns
        if each.levels and not truth_values(each.levels)
    }


def _rest(roles: Roles) -> _Reasons:
    reasons = {"numeric": "it holds numbers or truth values", "nominal": "the file declares its values"}
    return {name: reasons[column.kind] for name, column in roles.undecided.items()}


class Rule(NamedTuple):
    role: Role
    claims: Callable[[Roles], _Reasons]  # the reason, for each column that it claims
    is_guess: bool = True  # then a notice reports it


RULES = (
    Rule("label", _labels, is_guess=False),
    Rule("left out", _named_in("drop"), is_guess=False),
    Rule("text", _named_in("text"), is_guess=False),
    Rule("images", _named_in("images"), is_guess=False),
    Rule("group", _named_in("groups"), is_guess=False),
    Rule("left out", _copies_of_labels),
    Rule("left out", _empty),
    Rule("left out", _row_counters),
    Rule("images", _pictures),
    Rule("text", _prose),
    Rule("left out", _unique_identifiers),
    Rule("group", _groups),
    Rule("nominal", _codes),
    Rule("left out", _spare_identifiers),
    Rule("left out", _other_pictures),
    Rule("text", _only_words),
    Rule("left out", _other_text),
    Rule("nominal", _recurring_values),
    Rule("feature", _rest, is_guess=False),
)
