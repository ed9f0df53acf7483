"""An experiment's saved views, on which the printed links open.

MLflow documents no format for them: this is what its UI writes, and a test in a browser holds us to it.
"""

import base64
import json
import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from experiments.config.hashing import digest
from experiments.tracking.runs import CONTENT, REPORT
from experiments.tracking.showing import named

State: TypeAlias = dict[str, Any]

_TAG, _OURS = "mlflow.sharedViewState.", "mltoolkit"
_RESULTS, _CHARTS, _REPORTS = "mltoolkit-results", "mltoolkit-charts", "mltoolkit-reports"
_MAX_VIEWS, _MAX_CHARTS = 30, 60


def links(address: str, experiment: Any) -> dict[str, str]:
    """By what they open on. The front page would open the GenAI view, which shows no runs."""
    page = f"{address}/#/experiments/{experiment.experiment_id}/runs?workflowType=machine_learning"
    if _TAG + _RESULTS not in experiment.tags:
        return {"runs": page}
    charts = _CHARTS if _TAG + _CHARTS in experiment.tags else _RESULTS
    found = {"table": _RESULTS, "charts": f"{charts}&compareRunsMode=CHART"}
    found |= {"report": _REPORTS} if _TAG + _REPORTS in experiment.tags else {}
    return {name: f"{page}&viewStateShareKey={key}" for name, key in found.items()}


def save_results(client: Any, experiment: str, runs: list[Any], swept: list[str]) -> None:
    """A view of all the settings' `runs`, and one per data set, since a chart cannot tell those apart."""
    views = {_RESULTS: ("Results", _Shown(runs, swept).state(f"tags.`{CONTENT}` != ''"))}
    names = [*dict.fromkeys(run.data.params["dataset"] for run in runs)]
    for place, name in enumerate(names[:_MAX_VIEWS] if len(names) > 1 else []):
        quote = '"' if "'" in name else "'"
        shown = _Shown([run for run in runs if run.data.params["dataset"] == name], swept)
        state = shown.state(f"params.dataset = {quote}{name}{quote}")
        views[_CHARTS + (f"-{digest(name)}" if place else "")] = f"Results on {name}", state
    _save(client, experiment, views)


def save_reports(client: Any, experiment: str) -> None:
    state = {"searchFilter": f"tags.`{REPORT}` != ''", "selectedColumns": []}
    _save(client, experiment, {_REPORTS: ("Reports", state)})


def _save(client: Any, experiment: str, views: dict[str, tuple[str, State]]) -> None:
    """When a user saves over a view, the UI drops our mark, and the view is theirs from then on."""
    present, now = client.get_experiment(experiment).tags, int(time.time() * 1000)
    for key, (name, state) in views.items():
        mark = digest([name, state])
        if _TAG + key not in present or json.loads(present[_TAG + key]).get(_OURS, mark) != mark:
            packed = "deflate;" + base64.b64encode(zlib.compress(json.dumps(state).encode())).decode()
            envelope = {"name": name, "createdAt": now, "updatedAt": now, "state": packed, _OURS: mark}
            client.set_experiment_tag(experiment, _TAG + key, json.dumps(envelope))


@dataclass
class _Shown:
    runs: list[Any]
    swept: list[str]

    def state(self, search: str) -> State:
        widths = dict(self._columns())
        return {
            "searchFilter": search,
            "orderByKey": "params.`dataset`",
            "orderByAsc": True,
            "selectedColumns": [*widths, "attributes.`Source`"],
            "columnOrder": [*widths, "duration"],
            "columnWidths": widths,
            "runsHiddenMode": "SHOW_ALL",
            **self._layout(),
        }

    def _values(self, param: str) -> set[str]:
        return {run.data.params[param] for run in self.runs if param in run.data.params}

    def _named(self, kind: str) -> list[str]:
        return [*dict.fromkeys(key for run in self.runs for key in named(run, kind))]

    def _columns(self) -> Iterator[tuple[str, int]]:
        """With their widths in pixels. The first two cannot be hidden; of the date, the status is left."""
        yield from {"attributes.`Run Name`": 120, "runDateAndNestInfo": 44}.items()
        for key in ["dataset", "algorithm", *self.swept]:
            if values := self._values(key):
                yield f"params.`{key}`", max(94, _width([key, *values]))
        yield from ((f"metrics.`{key}`", _width([key])) for key in self._named("metrics"))
        yield "attributes.`Dataset`", 200

    def _charts(self) -> list[State]:
        """One of each kind comes first, so that all kinds are on the first screen."""
        metrics, errors = self._named("metrics"), self._named("errors")
        axes = [key for key in self.swept if len(values := self._values(key)) > 1 and _numbers(values)]
        effects: list[State] = [
            {"type": "SCATTER", "xaxis": {"key": x, "type": "PARAM"}, "yaxis": {"key": y, "type": "METRIC"}}
            for x in sorted(axes, key="seed".__eq__)
            for y in metrics
        ]
        curves: list[State] = [
            {"type": "LINE", "metricKey": key, "xAxisKey": "step", "scaleType": "linear", "lineSmoothness": 0}
            for key in sorted(self._named("curves"), key=lambda key: not key.startswith("curve/"))
        ]
        together: list[State] = [
            {"type": "BAR", "metricKey": key, "selectedMetricKeys": errors} for key in errors[:1]
        ]
        bars: list[State] = [{"type": "BAR", "metricKey": key} for key in metrics]
        return [*effects[:1], *curves[:1], *together, *effects[1:], *curves[1:], *bars]

    def _layout(self) -> State:
        """The UI adds a chart for every other metric, in a section for its prefix. Those start closed."""
        common = {
            "metricSectionId": "Results",
            "deleted": False,
            "isGenerated": False,
            "runsCountToCompare": 100,
        }
        charts = [{"uuid": digest(chart), **common, **chart} for chart in self._charts()][:_MAX_CHARTS]
        prefixes = {key.rpartition("/")[0] for run in self.runs for key in run.data.metrics} - {"", "Results"}
        sections = [
            {"uuid": name, "name": name, "display": name == "Results", "isReordered": True, "columns": 2}
            for name in ["Results", "Model metrics", *sorted(prefixes), "System metrics"]
        ]
        return {"compareRunCharts": charts, "compareRunSections": sections, "isAccordionReordered": True}


def _width(texts: Iterable[str]) -> int:
    return min(240, 26 + 7 * max(map(len, texts)))


def _numbers(texts: set[str]) -> bool:
    try:
        return all(abs(float(text)) < float("inf") for text in texts)
    except ValueError:
        return False
