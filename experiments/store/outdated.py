"""Which of a sweep's settings have results from older code than the others.

Results are compared with each other and never with the code on disk, so opening a folder outdates nothing.
"""

import pandas as pd

from experiments.store.recipes import Tree

_COMPARABLE_FROM = 3
"""Earlier formats hashed the same code differently."""


def outdated(settings: pd.DataFrame, details: dict[str, Tree]) -> list[str]:
    """The ids of those with a split that a later one contradicts in any part of its code."""
    splits = [
        (split["created"], its.Index, _parts(its.algorithm, split), split["format"] >= _COMPARABLE_FROM)
        for its in settings.itertuples()
        for split in filter(None, map(details.get, its.results))
    ]
    newest: dict[object, str] = {}
    for *_, parts, comparable in sorted(splits, key=lambda split: split[0]):
        newest |= parts if comparable else {}
    found = {
        id_ for _, id_, parts, _ in splits if any(newest.get(key, its) != its for key, its in parts.items())
    }
    return [id_ for id_ in settings.index if id_ in found]


def _parts(algorithm: str, split: Tree) -> dict[object, str]:
    """An earlier release's results, and environment variables, are compared only within an algorithm."""
    if split["format"] < _COMPARABLE_FROM:
        return {(algorithm,): "an earlier release"}
    parts = split["code_parts"].items()
    return {(algorithm,): ""} | {
        (algorithm, key) if key.startswith("the variable ") else key: its for key, its in parts
    }
