"""How metrics and their means are written, in the terminal and in the report."""

from collections.abc import Mapping
from typing import NamedTuple

from experiments.store.frames import Frames
from mltoolkit import metrics
from mltoolkit.evaluation.table import CURVE_MEAN


class Measure(NamedTuple):
    """A metric, or its mean along the feature curve, under its `name` in the table of values."""

    name: str
    title: str
    higher_is_better: bool
    meaning: str = ""
    """For a caption, where the title does not say it."""

    @property
    def sign(self) -> int:
        """The factor that makes higher values the better ones."""
        return 1 if self.higher_is_better else -1


def measure(name: str, known: Mapping[str, metrics.Metric] = {}) -> Measure:
    """`known` are a sweep's metrics, among which may be a user's own that cannot be imported."""
    plain = name.removeprefix(CURVE_MEAN)
    metric = known.get(plain) or metrics.get(plain)
    title = f"{metric.title} {'↑' if metric.higher_is_better else '↓'}" + " along the curve" * (name != plain)
    return Measure(name, title, metric.higher_is_better)


def measures(frames: Frames) -> list[Measure]:
    return [measure(name, frames.metrics) for name in frames.metrics]


def mean_text(frames: Frames, setting: str, name: str, digits: int = 3) -> str:
    mean, std, defined = (frames.summary[each].get((setting, name), 0) for each in ("mean", "std", "defined"))
    if not defined:
        return "undefined" if frames.settings.at[setting, "finished"] else "missing"
    return f"{mean:.{digits}f}" + f" ± {std:.{digits}f}" * int(defined > 1)
