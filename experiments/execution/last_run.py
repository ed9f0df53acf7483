"""Whether a command repeats the last one that finished, so that starting a worker early would only slow it.

It is a guess, and a wrong one costs a few seconds and nothing else. This module is quick to import.
"""

import json
from contextlib import suppress
from pathlib import Path

import platformdirs

from experiments.config.hashing import digest


def _note() -> Path:
    return platformdirs.user_cache_path("mltoolkit", appauthor=False) / "last-run.json"


def _command(arguments: list[str]) -> str:
    return digest([str(Path.cwd()), arguments])


def is_repeated(arguments: list[str]) -> bool:
    with suppress(OSError, ValueError, TypeError):
        command, output_dir = json.loads(_note().read_bytes())
        return command == _command(arguments) and Path(output_dir).is_dir()
    return False


def remember(arguments: list[str], output_dir: Path) -> None:
    with suppress(OSError):
        _note().parent.mkdir(parents=True, exist_ok=True)
        _note().write_text(json.dumps([_command(arguments), str(output_dir)]), "utf-8")
