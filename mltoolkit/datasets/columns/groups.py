"""Rows that belong together: the rules for columns of identifiers, and each row's group."""

import numpy as np

from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._table import Table
from mltoolkit.datasets.columns.identifiers import Kind, identities, is_unique, nests, numbered
from mltoolkit.datasets.columns.roles import Reasons, Roles

_FEWEST_GROUPS = 10


def unique_identifiers(roles: Roles) -> Reasons:
    names = [name for name in roles.identifying("unit", "other") if is_unique(roles.table, name)]
    return dict.fromkeys(names, "an identifier with no value twice")


def outermost(roles: Roles) -> Reasons:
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
    if crossed := [each for each in found if not nests(found[each], found[name])]:
        problem = f"{shown(name)} and {listed(crossed)} are repeated identifiers that do not nest"
        remedy = "Name the one to keep on one side of each split as `groups`, or give `groups=false`."
        raise roles.table.source.error(f"{problem}. {remedy}")
    gaps = np.count_nonzero(found[name] < 0)
    alone = f"; each of the {gaps} row(s) without one stands alone" if gaps else ""
    return {name: f"{why}, with {found[name].max() + 1} values{alone}"}


def categories(roles: Roles) -> Reasons:
    found = _repeated(roles, "other")
    few = [name for name in found if 1 < found[name].max() + 1 < _FEWEST_GROUPS and name.lower() != "group"]
    few = [name for name in few if not np.isin(roles.table.vector(name), (0, 1)).all()]
    reasons = dict.fromkeys(few, f"an identifier with fewer than {_FEWEST_GROUPS} values is a category")
    if roles.reading.groups is False:
        texts = [name for name in found | _repeated(roles, "unit") if roles.undecided[name].kind == "text"]
        reasons |= dict.fromkeys(texts, "`groups=false` keeps a repeated identifier as a feature")
    return reasons


def spare_identifiers(roles: Roles) -> Reasons:
    """Any other identifier with many values has two readings, unless `groups` says which."""
    if roles.reading.groups is False:
        return {}
    reasons = dict.fromkeys(_repeated(roles, "unit"), "an identifier of a person or a recording")
    groups = roles.having("group")
    for name, numbers in _repeated(roles, "other").items():
        if roles.reading.groups or numbers.max() + 1 < _FEWEST_GROUPS:
            continue
        if not groups or not nests(numbers, numbered(roles.table, groups[0])):
            raise roles.table.source.error(
                f"{shown(name)} is a repeated identifier, with {numbers.max() + 1} values. If the rows that "
                f"share one belong together, give `groups={name}`. If it is a category, "
                f"`groups={groups[0] if groups else 'false'}` keeps it as a feature. To leave it out, "
                "name it in `drop`."
            )
        reasons[name] = f"an identifier within the groups of {shown(groups[0])}"
    return reasons


def _repeated(roles: Roles, kind: Kind) -> dict[str, np.ndarray]:
    found = roles.identifying(kind).items()
    return {name: numbers for name, numbers in found if numbers.max() + 1 < np.count_nonzero(numbers >= 0)}


def _marks_copies(roles: Roles, numbers: np.ndarray) -> bool:
    """Whether the rows that share a number are equal in every column that is used."""
    distinct, first = np.unique(numbers, return_index=True)
    twins = np.where(numbers < 0, np.arange(len(numbers)), first[np.searchsorted(distinct, numbers)])
    used = map(roles.table.vector, roles.table.positions.keys() - set(roles.having("left out")))
    return numbers.max() >= _FEWEST_GROUPS - 1 and all(np.array_equal(v, v[twins], True) for v in used)


def row_groups(roles: Roles, tables: list[Table]) -> np.ndarray | None:
    """If the column was only guessed, a row may lack its group, and a test file may share it."""
    if not (names := roles.having("group")):
        return None
    name, is_given, parts = names[0], bool(roles.reading.groups), []
    for table in tables:
        is_read = is_given or name in table.positions
        parts.append(identities(table, name) if is_read else np.full(table.n_rows, "", object))
        if is_given and (gaps := np.flatnonzero(parts[-1] == "")).size:
            problem = f"the group {shown(name)} is missing"
            raise table.row_error(gaps[0], f"{problem}. Fill it in or remove the row.")
    if len(parts) > 1 and not is_given and (shared := {*parts[0]} & {*parts[1]} - {""}):
        overlap = f"{len(shared)} value(s) of {shown(name)}, in {sum(g in shared for g in parts[1])} row(s)"
        verdict = "The files' split stands despite the overlap."
        tables[1].source.note(f"{overlap}, are also in the training file. {verdict}")
    groups = np.concatenate(parts)
    groups[groups == ""] = [f"(row {row + 1})" for row in np.flatnonzero(groups == "")]
    return groups
