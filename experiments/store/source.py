"""What a Python file does, as a hash, and which names it may import."""

import ast
import importlib.util
from collections.abc import Iterator
from typing import Any

from experiments.config.hashing import digest

_LOADERS = {"import_module", "__import__"}
_LISTINGS = {"__all__", "__version__"}
_NOTICES = {"warn", "warning", "info", "debug"}


def syntax_hash(tree: ast.Module) -> str:
    """The same whatever the comments, docstrings, messages and layout, and on every version of Python.

    It takes the messages out of `tree`. `ast.dump` and `ast.unparse` will not do: newer Pythons add empty
    fields and quote differently, and both recurse, which fails on a long formula.
    """
    for node in ast.walk(tree):
        _drop_messages(node)
    nodes = map(ast.iter_fields, ast.walk(tree))
    return digest([{k: _outline(v) for k, v in fields if v not in (None, [])} for fields in nodes])


def _outline(value: Any) -> Any:
    """A field without its nodes' content, which later rows hold."""
    if isinstance(value, list):
        return [_outline(item) for item in value]
    return type(value).__name__ if isinstance(value, ast.AST) else ascii(value)


def _drop_messages(node: ast.AST) -> None:
    match node:
        case ast.Raise(exc=ast.Call() as call):
            call.args = [each for each in call.args if not _is_text(each)]
        case ast.Expr(value=ast.Call() as call) if _called(call) in _NOTICES:
            call.args = [each for each in call.args if not _is_text(each)]
        case ast.Assert(msg=message) if _is_text(message):
            node.msg = None
        case ast.JoinedStr():  # Python 3.12 leaves empty pieces in an f-string
            node.values = [piece for piece in node.values if getattr(piece, "value", None) != ""]
    for name in ("body", "orelse"):
        if isinstance(block := getattr(node, name, None), list):
            block[:] = [each for place, each in enumerate(block) if not _is_prose(block[place : place + 2])]


def _is_prose(statements: list[ast.stmt]) -> bool:
    """Whether the first is a docstring, or sets the message that the second raises."""
    match statements:
        case [ast.Assign([ast.Name(name)], text), ast.Raise(ast.Call(args=[ast.Name(raised)]))]:
            return name == raised and _is_text(text)
    return isinstance(statements[0], ast.Expr) and isinstance(statements[0].value, ast.Constant)


def _is_text(node: ast.AST | None) -> bool:
    return _first_text(node) is not None


def _first_text(node: ast.AST | None) -> str | None:
    """How an expression starts, if it plainly makes text."""
    while isinstance(node, ast.BinOp):
        node = node.left
    match node:
        case ast.Constant(str(text)) | ast.JoinedStr([ast.Constant(str(text)), *_]):
            return text
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format")):
            return text.partition("{")[0]
    return "" if isinstance(node, ast.JoinedStr) else None


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def is_export(statement: ast.stmt) -> bool:
    """Whether a statement of a package's `__init__.py` only gathers its names."""
    return isinstance(statement, ast.Import | ast.ImportFrom) or (
        isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) in _LISTINGS
    )


def imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Dotted names. `a.*` stands for every module in `a`, and `.*` for a name made wholly at run time."""
    nodes = list(ast.walk(tree))
    loaders = _LOADERS | {n.asname for n in nodes if isinstance(n, ast.alias) and n.name in _LOADERS}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = _absolute("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names if module)
        elif isinstance(node, ast.Call) and _called(node) in loaders:
            yield _loaded(node, package)


def _absolute(name: str, package: str) -> str:
    try:
        return importlib.util.resolve_name(name, package)
    except ImportError:  # a relative import that would fail
        return ""


def _loaded(call: ast.Call, package: str) -> str:
    """What a call of `import_module` loads, as far as its arguments are written out."""
    given = dict(zip(("name", "package"), call.args, strict=False)) | {k.arg: k.value for k in call.keywords}
    text, package = _first_text(given.get("name")) or "", _first_text(given.get("package")) or package
    if isinstance(given.get("name"), ast.Constant):
        return _absolute(text, package)
    dots = "." * (len(text) - len(text.lstrip(".")))
    return _absolute(dots + text.lstrip(".").rpartition(".")[0], package) + ".*"
