"""One start of a Hydra launcher, in a process group of its own."""

import json
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from experiments.execution import processes
from mltoolkit.core.files import write_atomically

Launcher = dict[str, Any] | None
"""The config of one of Hydra's launchers; None for the basic one, which runs one job at a time."""


class Launch:
    local = True

    def __init__(
        self, launcher: Launcher, folder: Path, jobs: list[int], early: processes.Process | None = None
    ) -> None:
        """`early` is a child that waits for its folder."""
        # Hydra's start of a job takes longer than a small fit, so jobs that run in turn share one.
        started, following = (jobs, []) if launcher else (jobs[:1], jobs[1:])
        settings = {
            "mode": "MULTIRUN",
            **({"launcher": launcher} if launcher else {}),
            "sweeper": {"params": {"job": ",".join(map(str, started))}},
            "sweep": {"dir": str(folder / "hydra").replace("${", r"\${"), "subdir": "."},
            "output_subdir": None,
        }
        group = None if launcher else "basic"
        defaults = ["_self_", {"override hydra/launcher": group}, {"override hydra/job_logging": "stdout"}]
        config = {"defaults": defaults, "job": None, "following": following, "hydra": settings}
        write_atomically(folder / "launch.yaml", json.dumps(config, ensure_ascii=False).encode())
        self.log = folder / "launcher.log"
        with self.log.open("ab") as log:
            if early and early.stdin and early.poll() is None:
                with suppress(OSError):  # it has died just now
                    early.stdin.write(json.dumps(str(folder)).encode() + b"\n")
                    early.stdin.flush()
                    self.process = early
                    return
            self.process = processes.start("child", str(folder), log=log)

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
        processes.stop(self.process)
