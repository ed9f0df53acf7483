"""What each column of a training file is, and what follows from that for other files."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from mltoolkit.datasets._dataset import Decision, Role
from mltoolkit.datasets._errors import listed
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._table import Column, Source, Table
from mltoolkit.datasets.columns.identifiers import Kind, identifier_kinds, numbered

Reasons: TypeAlias = dict[str, str]
"""What a rule returns: the reason, for each column that it claims."""

_NOTICES: dict[Role, str] = {
    "left out": "left out {}",
    "group": "took {} as the groups, which dataset.groups=false undoes",
    "text": "{} is read as text",
    "images": "{} is read as pictures",
    "nominal": "took {} as nominal, with a 0/1 feature for each value",
}


@dataclass
class Roles:
    """A table, what the user said about it, and what the rules have decided so far."""

    table: Table
    reading: Reading
    labels: list[str]
    undecided: dict[str, Column]
    decisions: dict[str, Decision] = field(default_factory=dict)

    def having(self, *roles: Role) -> list[str]:
        return [name for name, decision in self.decisions.items() if decision.role in roles]

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return identifier_kinds(self.table)

    def identifying(self, *kinds: Kind) -> dict[str, np.ndarray]:
        """The undecided identifiers of these kinds, each with the number of each row's value."""
        names = [name for name, kind in self.kinds.items() if kind in kinds and name in self.undecided]
        return {name: numbered(self.table, name) for name in names}

    @cached_property
    def features(self) -> list[Column]:
        used, nominal = set(self.having("feature", "nominal")), set(self.having("nominal"))
        columns = (column for column in self.table.columns if column.name in used)
        return [self.table.as_nominal(each.name)[0] if each.name in nominal else each for each in columns]

    def report(self) -> None:
        """Note each guess, with the columns that it was made for."""
        guesses = defaultdict(list)
        for name, decision in self.decisions.items():
            if decision.is_guess:
                guesses[decision].append(name)
        for (role, reason, _), names in guesses.items():
            self.table.source.note(f"{_NOTICES[role].format(listed(names))}: {reason}.")

    def for_new_rows(self) -> dict[str, Any]:
        """What a model must remember, beside its columns."""
        table, options = self.table, self.reading.given()
        if (table.width or table.unnamed) and self.having("left out"):
            options["places"] = [name for name in table.positions if self.decisions[name].role != "label"]
        if not table.declared and self.having("nominal"):
            options["any_case"] = True
        return options

    def for_test(self, source: Source) -> Source:
        """A test file, with what it must know of this one."""
        return replace(
            source,
            reading=replace(self.reading, text=self.having("text"), images=self.having("images"), drop=None),
            like={column.name: column for column in self.features},
            label_names=self.labels if source.labelled else [],
            tags=self.table.tags,
            width=self.table.width,
            places=self.for_new_rows().get("places"),
        )
