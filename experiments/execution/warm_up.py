"""A process that compiles kernels on an idle core, while a worker that found none in the cache does so too.

It begins with what a job needs last, so the two meet in the middle.
"""

import os
import threading

from experiments.config.cli import collect_garbage_rarely
from experiments.execution.processes import end_with_parent, take_stdin


def main() -> None:
    collect_garbage_rarely()
    threading.Thread(target=end_with_parent, args=[take_stdin()], daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(19)  # the worker's fits are timed
    from mltoolkit._warm_up import compile_common_kernels

    compile_common_kernels()


if __name__ == "__main__":
    main()
