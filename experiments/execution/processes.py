"""The processes that a run starts, each in a group of its own. This module is quick to import."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any

Process = subprocess.Popen[bytes]


def start(module: str, *arguments: str, log: IO[bytes] | None = None) -> Process:
    """Run a module of this package. Its standard input stays open for as long as we live."""
    output: Any = log or subprocess.DEVNULL
    return subprocess.Popen(
        [sys.executable, "-X", "faulthandler", "-m", f"experiments.execution.{module}", *arguments],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )


def stop(process: Process | None) -> None:
    if process is None or process.stdin is None or process.stdin.closed:
        return
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.communicate()


def take_stdin() -> IO[bytes]:
    """Move the parent's pipe to a private descriptor, and leave an empty standard input.

    On Windows a pending read blocks all other use of the pipe, and NumPy's libraries touch stdin on loading.
    """
    pipe, empty = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    return os.fdopen(pipe, "rb", 0)


def end_with_parent(pipe: IO[bytes]) -> None:
    """The parent holds the pipe open. When it is killed, no worker may stay behind."""
    while pipe.read(1):
        pass
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
