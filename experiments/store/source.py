"""What a Python file does, as a hash, and which modules it may import."""

import ast
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from experiments.config.hashing import digest

_LOADERS = {"import_module", "__import__"}
_LISTINGS = {"__all__", "__version__"}


@dataclass(frozen=True)
class Import:
    module: str
    """Empty if the name is made at run time, and nothing of it is written out."""
    name: str | None = None
    """What is taken from the module. "*" stands for any of its submodules too."""


def fingerprint(statements: list[ast.stmt]) -> str:
    """The same whatever the comments, docstrings and layout, and on every version of Python."""
    return digest(_canonical(statements))


def _canonical(node: Any) -> Any:
    """`ast.dump` and `ast.unparse` will not do: newer Pythons add empty fields, and quote differently."""
    if isinstance(node, list):
        return [_canonical(item) for item in node if not _is_bare_constant(item)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):  # Python 3.12 leaves empty pieces in an f-string
        return ["f", *(_canonical(piece) for piece in node.values if getattr(piece, "value", None) != "")]
    if isinstance(node, ast.AST):
        fields = {name: _canonical(value) for name, value in ast.iter_fields(node)}
        return [
            type(node).__name__,
            {name: value for name, value in fields.items() if value not in (None, [])},
        ]
    return node


def _is_bare_constant(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def beyond_exports(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Those statements of a package's `__init__.py` that do more than gather its names."""
    return [
        each
        for each in statements
        if not isinstance(each, ast.Import | ast.ImportFrom)
        and not (isinstance(each, ast.Assign) and ast.unparse(each.targets[0]) in _LISTINGS)
    ]


def imports(tree: ast.Module, package: str) -> Iterator[Import]:
    nodes = list(ast.walk(tree))
    renamed = {node.asname for node in nodes if isinstance(node, ast.alias) and node.name in _LOADERS}
    loaders = _LOADERS | {name for name in renamed if name}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (Import(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = _absolute("." * node.level + (node.module or ""), package)
            yield from (Import(module, alias.name) for alias in node.names if module)
        elif (
            isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) in loaders
        ):
            yield _loaded(node, package)


def _absolute(name: str, package: str) -> str:
    try:
        return importlib.util.resolve_name(name, package)
    except ImportError:  # a relative import that would fail
        return ""


def _loaded(call: ast.Call, package: str) -> Import:
    """What a call of `import_module` loads, as far as its arguments are written out."""
    given = dict(zip(("name", "package"), call.args, strict=False)) | {k.arg: k.value for k in call.keywords}
    name, anchor = given.get("name"), given.get("package")
    if isinstance(anchor, ast.Constant) and isinstance(anchor.value, str):
        package = anchor.value
    if isinstance(name, ast.Constant):
        return Import(_absolute(str(name.value), package))
    while isinstance(name, ast.BinOp):
        name = name.left
    start = name.values[0] if isinstance(name, ast.JoinedStr) and name.values else name
    text = str(start.value) if isinstance(start, ast.Constant) else ""
    dots = "." * (len(text) - len(text.lstrip(".")))
    return Import(_absolute(dots + text.lstrip(".").rpartition(".")[0], package), "*")
