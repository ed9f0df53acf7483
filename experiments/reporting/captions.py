"""What a caption needs to stand alone: how the numbers came about, and what a metric left out."""

from collections.abc import Callable, Iterable

import numpy as np

from experiments.config.schema import TITLE
from experiments.reporting.grid import Grid
from experiments.reporting.looks import config_of
from experiments.reporting.parts import Picture, Table
from experiments.store.recipes import flat
from experiments.store.settings import StoredSetting
from mltoolkit import metrics

_LISTED = 12
_SCALINGS = {
    "none": "none",
    "minmax": "to [0, 1] by the training rows",
    "standard": "standardised by the training rows",
    "auto": "the bulk of the training rows to [0, 1], with the tails compressed",
}


def complete(part: Table | Picture, grid: Grid) -> None:
    """Give a part the notes on its grid, and on each metric that its caption or its first column names."""
    shown = [part.caption, *(row[0] for row in part.rows)] if isinstance(part, Table) else [part.caption]
    text = " ".join(shown).lower()
    named = [name for name in grid.results.metrics if metrics.get(name).title.lower() in text]
    part.notes = " ".join(filter(None, [part.notes, setup(grid), *(left_out(grid, name) for name in named)]))


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def setup(grid: Grid) -> str:
    """The split, the scaling, what else was done to the training rows, and how selectors were judged."""
    topics: dict[str, Callable[[StoredSetting], str]] = {
        "Split": lambda setting: _split(grid, setting),
        "Feature scaling": lambda setting: _SCALINGS[setting.recipe["scaling"]],
        "Training data": _steps,
        "Parameters": lambda setting: _tuning(grid, setting),
        "Selectors' judge": _judge,
        "Features kept": lambda setting: _kept(grid, setting),
    }
    said = {topic: _by_place(grid, describe) for topic, describe in topics.items()}
    return " ".join(f"{topic}: {text}." for topic, text in said.items() if text)


def _by_place(grid: Grid, describe: Callable[[StoredSetting], str]) -> str:
    """One description if it holds throughout, else each with the data sets or algorithms that it is for."""
    places: dict[str, set[tuple[str, str]]] = {}
    for dataset, algorithm, setting in grid:
        places.setdefault(describe(setting), set()).add((dataset, algorithm))
    everywhere = {place for its in places.values() for place in its}
    phrases = []
    for text, its in places.items():
        rows = [row for row in grid.datasets if any(row == place[0] for place in its)]
        columns = [column for column in grid.algorithms if any(column == place[1] for place in its)]
        if its == everywhere:
            where = ""
        elif its == {place for place in everywhere if place[0] in rows}:
            where = f" on {listed(rows)}"
        elif its == {place for place in everywhere if place[1] in columns}:
            where = f" for {listed(columns)}"
        elif its == {(row, column) for row, column in everywhere if row in rows and column in columns}:
            where = f" for {listed(columns)} on {listed(rows)}"
        else:
            where = f" for {listed(f'{column} on {row}' for row, column in sorted(its))}"
        phrases += [text + where] if text else []
    return "; ".join(phrases[:_LISTED]) + ("; and others" if len(phrases) > _LISTED else "")


def _split(grid: Grid, setting: StoredSetting) -> str:
    split, count = setting.recipe["split"], len(setting.results)
    split = split.get("splitter", split)
    if folds := split.get("folds"):
        kind = "stratified " if "Stratif" in split["class"] else ""
        text = f"{count // folds} × " * (count > folds) + f"{folds}-fold {kind}cross-validation"
    elif share := split.get("train_share"):
        text = f"{count} random hold-out{'s' * (count > 1)} with {100 * share:g}% of the rows for training"
    elif split["class"] == "Files":
        text = "the data set's own training and test files"
    else:
        text = f"{count} split{'s' * (count > 1)} by {split['class']}"
    seeds = sorted({record.recipe["seed"] for record in grid.records(setting)})
    grouped = ", keeping groups together" if setting.data.source.get("groups") else ""
    return f"{text}{grouped} (seed{'s' * (len(seeds) > 1)} {listed(map(str, seeds))})"


def _steps(setting: StoredSetting) -> str:
    protocol, steps = setting.recipe["protocol"], []
    if protocol.get("train_share", 1) != 1:
        steps.append(f"{100 * protocol['train_share']:g}% of the rows")
    if protocol.get("missing"):
        steps.append(f"{100 * protocol['missing']:g}% missing labels ({protocol.get('meaning')})")
    if protocol.get("noise"):
        steps.append(f"{100 * protocol['noise']:g}% label noise")
    if protocol.get("pca"):
        steps.append(f"PCA ({protocol['pca']:g})")
    return ", ".join(steps)


def _tuning(grid: Grid, setting: StoredSetting) -> str:
    return "tuned on each split's training rows" if grid.records(setting)[0].details.get("tuned") else ""


def _judge(setting: StoredSetting) -> str:
    if not (judge := setting.recipe["protocol"].get("classifier")):
        return ""
    defaults = setting.defaults.get(judge["class"], {})
    shipped = config_of(judge["class"])
    told = [
        f"{key}={value['class'] if isinstance(value, dict) and 'class' in value else value}"
        for key, value in judge.items()
        if key != "random_state" and (key in shipped or value != defaults.get(key, value))
    ]
    return str(shipped.get(TITLE, judge["class"])) + (f" ({', '.join(told)})" if told else "")


def _kept(grid: Grid, setting: StoredSetting) -> str:
    protocol, records = setting.recipe["protocol"], grid.records(setting)
    if not protocol.get("classifier"):
        return ""
    own = (value for key, value in flat(setting.recipe["algorithm"]).items() if key.endswith("n_features"))
    count = protocol.get("n_features") or next(own, None)
    if not isinstance(count, int) or any("n_features" in str(r.details.get("tuned")) for r in records):
        text = "as many as the selector chooses"
    elif all(len(record.details.get("ranked_features", ())) > count for record in records):
        text = f"the top {count}"
    else:
        text = f"the top {count} (all, where there are no more)"
    curves = (curve for name, curve in records[0].curves.items() if name.startswith("curve/"))
    if curve := next(curves, None):
        text += f", and {curve['steps'][0]} to {curve['steps'][-1]} along the curve"
    return text


def left_out(grid: Grid, name: str) -> str:
    """How many rows or labels a metric could not be computed for, summed over the splits."""
    metric = metrics.get(name)
    if metric.skips is None:
        return ""
    full = metric.skips(np.ones((1, 2), bool))  # an answer for the row, or one for each label
    of_labels, counts = len(full) == 2, {}
    for dataset in grid.datasets:
        pairs = set()
        for setting in (each for row, _, each in grid if row == dataset):
            splits = grid.results.records[setting.id]
            rows = sum(grid.results.test_sizes[setting.results[split]] for split in splits)
            total = setting.data.labels * len(splits) if of_labels else rows
            pairs.add((int(grid.results.statistics(setting, name).left_out), total))
        if pairs and (most := max(pairs))[0]:
            counts[dataset] = f"{'up to ' * (len(pairs) > 1)}{most[0]:,} of {most[1]:,}"
    if not counts:
        return ""
    kind = "positive" if metric.takes_scores else "true or predicted positive"
    kind += " or no negative" if full.any() else ""
    what = (
        f"a label on a split where it has no {kind} test row"
        if of_labels
        else f"test rows with no {kind} label"
    )
    (first, count), *others = counts.items()
    places = [
        f"{count} {'label-splits' if of_labels else 'rows'} on {first}",
        *(f"{n} on {d}" for d, n in others),
    ]
    return f"{metric.title} leaves out {what}: {listed(places)}."
