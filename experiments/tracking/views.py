"""An experiment's saved views, on which the printed links open.

MLflow documents no format for them: this is what its UI writes, and a test in a browser holds us to it.
"""

import base64
import json
import re
import time
import zlib
from typing import Any, TypeAlias

from experiments.config.hashing import digest
from experiments.tracking import content, tags
from experiments.tracking.experiment import Experiment, is_current

State: TypeAlias = dict[str, Any]

_TAG, _OURS = "mlflow.sharedViewState.", "mltoolkit"
_RESULTS, _CHARTS, _REPORTS = "mltoolkit-results", "mltoolkit-charts", "mltoolkit-reports"
_MAX_VIEWS, _MAX_CHARTS = 30, 60
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
_CURRENT = f"tags.`{tags.RETIRED}` IS NULL"
# Okabe and Ito's, which the colour-blind can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#b8ad00")


def links(address: str, experiment: Any) -> dict[str, str]:
    """By what they open on. The front page would open the GenAI view, which shows no runs."""
    page = f"{address}/#/experiments/{experiment.experiment_id}/runs?workflowType=machine_learning"
    if _TAG + _RESULTS not in experiment.tags:
        return {"runs": page}
    charts = _CHARTS if _TAG + _CHARTS in experiment.tags else _RESULTS
    found = {"table": _RESULTS, "charts": f"{charts}&compareRunsMode=CHART"}
    found |= {"report": _REPORTS} if _TAG + _REPORTS in experiment.tags else {}
    return {name: f"{page}&viewStateShareKey={key}" for name, key in found.items()}


def colour(run: Any, of_algorithm: int, of_setting: int) -> tags.Tags:
    """By its algorithm's place, or by its own if it is a line among others' curves. A colour is set once."""
    place = of_setting if _charted([run], "curves") else of_algorithm
    chosen = _COLOURS[place] if place < len(_COLOURS) else f"#{zlib.crc32(bytes(place)) & 0xBFBFBF:06x}"
    return {} if tags.COLOUR in run.data.tags else {tags.COLOUR: chosen}


def save_results(experiment: Experiment, runs: list[Any], swept: list[str]) -> None:
    """A view of all the settings' `runs`, and one per data set, since a chart cannot tell those apart."""
    runs = [run for run in runs if tags.CONTENT in run.data.tags and "dataset" in run.data.params]
    runs = list(filter(is_current, runs))
    views = {_RESULTS: ("Results", _state(runs, swept, f"tags.`{tags.CONTENT}` != ''"))}
    names = [*dict.fromkeys(run.data.params["dataset"] for run in runs)]
    for place, name in enumerate(names[:_MAX_VIEWS] if len(names) > 1 else []):
        its = [run for run in runs if run.data.params["dataset"] == name]
        state = _state(its, swept, "params.dataset = " + (f'"{name}"' if "'" in name else f"'{name}'"))
        views[_CHARTS + (f"-{digest(name)}" if place else "")] = f"Results on {name}", state
    _save(experiment, views)


def save_reports(experiment: Experiment) -> None:
    state = {"searchFilter": f"tags.`{tags.REPORT}` != '' AND {_CURRENT}", "selectedColumns": []}
    _save(experiment, {_REPORTS: ("Reports", state)})


def _save(experiment: Experiment, views: dict[str, tuple[str, State]]) -> None:
    """When a user saves over a view, the UI drops our mark, and the view is theirs from then on."""
    present, now = experiment.client.get_experiment(experiment.id).tags, int(time.time() * 1000)
    for key, (name, state) in views.items():
        mark = digest([name, state])
        if _TAG + key not in present or json.loads(present[_TAG + key]).get(_OURS, mark) != mark:
            packed = "deflate;" + base64.b64encode(zlib.compress(json.dumps(state).encode())).decode()
            envelope = {"name": name, "createdAt": now, "updatedAt": now, "state": packed, _OURS: mark}
            experiment.client.set_experiment_tag(experiment.id, _TAG + key, json.dumps(envelope))


def _state(runs: list[Any], swept: list[str], search: str) -> State:
    params = {
        key: {run.data.params[key] for run in runs if key in run.data.params}
        for key in ["dataset", "algorithm", *swept]
    }
    notices = [text for run in runs if (text := run.data.tags.get(tags.NOTICES))]
    widths = {  # in pixels. The first two columns cannot be hidden; of the date, the status is left
        "attributes.`Run Name`": 120,
        "runDateAndNestInfo": 44,
        **({f"tags.`{tags.NOTICES}`": max(94, _width(*notices))} if notices else {}),
        **{f"params.`{key}`": max(94, _width(key, *values)) for key, values in params.items() if values},
        **{f"metrics.`{key}`": min(110, _width(key)) for key in _charted(runs, "metrics")},
        "attributes.`Dataset`": 200,
    }
    axes = [key for key in swept if all(map(_NUMBER.fullmatch, params[key]))]
    # The UI adds a chart for every other metric, in a section for its prefix. Those start closed.
    prefixes = {key.rpartition("/")[0] for run in runs for key in run.data.metrics} - {"", "Results"}
    return {
        "searchFilter": f"{search} AND {_CURRENT}",
        "orderByKey": "params.`dataset`",
        "orderByAsc": True,
        "selectedColumns": [*widths, "attributes.`Source`"],
        "columnOrder": [*widths, "duration"],
        "columnWidths": widths,
        "runsHiddenMode": "SHOW_ALL",
        "compareRunCharts": _charts(runs, axes)[:_MAX_CHARTS],
        "compareRunSections": [
            {"uuid": name, "name": name, "display": name == "Results", "isReordered": True, "columns": 2}
            for name in ["Results", "Model metrics", *sorted(prefixes), "System metrics"]
        ],
        "isAccordionReordered": True,
    }


def _charts(runs: list[Any], axes: list[str]) -> list[State]:
    """A metric and the declared errors against each swept key come first, with one of the curves."""
    metrics, errors = _charted(runs, "metrics"), _charted(runs, "errors")
    effects: list[State] = [
        {"type": "SCATTER", "xaxis": {"key": x, "type": "PARAM"}, "yaxis": {"key": y, "type": "METRIC"}}
        for x in sorted(axes, key="seed".__eq__)
        for y in [*metrics[:1], *errors, *metrics[1:]]
        if len({run.data.params.get(x) for run in runs if y in run.data.metrics} - {None}) > 1
    ]
    curves: list[State] = [
        {"type": "LINE", "metricKey": key, "xAxisKey": "step", "scaleType": "linear", "lineSmoothness": 0}
        for key in sorted(_charted(runs, "curves"), key=lambda key: not key.startswith("curve/"))
    ]
    together: list[State] = [
        {"type": "BAR", "metricKey": key, "selectedMetricKeys": errors} for key in errors[:1]
    ]
    bars: list[State] = [{"type": "BAR", "metricKey": key} for key in metrics]
    common = {"metricSectionId": "Results", "deleted": False, "isGenerated": False, "runsCountToCompare": 100}
    first = 1 + len(errors)
    charts = [*effects[:first], *curves[:1], *together, *effects[first:], *curves[1:], *bars]
    return [{"uuid": digest(chart), **common, **chart} for chart in charts]


def _charted(runs: list[Any], kind: str) -> list[str]:
    """The keys of the runs' `metrics`, `curves` or `errors`."""
    keys: list[str] = []
    for run in runs:
        names = json.loads(run.data.tags.get(tags.CHARTED, "{}")).get(kind, [])
        keys += [key for key in content.valid_keys(names).values() if key in run.data.metrics]
    return [*dict.fromkeys(keys)]


def _width(*texts: str) -> int:
    return min(240, 26 + 7 * max(map(len, texts)))
