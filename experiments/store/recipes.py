"""A recipe: every parameter of a setting, as a JSON tree in which an object is a node with a "class".

Its parts are "algorithm", "protocol", "scaling" and "seed"; with raw columns also "dataset.vectorizer" or
"encoder", and in a manifest also "split". "given" holds, by dotted key, what the config says and the built
objects do not show, such as the arguments of a factory.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

from experiments.config.schema import NOTES
from experiments.config.setting import Tree, lookup

Defaults: TypeAlias = dict[str, Tree]
"""The constructors' defaults by the name of the class, and under `REAL` the real parameters of each class."""

REAL = "_real_"

WITHOUT_EFFECT = {"n_jobs", "verbose"}
_INSTRUCTIONS = {*NOTES, "_convert_", "_recursive_"}


def flat(node: Tree, prefix: str = "") -> Tree:
    """`node` with dotted keys."""
    found: Tree = {}
    for key, value in node.items():
        found |= flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return found


def completed(node: Any, defaults: Defaults) -> Any:
    """`node` with the parameters that its classes have gained since it was written."""
    if isinstance(node, list):
        return [completed(item, defaults) for item in node]
    if not isinstance(node, dict):
        return node
    gained = defaults.get(str(node.get("class")), {})
    whole = node | {key: value for key, value in gained.items() if key not in node}
    return {key: completed(value, defaults) for key, value in whole.items()}


def comparable(recipe: Tree, defaults: Defaults) -> Tree:
    """The completed recipe, in which 3 is 3.0 for a real parameter, also in the grid.

    To many estimators 1 is a count and 1.0 a share, so those are alike only if the class states the type.
    """

    def stated(node: Any, name: str) -> bool | None:
        """None if the parameter is not real."""
        *outer, own = name.split("__")
        kind = lookup(node, ".".join([*outer, "class"]))
        return defaults.get(REAL, {}).get(str(kind), {}).get(own)

    def visit(node: Any, is_stated: bool | None = None) -> Any:
        if isinstance(node, dict):
            owner = whole["algorithm"] if node is whole["protocol"].get("grid") else node
            return {key: visit(item, stated(owner, key)) for key, item in node.items()}
        if isinstance(node, list):
            return [visit(item, is_stated) for item in node]
        return (
            float(node) if type(node) is int and is_stated is not None and (is_stated or node != 1) else node
        )

    return visit(whole := completed(recipe, defaults))


def with_given(recipe: Tree, nodes: Tree) -> Tree:
    """`recipe` with what the config `nodes`, by the name of their part, say beyond it."""
    given = {key: value for part, node in nodes.items() for key, value in _unshown(node, recipe[part], part)}
    return {**recipe, "given": given} if given else recipe


def _unshown(node: Any, described: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict):
        described = described if isinstance(described, dict) else {}
        for key, value in node.items():
            if key == "_target_":
                # The bare name of a class says enough only if it is ours.
                if not (value.startswith("mltoolkit.") and value.endswith(f".{described.get('class')}")):
                    yield f"{path}.{key}", value
            elif key not in WITHOUT_EFFECT | _INSTRUCTIONS and (key, value) != ("random_state", None):
                yield from _unshown(value, described.get(str(key), ...), f"{path}.{key}")
    elif isinstance(node, list) and isinstance(described, list) and len(node) == len(described):
        for place, (item, its) in enumerate(zip(node, described, strict=True)):
            yield from _unshown(item, its, f"{path}.{place}")
    elif node != described:
        yield path, node
