"""One start of a Hydra launcher, in a process group of its own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from mltoolkit._files import write_atomically

Launcher = dict[str, Any] | None
"""The config of one of Hydra's launchers; None for the basic one, which runs one job at a time."""


class Launch:
    local = True

    def __init__(self, launcher: Launcher, folder: Path, jobs: list[int]) -> None:
        settings = {
            "mode": "MULTIRUN",
            **({"launcher": launcher} if launcher else {}),
            "sweeper": {"params": {"job": ",".join(map(str, jobs))}},
            "sweep": {"dir": str(folder / "hydra").replace("${", r"\${"), "subdir": "."},
            "output_subdir": None,
        }
        group = None if launcher else "basic"
        defaults = ["_self_", {"override hydra/launcher": group}, {"override hydra/job_logging": "stdout"}]
        config = {"defaults": defaults, "job": None, "hydra": settings}
        write_atomically(folder / "launch.yaml", json.dumps(config, ensure_ascii=False).encode())
        self.log = folder / "launcher.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-X", "faulthandler", "-m", "experiments.execution.child", str(folder)],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def running(self) -> bool:
        return self.process.poll() is None

    def may_still_report(self) -> bool:
        """Whether files that the ended workers wrote may not be visible yet."""
        return False

    def death(self) -> str:
        code = self.process.returncode
        how = f"by {signal.Signals(-code).name}" if code < 0 else f"with exit code {code}"
        return f"the worker ended {how} (out of memory, a crash or a kill); see also {self.log}"

    def stop(self) -> None:
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.communicate()
