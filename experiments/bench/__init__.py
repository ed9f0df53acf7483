"""The benchmark: baselines, cases and measuring."""

from experiments.bench.command import Options, main

__all__ = ["Options", "main"]
