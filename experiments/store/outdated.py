"""Which of a sweep's settings have results from older code than the others.

Results are compared with each other and never with the code on disk, so opening a folder outdates nothing.
"""

import pandas as pd

from experiments.store.recipes import Tree

_EARLIER = "an earlier release"


def outdated(settings: pd.DataFrame, details: dict[str, Tree]) -> list[str]:
    """The ids of those with a split that a later one contradicts in any part of its code.

    A command vouches for the code of the results that it reuses, unless it had `reuse_stale`.
    """
    splits = []
    for its in settings.itertuples():
        for split in filter(None, map(details.get, its.results)):
            time = split["created"] if its.config["reuse_stale"] else its.planned
            splits.append((time, its.Index, _parts(its.algorithm, split)))
    splits.sort(key=lambda split: split[0])
    newest = {key: value for *_, parts in splits for key, value in parts.items() if value != _EARLIER}
    found = {id_ for _, id_, parts in splits if any(newest.get(key, v) != v for key, v in parts.items())}
    return [id_ for id_ in settings.index if id_ in found]


def _parts(algorithm: str, split: Tree) -> dict[object, str]:
    """Earlier releases hashed the same code differently, and did not list our package under this key.

    Their results are compared only within an algorithm, and so are environment variables.
    """
    if "mltoolkit.__init__" not in (parts := split["code_parts"]):
        return {(algorithm,): _EARLIER}
    scoped = {(algorithm, key) if key.startswith("the variable ") else key: parts[key] for key in parts}
    return {(algorithm,): "", **scoped}
