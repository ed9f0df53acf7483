"""Nested configs, by their dotted keys."""

from typing import Any


def leaves(tree: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Every value that a dotted key can name. A mapping such as `{0: 1, 1: 5}` is one value."""
    found: dict[str, Any] = {}
    for name, value in tree.items():
        key = f"{prefix}{name}"
        named = isinstance(value, dict) and all(str(each).isidentifier() for each in value)
        found |= leaves(value, f"{key}.") if named and value else {key: value}
    return found


def within(key: str, *parents: str) -> bool:
    """Whether `key` is one of `parents`, or lies below one."""
    return any(f"{key}.".startswith(f"{parent}.") for parent in parents)


def holder(tree: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    """The mapping that holds `key`, and its name there. The mapping is empty if there is no such key."""
    *path, name = key.split(".")
    node: Any = tree
    for step in path:
        node = node.get(step) if isinstance(node, dict) else None
    return (node if isinstance(node, dict) and name in node else {}), name
