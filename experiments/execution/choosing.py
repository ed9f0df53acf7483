"""The executor that a command asks for."""

import logging
import time
import uuid
from pathlib import Path

from experiments.config.hydra_settings import Launcher
from experiments.execution.executor import Executor
from experiments.execution.pool import Pool
from experiments.store.manifests import folder_name


def executor_for(launcher: Launcher, output_dir: Path, sweep: str, debug: bool) -> Executor:
    if debug:
        logging.getLogger(__name__).warning(
            "debug=true: all splits are fitted in this process, with no launcher. Stored results are kept."
        )
        return Executor()
    name = folder_name(sweep).replace("%2E", ".").replace("%", "_").lstrip(".")  # Slurm reads % as a pattern
    logs = output_dir / "logs" / name / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    if not launcher.slurm:
        return Pool(logs, launcher.n_jobs)
    from experiments.execution.slurm import Slurm  # submitit is an extra

    return Slurm(logs, launcher.slurm)
