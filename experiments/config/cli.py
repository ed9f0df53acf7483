"""What the commands share: `key=value` options, suggestions, and errors without a traceback."""

import atexit
import dataclasses
import difflib
import gc
import logging
import os
import re
import shlex
import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import yaml

from experiments.config.literals import literal_or_text

Options = TypeVar("Options")


def unknown(kind: str, name: str, valid: Iterable[str]) -> ValueError:
    """The error for a misspelt name, with the nearest valid one."""
    valid = sorted(valid)
    nearest = difflib.get_close_matches(name, valid, n=1, cutoff=0)
    hint = f" Did you mean '{nearest[0]}'? Valid: {', '.join(valid)}" if valid else " There are none."
    return ValueError(f"unknown {kind} '{name}'.{hint}")


def unquoted(text: str) -> str:
    """Drop the inner quotes that Hydra's users put around paths."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def words(text: str) -> list[str]:
    """The items of `a,b` or `[a,b]`."""
    return [word.strip() for word in text.removeprefix("[").removesuffix("]").split(",")]


def class_names(text: str) -> list[str]:
    """The items of `trusted=`."""
    return [unquoted(word) for word in words(text) if word]


def absolute(path: str) -> Path:
    return Path(path).expanduser().resolve()


def check_not_input(output: Path, *inputs: str | None) -> None:
    if output.is_dir():
        raise ValueError(f"{output} is a folder; name a file")
    if any(given and absolute(given) == output for given in inputs):
        raise ValueError(f"{output} is an input and would be overwritten; name another file")


def shell_line(words: list[str]) -> str:
    """Quote for this system's shell. On Windows that is cmd, which knows only double quotes."""
    return " ".join(map(_for_cmd if sys.platform == "win32" else shlex.quote, words))


def _for_cmd(word: str) -> str:
    # Backslashes count double before a quote, and %NAME% is expanded even inside quotes.
    escapes = {'"': '""', "%": '"^%"', "": ""}
    escaped = re.sub(r'(\\*)("|%|\Z)', lambda found: 2 * found[1] + escapes[found[2]], word)
    return word if re.fullmatch(r"[\w+=:./\\-]+", word) else f'"{escaped}"'


def command(name: str, output_dir: Path, *arguments: str) -> str:
    """A command line that works when pasted into the shell that started this one."""
    python = Path(sys.executable)
    line = [str(python.relative_to(Path.cwd()) if python.is_relative_to(Path.cwd()) else python)]
    if os.environ.get("PATH", "").split(os.pathsep)[0] == str(python.parent):
        line = ["python"]
    line += ["-m", f"experiments.{name}", *arguments]
    return shell_line(line if output_dir == absolute("outputs") else [*line, f"output_dir={output_dir}"])


def as_typed(name: str, arguments: list[str]) -> str:
    """A command line for the record. Values under `hydra.` are left out, as they may be secrets."""
    shown = (re.sub(r"(?s)^([+~]*hydra(?:\.[^=]*)?=).*", r"\1...", word) for word in arguments)
    return shell_line(["python", "-m", f"experiments.{name}", *shown])


def parse_options(schema: type[Options], arguments: list[str]) -> Options:
    """Fill a dataclass from `key=value` words. Its docstring is the help; text fields are taken as typed."""
    fields = {field.name: field for field in dataclasses.fields(schema)}  # type: ignore[arg-type]
    if {"-h", "--help"} & set(arguments):
        print(schema.__doc__)
        raise SystemExit(0)
    values = {}
    for argument in arguments:
        key, equals, text = argument.lstrip("+").partition("=")
        if key not in fields:
            raise unknown("option", key, fields)
        if not equals:
            raise ValueError(f"write {key}=VALUE")
        values[key] = _typed(key, unquoted(text), fields[key].type)
    for name, field in fields.items():
        if name not in values and field.default is dataclasses.MISSING:
            raise ValueError(f"{name}=... is required; see --help")
    return schema(**values)


def _typed(key: str, text: str, kind: Any) -> Any:
    if kind in (str, str | None):
        return text
    if kind not in (bool, int, int | None):
        return literal_or_text(text)
    wanted, called = (bool, "true or false") if kind is bool else (int, "a whole number")
    if type(value := literal_or_text(text, yaml.safe_load)) is not wanted:
        raise ValueError(f"{key} must be {called}, got '{text}'")
    return value


def collect_garbage_rarely() -> None:
    """The stack's imports make objects that live to the end. Scanning them takes a quarter of a short run."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def run_command(main: Callable[[list[str]], int | None]) -> NoReturn:
    """Run a command's `main`. Bad input and file trouble end with one message and exit code 2."""
    collect_garbage_rarely()
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a notebook's streams lack it, and take any character
            stream.reconfigure(errors="replace")
    try:
        sys.exit(main(sys.argv[1:]) or 0)
    except KeyboardInterrupt:
        sys.exit(130)
    except (ValueError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR"):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
