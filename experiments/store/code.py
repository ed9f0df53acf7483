"""The fingerprint of what produces a setting's results: code, libraries, files and variables.

Imports are followed within the toolkit, within a package that the config names, and to files that are not
installed. Of any other library, only the version counts. docs/sweeps.md lists what cannot be seen.
"""

import ast
import hashlib
import importlib.machinery
import importlib.metadata
import importlib.util
import os
import pkgutil
import re
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from experiments.config.hashing import digest
from experiments.store import source
from mltoolkit import metrics

_OURS = "mltoolkit"
_BUILT = re.compile(r"(algorithm|protocol|encoder|dataset\.vectorizer)\.(?!_title_|_tuning_)")
"""The keys from which a fit is built. The data and the split are keyed by their content."""
_DOTTED = re.compile(r"(?!hydra\.utils\.)\w+(\.\w+)+")  # Hydra's `get_class` and the like only look a name up
_NEVER_READ = {"sklearn", "scipy", "numpy"}
_STANDARD = {Path(sysconfig.get_path("stdlib"), folder) for folder in ("", "lib-dynload", "../DLLs")}


def fingerprint(
    config: Mapping[str, Any], env_set: Mapping[str, Any] | None = None, *, files: bool = True
) -> dict[str, str]:
    """A hash or a version for each thing that the results of a flat `config` depend on, by its name."""
    texts = set(_texts([value for key, value in config.items() if _BUILT.match(key)]))
    names = {text for text in texts if _DOTTED.fullmatch(text)} | {"mltoolkit.evaluation.fold"}
    ours = (metrics.get(name).function for name in config.get("protocol.metrics") or () if "." not in name)
    parts = code_parts(names | {getattr(function, "func", function).__module__ for function in ours})
    for text in texts if files else ():
        if os.path.isfile(path := os.path.expanduser(text)):  # noqa: PTH111, PTH113 (Path raises on odd text)
            status = Path(path).stat()
            parts[f"the file {text}"] = _file_hash(Path(path).resolve(), status.st_ctime_ns, status.st_size)
    return parts | {f"the variable {name}": digest(str(value)) for name, value in (env_set or {}).items()}


def code_hash(names: Iterable[str]) -> str:
    return digest(code_parts(names))


def code_parts(names: Iterable[str]) -> dict[str, str]:
    """A hash for each module, and a version for each library, that these modules or objects depend on."""
    waiting = {module for name in names for module in _modules(name)}
    named, seen, parts = {_top(name) for name in waiting} - _NEVER_READ, set(), {}
    while waiting:
        seen.add(name := waiting.pop())
        top, imported = _top(name), set[str]()
        if top == _OURS:  # its packages export every algorithm, and a result depends on few
            parts |= {f"{parent}.__init__": _read(parent, exports=False)[0] for parent in _parents(name)}
            parts[name], imported = _read(name)
        elif _STANDARD.isdisjoint(_roots(top)):
            if version := _version(top):
                parts[f"the library {top}"] = version
            if top in named or not version:
                parts[name], imported = _read(name)
                waiting |= set(_parents(name)) - seen
        waiting |= imported - seen
    return parts


def is_at_hand(dotted: str) -> bool:
    """Whether the module of an object can be found from here. Nothing is imported."""
    return any(map(_path, _parents(dotted)))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


@cache
def _file_hash(path: Path, *_changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _top(name: str) -> str:
    return name.partition(".")[0]


def _parents(name: str) -> list[str]:
    """The nearest first."""
    return [name.rsplit(".", count)[0] for count in range(1, name.count(".") + 1)]


@cache
def _spec(name: str) -> importlib.machinery.ModuleSpec | None:
    """Find a module without importing it or its parents."""
    if parent := name.rpartition(".")[0]:
        finders = filter(None, map(pkgutil.get_importer, _folders(parent)))
        return next(filter(None, (finder.find_spec(name) for finder in finders)), None)
    try:
        return importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None


def _folders(package: str) -> list[str]:
    return list(getattr(_spec(package), "submodule_search_locations", None) or ())


def _path(name: str) -> Path | None:
    spec = _spec(name)
    return Path(spec.origin) if spec and spec.has_location and spec.origin else None


def _roots(top: str) -> list[Path]:
    """The folders in which a top-level module or package lies."""
    return [Path(place).parent for place in _folders(top) or filter(None, [_path(top)])]


@cache
def _version(top: str) -> str:
    """Empty unless an installer put the module where it is, which it does not in an editable install."""
    listed = re.compile(rf"^{re.escape(top)}[/.]", re.MULTILINE)
    installed = importlib.metadata.distributions(path=list(map(str, _roots(top))))
    return " ".join(
        sorted(each.version for each in installed if listed.search(each.read_text("RECORD") or ""))
    )


@cache
def _read(name: str, *, exports: bool = True) -> tuple[str, set[str]]:
    """A module's hash, and the modules that it imports. Of ours, only imports from the toolkit count."""
    path = _path(name)
    content = path.read_bytes() if path and path.is_file() else b""
    try:
        tree = ast.parse(content)
        tree.body = [each for each in tree.body if exports or not source.is_export(each)]
        names = set(source.imports(tree, name if _folders(name) else name.rpartition(".")[0]))
        hashed = source.syntax_hash(tree)
    except (
        SyntaxError,
        ValueError,
        RecursionError,
        MemoryError,
    ):  # compiled, unfinished or too deep to parse
        return hashlib.sha256(content).hexdigest()[:16], set()
    if ".*" in names:  # it may be any module that lies with this one
        top = _top(name)
        names |= {f"{top}.*"} if _folders(top) else set(_within(list(map(str, _roots(top))), ""))
    counted = (each for each in names - {".*"} if _top(name) != _OURS or _top(each) == _OURS)
    return hashed, {module for each in counted for module in _modules(each)}


def _modules(dotted: str) -> Iterator[str]:
    """The modules that a dotted name may load, if it loads any."""
    module = next(filter(_spec, [dotted, *_parents(dotted)]), "")
    member = _top(dotted.removeprefix(module).lstrip("."))
    if member == "*":
        yield from _within(_folders(module), f"{module}.")
    elif member and _top(module) == _OURS and _folders(module):  # depend on one export, and not on all
        exported = getattr(importlib.import_module(module), member, None)
        module = exported.__module__ if callable(exported) else module
    yield from filter(None, [module])


def _within(folders: list[str], prefix: str) -> Iterator[str]:
    for module in pkgutil.iter_modules(folders, prefix):
        yield module.name
        yield from _within(_folders(module.name), f"{module.name}.")
