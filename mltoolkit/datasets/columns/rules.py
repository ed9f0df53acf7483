"""The rules for the columns of a training file. The first of `RULES` to claim one decides, and says why."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from mltoolkit.datasets._dataset import Decision, Role
from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._matrices import dense
from mltoolkit.datasets._table import Table
from mltoolkit.datasets.columns import groups, identifiers, images
from mltoolkit.datasets.columns.features import MOST_LEVELS, truth_values
from mltoolkit.datasets.columns.labels import check_not_labels, declared_labels
from mltoolkit.datasets.columns.roles import Reasons, Roles
from mltoolkit.datasets.columns.spelling import meaning
from mltoolkit.datasets.columns.text import has_words, is_prose


def decide(table: Table) -> Roles:
    source, labels = table.source, declared_labels(table.label_table or table)
    roles = Roles(table, source.reading, labels, {column.name: column for column in table.columns})
    check_not_labels(source, [] if table.label_table else labels)
    if (name := source.reading.groups) and name not in table.text:
        if table.unnamed:
            raise source.error("has no column names for `groups`. Pass `groups` to a Dataset instead.")
        source.require([name], table.positions, "`groups`")
    decision = cache(Decision)  # a file may have a million columns
    for rule in RULES:
        for name, reason in rule.claims(roles).items():
            if roles.undecided.pop(name, None) or name not in roles.decisions:
                roles.decisions[name] = decision(rule.role, reason, rule.is_guess)
    if not roles.features and not roles.having("text", "images"):
        unread = [name for name in roles.having("left out") if name in table.text]
        remedy = "Check `labels`, or name columns of raw text as `text`."
        remedy += f" It has {listed(unread)}." if unread else ""
        raise source.error(f"has no numeric or nominal feature beside its labels. {remedy}")
    roles.report()
    return roles


def _labels(roles: Roles) -> Reasons:
    tags = roles.table.tags
    reason = f"a tag in {shown(tags)}" if tags else "chosen by `labels`, or by the file itself"
    return {} if roles.table.label_table else dict.fromkeys(roles.labels, reason)


def _named_in(option: str) -> Callable[[Roles], Reasons]:
    return lambda roles: dict.fromkeys(roles.reading.names(option), f"named in `{option}`")


def _copies_of_labels(roles: Roles) -> Reasons:
    """They would give the labels away."""
    if not (labels := roles.table.label_table):
        return {}
    shared = [name for name in (*roles.labels, labels.tags) if name is not None and name in roles.undecided]
    copies = [name for name in shared if name == labels.tags or _is_copy(roles.table, labels, name)]
    return dict.fromkeys(copies, "the file of labels has it too")


def _is_copy(features: Table, labels: Table, name: str) -> bool:
    """Whether the feature agrees with every cell of the label that says yes or no."""
    pairs = set(zip(features.strings(name), labels.strings(name), strict=True))
    said = [(meaning(ours), meaning(theirs)) for ours, theirs in pairs if meaning(theirs) in (1, 0, -1)]
    return bool(said) and all(ours == theirs or {ours, theirs} == {0, -1} for ours, theirs in said)


def _empty(roles: Roles) -> Reasons:
    """A bare matrix keeps its shape."""
    table = roles.table
    gaps = np.flatnonzero(np.isnan(dense(table.values[:1])[0]) & (not table.labels_fixed))
    names = [table.columns[j].name for j in gaps if np.isnan(table.vector(table.columns[j].name)).all()]
    return dict.fromkeys(names, "it has no value at all")


def _row_counters(roles: Roles) -> Reasons:
    table = roles.table
    first, last = dense(table.values[[0, table.n_rows - 1]])
    rising = [table.columns[j] for j in np.flatnonzero(abs(last - first) >= max(table.n_rows - 1, 2))]
    suspects = {c.name: False for c in rising if c.kind == "numeric" and c.name in roles.undecided}
    suspects |= dict.fromkeys(roles.identifying("counter"), True)
    names = [name for name, is_named in suspects.items() if identifiers.counts_rows(table, name, is_named)]
    reasons = dict.fromkeys(names, "it counts the rows")
    if (index := table.columns[0].name) in identifiers.INDEX_NAMES:
        reasons[index] = "a first column with no name is a row index"
    return reasons


def _picture_names(roles: Roles) -> list[str]:
    worded = [name for name, each in roles.undecided.items() if each.kind == "text" or each.levels]
    return [name for name in worded if images.names_pictures(roles.table.strings(name))]


def _pictures(roles: Roles) -> Reasons:
    """Beside other features, names of which no file exists only say where those came from."""
    names = [] if roles.reading.images else _picture_names(roles)
    is_alone = roles.undecided.keys() <= {*names, *roles.kinds} and not roles.having("text")
    found = [name for name in names if images.has_files(roles.table, name)]
    return dict.fromkeys(found or names * is_alone, "it holds the paths of picture files")


def _other_pictures(roles: Roles) -> Reasons:
    reason = "not named in `images`" if roles.reading.images else "whose files are not found from the sheet"
    names = [name for name in _picture_names(roles) if roles.undecided[name].kind == "text"]
    return dict.fromkeys(names, f"names of pictures, {reason}")


def _prose(roles: Roles) -> Reasons:
    """Texts that recur, as copies do, pass for nominal values. `text` overrules the whole guess."""
    table, columns = roles.table, () if roles.reading.text else roles.undecided.values()
    most = np.inf if table.declared else min(MOST_LEVELS, table.n_rows - 1)
    names = [c.name for c in columns if (c.kind == "text" and c.name in table.text) or len(c.levels) > most]
    return {name: "it holds prose" for name in names if is_prose(name, table.strings(name))}


def _only_words(roles: Roles) -> Reasons:
    if roles.having("text", "images", "nominal") or any(c.kind != "text" for c in roles.undecided.values()):
        return {}
    names = [name for name, texts in roles.table.text.items() if name in roles.undecided and has_words(texts)]
    return dict.fromkeys(names, "it holds words, and the file has no other feature")


def _other_text(roles: Roles) -> Reasons:
    reason = "not named in `text`" if roles.reading.text else "not prose; `text` would read it all the same"
    return {name: f"text or dates, {reason}" for name, each in roles.undecided.items() if each.kind == "text"}


def _recurring_values(roles: Roles) -> Reasons:
    columns = () if roles.table.declared else roles.undecided.values()
    names = [each.name for each in columns if each.levels and not truth_values(each.levels)]
    return dict.fromkeys(names, "it holds words or codes with few values")


def _rest(roles: Roles) -> Reasons:
    reasons = {"numeric": "it holds numbers or truth values", "nominal": "the file declares its values"}
    return {name: reasons[column.kind] for name, column in roles.undecided.items()}


class Rule(NamedTuple):
    role: Role
    claims: Callable[[Roles], Reasons]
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
    Rule("left out", groups.unique_identifiers),
    Rule("group", groups.outermost),
    Rule("nominal", groups.categories),
    Rule("left out", groups.spare_identifiers),
    Rule("left out", _other_pictures),
    Rule("text", _only_words),
    Rule("left out", _other_text),
    Rule("nominal", _recurring_values),
    Rule("feature", _rest, is_guess=False),
)
