"""The docs' generated tables and figures."""

from experiments.reproduce.command import Options, main

__all__ = ["Options", "main"]
