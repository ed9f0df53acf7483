"""The fingerprint of what produces a setting's results: code, libraries, files and variables.

Imports are followed within the toolkit, within a package that the config names, and to files that are not
installed. Of any other library, only the version counts. docs/debugging.md lists what cannot be seen.
"""

import ast
import hashlib
import os
import pkgutil
import re
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module, machinery, metadata, util
from pathlib import Path
from typing import Any

from experiments.config.hashing import digest
from experiments.store import source
from mltoolkit import metrics

_OURS = "mltoolkit"
# The keys from which a fit is built. The data and the split are keyed by their content.
_BUILT = re.compile(r"(algorithm|protocol|encoder|dataset\.vectorizer)\.(?!_title_|_tuning_)")
_DOTTED = re.compile(r"(?!hydra\.utils\.)\w+(\.\w+)+")  # Hydra's `get_class` and the like only look a name up
_NEVER_READ = {"sklearn", "scipy", "numpy"}
_STANDARD = {
    Path(os.path.normpath(sysconfig.get_path("stdlib") + each)) for each in ("", "/lib-dynload", "/../DLLs")
}


def fingerprint(
    config: Mapping[str, Any], env_set: Mapping[str, Any] | None = None, *, files: bool = True
) -> dict[str, str]:
    """A hash or a version for each thing that the results of a flat `config` depend on, by its name."""
    texts = set(_texts([value for key, value in config.items() if _BUILT.match(key)]))
    names = {text for text in texts if _DOTTED.fullmatch(text)} | {"mltoolkit.evaluation.fold"}
    ours = (metrics.get(name).function for name in config.get("protocol.metrics") or () if "." not in name)
    paths = {text: os.path.expanduser(text) for text in texts if files}  # noqa: PTH111
    return (
        code_parts(names | {getattr(function, "func", function).__module__ for function in ours})
        | {
            f"the file {text}": _file_hash(Path(path).resolve(), Path(path).stat().st_mtime_ns)
            for text, path in paths.items()
            if os.path.isfile(path)  # noqa: PTH113 (Path raises on a text that is too long for a name)
        }
        | {f"the variable {name}": digest(str(value)) for name, value in (env_set or {}).items()}
    )


def code_parts(names: Iterable[str]) -> dict[str, str]:
    """A hash for each module, and a version for each library, that these modules or objects depend on."""
    waiting = {module for name in names for module in _modules(name)}
    named, seen, parts = {_OURS, *map(_top, waiting)} - _NEVER_READ, set(), dict[str, str]()
    while waiting:
        seen.add(name := waiting.pop())
        if (top := _top(name)) == _OURS:  # its packages export every algorithm, and a result depends on few
            parts |= {f"{parent}.__init__": _read(parent, exports=False)[0] for parent in _parents(name)}
        elif _version(top):
            parts[f"the library {top}"] = _version(top)
        if top in named or not _version(top):
            parts[name], imported = _read(name)
            waiting |= imported - seen
    return parts


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


@cache
def _file_hash(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _top(name: str) -> str:
    return name.partition(".")[0]


def _parents(name: str) -> list[str]:
    return [name.rsplit(".", count)[0] for count in range(1, name.count(".") + 1)]


@cache
def _spec(name: str) -> machinery.ModuleSpec | None:
    """Find a module without importing it or its parents."""
    if parent := name.rpartition(".")[0]:
        finders = filter(None, map(pkgutil.get_importer, _folders(parent)))
        return next(filter(None, (finder.find_spec(name) for finder in finders)), None)
    try:
        return util.find_spec(name)
    except (ImportError, ValueError):
        return None


def _folders(package: str) -> list[str]:
    return list(getattr(_spec(package), "submodule_search_locations", None) or ())


def _roots(top: str) -> set[Path]:
    """The folders in which a top-level module or package lies. Those of Python itself lie in none."""
    spec = _spec(top)
    places = _folders(top) or ([spec.origin] if spec and spec.has_location and spec.origin else [])
    return {Path(place).parent for place in places} - _STANDARD


@cache
def _version(top: str) -> str:
    """Empty unless an installer put the module where it is, which it does not in an editable install."""
    listed = re.compile(rf"^{re.escape(top)}[/.]", re.MULTILINE)
    installed = metadata.distributions(path=list(map(str, _roots(top))))
    return " ".join(sorted(one.version for one in installed if listed.search(one.read_text("RECORD") or "")))


@cache
def _read(name: str, *, exports: bool = True) -> tuple[str, set[str]]:
    """A module's hash, and the modules that it imports. Of ours, only imports from the toolkit count."""
    path = Path(getattr(_spec(name), "origin", None) or "")
    content = path.read_bytes() if path.is_file() else b""
    try:
        tree = ast.parse(content)
        tree.body = [each for each in tree.body if exports or not source.is_export(each)]
        names = list(source.imports(tree, name if _folders(name) else name.rpartition(".")[0]))
        hashed = source.syntax_hash(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # compiled, unfinished or too deep
        hashed, names = hashlib.sha256(content).hexdigest()[:16], []
    names = [n for n in names if _top(n) == _OURS] if _top(name) == _OURS else [*names, *_parents(name)]
    return hashed, {module for each in names for module in _modules(each, _top(name))}


def _modules(dotted: str, importer: str = "") -> list[str]:
    """The modules that a dotted name may load, other than Python's own."""
    if _top(dotted).endswith("*"):  # it may be any module that lies with the importer
        return _within(_folders(importer), f"{importer}.") or _within(_roots(importer), "")
    module = next(filter(_spec, [dotted, *_parents(dotted)]), "") if _roots(_top(dotted)) else ""
    member = _top(dotted.removeprefix(f"{module}.")) if module != dotted else ""
    is_our_package = _top(module) == _OURS and _folders(module)
    if is_our_package and callable(found := getattr(import_module(module), member, None)):
        return [found.__module__]  # depend on one export, and not on all
    return [module, *_within(_folders(module) if "*" in member else [], f"{module}.")] if module else []


def _within(folders: Iterable[str | Path], prefix: str) -> list[str]:
    names = [module.name for module in pkgutil.iter_modules(list(map(str, folders)), prefix)]
    return names + [inner for name in names for inner in _within(_folders(name), f"{name}.")]
