"""`guard.py PARENT WORKER` kills a worker, and all that it started, once either process has ended.

It is a process, because a thread of the worker would never run while a fit holds the GIL.
"""

import os
import sys
import time

import psutil

if __name__ == "__main__":
    parent, worker = map(int, sys.argv[1:])
    try:
        while (own := psutil.Process(worker)).parent() == psutil.Process(parent) and own.status() != "zombie":
            time.sleep(0.25)
    finally:
        getattr(os, "killpg", os.kill)(worker, 9)  # Windows has no process groups
