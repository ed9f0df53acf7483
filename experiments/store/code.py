"""A hash of the code that a result depends on: some modules, and all that they import in turn.

It follows imports within the toolkit, within a user's package, and to loose files. Comments, docstrings and
layout do not count. Of scikit-learn, SciPy and NumPy, only the version counts, and only where a config names
one of their classes.
"""

import ast
import importlib.machinery
import importlib.util
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from experiments.config.hashing import digest

_BY_VERSION = {"sklearn", "scipy", "numpy"}
_INSTALLED = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]


def code_hash(modules: Iterable[str]) -> str:
    waiting = set(modules)
    packages = {name.partition(".")[0] for name in waiting}
    found = {name: sys.modules[name].__version__ for name in packages & _BY_VERSION}
    followed = (packages - _BY_VERSION - sys.stdlib_module_names) | {"mltoolkit"}
    while waiting:
        name = waiting.pop()
        path = _path(name)
        if name in found or path is None or not (name.partition(".")[0] in followed or _is_loose(path)):
            continue
        found[name], imports = _read(name, path)
        waiting |= imports
    return digest(found)


def _is_loose(path: Path) -> bool:
    installed = "site-packages" in path.parts or any(path.is_relative_to(root) for root in _INSTALLED)
    return not installed


@cache
def _spec(name: str) -> importlib.machinery.ModuleSpec | None:
    """Find a module without importing it or its parents."""
    parent = name.rpartition(".")[0]
    if not parent:
        try:
            return importlib.util.find_spec(name)
        except (ImportError, ValueError):
            return None
    outer = _spec(parent)
    if outer is None or not outer.submodule_search_locations:
        return None
    return importlib.machinery.PathFinder.find_spec(name, list(outer.submodule_search_locations))


def _path(name: str) -> Path | None:
    spec = _spec(name)
    return Path(spec.origin).resolve() if spec and spec.has_location and spec.origin else None


@cache
def _read(name: str, path: Path) -> tuple[str, frozenset[str]]:
    if path.suffix != ".py":
        return digest(path.read_bytes().hex()), frozenset()
    tree = ast.parse(path.read_bytes())
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    imports = frozenset(module for node in ast.walk(tree) for module in _imported(node, package))
    return digest(ast.unparse(_WithoutDocstrings().visit(tree))), imports


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            if _spec(f"{source}.{alias.name}"):
                yield f"{source}.{alias.name}"
            elif source == "mltoolkit":  # it only re-exports: depend on the one class, not on all
                yield getattr(getattr(sys.modules[source], alias.name, None), "__module__", source)
            else:
                yield source


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node
