"""The commands, `python -m experiments.<name>`, and `load_results`. The subpackages are private."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.results import load_results

__all__ = ["load_results"]


def __getattr__(name: str) -> Any:
    """Every command imports this package, and `--help` must not wait for the numerical stack."""
    if name != "load_results":
        raise AttributeError(f"module 'experiments' has no attribute '{name}'")
    from experiments.results import load_results

    return load_results
