"""Evaluate algorithms on data sets: `python -m experiments.run +sweep=quickstart`."""

import os
import sys

from experiments.config.cli import run_command
from experiments.config.composing import compose_sweep
from experiments.config.showing import asks_to_show, show


def main(arguments: list[str]) -> int:
    if asks_to_show(arguments):
        show(arguments)
        return 0
    try:
        sweep = compose_sweep(arguments)
        if sweep.configs[0].debug:
            os.environ["HYDRA_FULL_ERROR"] = "1"  # or run_command would cut a ValueError down to its message
        from experiments.execution.study import Study  # the numerical stack, which --help does without

        study = Study(sweep)
        if sweep.configs[0].dry_run:
            study.list_jobs()
            return 0
        return study.run()
    except KeyboardInterrupt:
        print("\nStopped. Finished splits are stored: run the same command again to go on.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    run_command(main)
