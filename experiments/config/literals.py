"""Values that are beyond Hydra's grammar, such as names with accents or brackets."""

import re
from collections.abc import Callable
from typing import Any

import yaml

_WORDS = {"null": None, "true": True, "false": False}
_WHOLE = re.compile(r"[+-]?(0|[1-9](_?[0-9])*)")
_REAL = re.compile(rf"({_WHOLE.pattern}(\.[0-9]*)?|[+-]?\.[0-9]+)(e[+-]?[0-9]+)?|[+-]?inf|nan", re.IGNORECASE)


def read_literal(text: str) -> Any:
    """YAML finds the brackets and quotes. The words get Hydra's types: `no`, `010` and `1:30` stay text."""
    return _value(yaml.compose(text, yaml.BaseLoader), text)


def literal_or_text(text: str, read: Callable[[str], Any] = read_literal) -> Any:
    try:
        return read(text)
    except yaml.YAMLError:
        return text


def _value(node: yaml.Node | None, text: str) -> Any:
    if node is None:
        return None
    typed = text[node.start_mark.index : node.end_mark.index]
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, text) for item in node.value]
    if isinstance(node, yaml.MappingNode) and typed.startswith("{"):
        if any(item.start_mark.index == item.end_mark.index for _, item in node.value):
            raise yaml.YAMLError("write {KEY: VALUE}, with the space")
        return {_value(key, text): _value(item, text) for key, item in node.value}
    if isinstance(node, yaml.ScalarNode) and node.style:
        return node.value
    if _WHOLE.fullmatch(typed):
        return int(typed)
    return float(typed) if _REAL.fullmatch(typed) else _WORDS.get(typed.lower(), typed)
