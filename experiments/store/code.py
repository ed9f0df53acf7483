"""The code that a result depends on: some modules, their parent packages, and all that they import.

It follows imports within the toolkit, within a user's package, and to files that are not installed. Of
scikit-learn, SciPy and NumPy, only the version counts, and only where a config names one of their classes.
docs/sweeps.md lists what cannot be seen.
"""

import ast
import importlib.machinery
import importlib.util
import pkgutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from experiments.config.hashing import digest
from experiments.store import source

_BY_VERSION = {"sklearn", "scipy", "numpy"}
_INSTALLED = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]
_OURS = "mltoolkit"


def code_hash(modules: Iterable[str]) -> str:
    return digest(code_parts(modules))


def code_parts(modules: Iterable[str]) -> dict[str, str]:
    """A hash or a version for each module that `modules` depend on."""
    waiting = set(modules)
    packages = {_top(name) for name in waiting}
    found = {name: importlib.import_module(name).__version__ for name in packages & _BY_VERSION}
    followed = (packages - _BY_VERSION - sys.stdlib_module_names) | {_OURS}
    around: dict[str, str] = {}
    while waiting:
        name = waiting.pop()
        path = _path(name)
        if name in found or path is None or not (_top(name) in followed or _is_loose(path)):
            continue
        found[name], imported = _read(name, path)
        waiting |= imported
        if _top(name) == _OURS:  # its packages export every algorithm, and a result depends on few
            around |= {parent: _beyond_exports(parent) for parent in _parents(name)}
        else:
            waiting |= set(_parents(name))
    return around | found


def modules_of(dotted: str) -> set[str]:
    """Where an object is defined, and the module through which `dotted` reaches it.

    They differ for an inherited class method, or a name that a package exports.
    """
    through = next((name for name in _parents(dotted) if _spec(name)), dotted)
    defined = getattr(pkgutil.resolve_name(dotted), "__module__", None) or dotted
    return {defined} if _top(dotted) == _OURS else {defined, through}


def _top(name: str) -> str:
    return name.partition(".")[0]


def _parents(name: str) -> Iterator[str]:
    """The nearest first."""
    while name := name.rpartition(".")[0]:
        yield name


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
    for folder in _folders(parent):
        finder = pkgutil.get_importer(folder)
        if finder and (spec := finder.find_spec(name)):
            return spec
    return None


def _folders(package: str) -> list[str]:
    spec = _spec(package)
    return list(spec.submodule_search_locations or ()) if spec else []


@cache
def _path(name: str) -> Path | None:
    spec = _spec(name)
    return Path(spec.origin).resolve() if spec and spec.has_location and spec.origin else None


@cache
def _beyond_exports(package: str) -> str:
    path = _path(package)
    return source.fingerprint(source.beyond_exports(ast.parse(path.read_bytes()).body) if path else [])


@cache
def _read(name: str, path: Path) -> tuple[str, frozenset[str]]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # compiled code, or an unfinished file that nothing may ever import
        return digest(path.read_bytes().hex()), frozenset()
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    imported = (module for each in source.imports(tree, package) for module in _modules(each, name, path))
    return source.fingerprint(tree.body), frozenset(imported)


def _modules(found: source.Import, importer: str, path: Path) -> Iterator[str]:
    """The modules that an import may load."""
    if not found.module:  # it may be any that lies with the importer
        own = _folders(_top(importer))
        yield from _within(own, f"{_top(importer)}.") if own else _within([str(path.parent)], "")
    elif found.name == "*":
        yield found.module
        yield from _within(_folders(found.module), f"{found.module}.")
    elif found.name and _spec(f"{found.module}.{found.name}"):
        yield f"{found.module}.{found.name}"
    elif found.name and found.module == _OURS:  # it only exports: depend on the one class, not on all
        yield getattr(getattr(importlib.import_module(_OURS), found.name, None), "__module__", _OURS)
    else:
        yield found.module


def _within(folders: list[str], prefix: str) -> Iterator[str]:
    for module in pkgutil.iter_modules(folders, prefix):
        yield module.name
        if module.ispkg:
            yield from _within(_folders(module.name), f"{module.name}.")
