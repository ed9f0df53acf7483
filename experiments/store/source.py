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
    if isinstance(value, list):
        return [_outline(item) for item in value]
    return type(value).__name__ if isinstance(value, ast.AST) else ascii(value)  # a node has its own row


def _drop_messages(node: ast.AST) -> None:
    match node:
        case ast.Raise(ast.Call() as call) | ast.Expr(ast.Call() as call) if (
            isinstance(node, ast.Raise) or _called(call) in _NOTICES
        ):
            call.args = [each for each in call.args if _first_text(each) is None]
        case ast.Assert() if _first_text(node.msg) is not None:
            node.msg = None
        case ast.JoinedStr():  # Python 3.12 leaves empty pieces in an f-string
            node.values = [piece for piece in node.values if getattr(piece, "value", None) != ""]
        case _ if isinstance(body := getattr(node, "body", None), list):  # docstrings
            body[:] = [s for s in body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]


def _first_text(node: ast.AST | None) -> str | None:
    """How an expression starts, if it plainly makes text."""
    while isinstance(node, ast.BinOp):
        node = node.left
    match node:
        case (
            ast.Constant(str(text))
            | ast.JoinedStr([ast.Constant(str(text)), *_])
            | ast.Call(ast.Attribute(ast.Constant(str(text)), "format"))
        ):
            return text.partition("{")[0].partition("%")[0]
    return "" if isinstance(node, ast.JoinedStr) else None


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def is_export(statement: ast.stmt) -> bool:
    """Whether a statement of a package's `__init__.py` only gathers its names."""
    return isinstance(statement, ast.Import | ast.ImportFrom) or (
        isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) in _LISTINGS
    )


def imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Dotted names. A `*` at the end stands for whatever is made at run time, or for all of a package."""
    nodes = list(ast.walk(tree))
    loaders = _LOADERS | {n.asname for n in nodes if isinstance(n, ast.alias) and n.name in _LOADERS}
    for node in nodes:
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                start = "." * level + (f"{module}." if module else "")
                yield from (_absolute(start + alias.name, package) for alias in names)
            case ast.Call() if _called(node) in loaders:
                yield _loaded(node, package)


def _absolute(name: str, package: str) -> str:
    try:
        return importlib.util.resolve_name(name, package)
    except ImportError:  # a relative import that would fail
        return ""


def _loaded(call: ast.Call, package: str) -> str:
    """What a call of `import_module` loads, as far as its arguments are written out."""
    given = dict(zip(("name", "package"), call.args, strict=False)) | {k.arg: k.value for k in call.keywords}
    rest = "" if isinstance(name := given.get("name"), ast.Constant) else "*"
    return _absolute((_first_text(name) or "") + rest, _first_text(given.get("package")) or package)
