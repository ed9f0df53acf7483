"""The generated tables of docs/reproduction.md and docs/beyond.md."""

from experiments.reproduce.command import Options, main

__all__ = ["Options", "main"]
