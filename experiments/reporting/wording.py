"""How metrics and their means are written, in the terminal and in the report."""

from experiments.store.settings import StoredSetting
from experiments.store.table import Results
from mltoolkit import metrics
from mltoolkit.evaluation.table import CURVE_MEAN


def higher_is_better(name: str) -> bool:
    return metrics.get(name.removeprefix(CURVE_MEAN)).higher_is_better


def title(name: str) -> str:
    heading = f"{metrics.get(name.removeprefix(CURVE_MEAN)).title} {'↑' if higher_is_better(name) else '↓'}"
    return heading + (" along the curve" if name.startswith(CURVE_MEAN) else "")


def mean_text(results: Results, setting: StoredSetting, name: str, digits: int = 3) -> str:
    found = results.statistics(setting, name)
    if not found.defined:
        return "undefined" if results.records[setting.id] else "missing"
    return f"{found.mean:.{digits}f}" + (f" ± {found.std:.{digits}f}" if found.defined > 1 else "")
