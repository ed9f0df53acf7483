"""Evaluate algorithms on data sets: `python -m experiments.run +sweep=quickstart`."""

import sys

import hydra

from experiments.config.cli import run_command
from experiments.config.composing import CONF, compose_sweep

_HYDRA_FLAGS = {"-h", "--help", "--hydra-help", "-c", "--cfg", "-i", "--info", "--version", "-sc"}


def main(arguments: list[str]) -> int:
    if _HYDRA_FLAGS & {argument.partition("=")[0] for argument in arguments}:
        hydra.main(str(CONF), "config", version_base="1.3")(lambda config: None)()
        return 0
    try:
        sweep = compose_sweep(arguments)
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
