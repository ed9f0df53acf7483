"""What a caption needs to stand alone: how the numbers came about, and what a metric left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from experiments.config.schema import TITLE
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Section, Table
from experiments.reporting.titles import config_of

_LISTED = 12
_CAPTION = 130
"""The characters in two lines of an article, after "Table 1:"."""
_SENTENCE_END = re.compile(r"(?<=\.)(?<!\b(?:al|vs|[A-Z][a-z])\.) (?![a-z(\d])")  # not as in St. Louis
_SCALINGS = {
    "none": "none",
    "minmax": "to [0, 1] by the training rows",
    "standard": "standardised by the training rows",
    "auto": "to [0, 1] by the training rows (outliers compressed)",
}


def standing_alone(sections: list[Section], grid: Grid, condition: str = "") -> list[Section]:
    """Files are read without the page, so each part gets the notes on its grid and the metrics it names."""
    how = setup(grid)
    notes = {metric.title.lower(): left_out(grid, name) for name, metric in grid.frames.metrics.items()}
    for part in (each for section in sections for each in section.parts if not isinstance(each, str)):
        heads = [*part.header, *(row[0] for row in part.rows)] if isinstance(part, Table) else []
        shown, (caption, rest) = (
            " ".join([part.caption, *heads]).lower(),
            divided(part.caption, len(condition)),
        )
        part.caption = f"{caption.removesuffix('.')} {condition}." if condition else caption
        part.notes = " ".join(filter(None, [rest, how, *(notes[title] for title in notes if title in shown)]))
    return [replace(section, condition=condition) for section in sections]


def divided(text: str, reserved: int = 0) -> tuple[str, str]:
    """The first sentence, or its first clause if it would exceed two lines; and the rest, for a note."""
    caption, *rest = _SENTENCE_END.split(text, maxsplit=1)
    if len(caption) + reserved > _CAPTION and (clause := re.match(r"(.*?)[:;] (?![^()]*\))(.)(.*)", caption)):
        caption, rest = f"{clause[1]}.", [clause[2].upper() + clause[3], *rest]
    return caption, " ".join(rest)


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def setup(grid: Grid) -> str:
    """The split, the scaling, what else was done to the training rows, and how selectors were judged."""
    topics: dict[str, Callable[[Any, pd.DataFrame], str]] = {
        "Split": _split,
        "Feature scaling": lambda cell, _: _SCALINGS[cell.recipe["scaling"]],
        "Label cells known, which alone are scored": lambda cell, _: f"{cell.known:.1%}" * (cell.known < 1),
        "Training data": _steps,
        "Parameters": _tuning,
        "Classifier on the selected features": _judge,
        "Features kept": partial(_kept, grid.frames.curves),
    }
    said = {topic: _by_place(grid, describe) for topic, describe in topics.items()}
    unshared = " Splits that some settings lack are left out of all." * bool(grid.cells["unshared"].any())
    return " ".join(f"{topic}: {text}." for topic, text in said.items() if text) + unshared


def _by_place(grid: Grid, describe: Callable[[Any, pd.DataFrame], str]) -> str:
    """One description if it holds throughout, else each with the data sets or algorithms that it is for."""
    said = {(cell.row, cell.column): describe(cell, grid.details[cell.Index]) for cell in grid}
    phrases = []
    for text in filter(None, dict.fromkeys(said.values())):
        its = sorted(place for place in said if said[place] == text)
        rows = [row for row in grid.datasets if any(row == place[0] for place in its)]
        columns = [column for column in grid.algorithms if any(column == place[1] for place in its)]
        regions = {
            "": len(said),
            f" on {listed(rows)}": sum(row in rows for row, _ in said),
            f" for {listed(columns)}": sum(column in columns for _, column in said),
            f" for {listed(columns)} on {listed(rows)}": sum(a in rows and b in columns for a, b in said),
            f" for {listed(f'{column} on {row}' for row, column in its)}": len(its),
        }
        phrases.append(text + next(where for where, size in regions.items() if size == len(its)))
    return "; ".join(phrases[:_LISTED]) + ("; and others" if len(phrases) > _LISTED else "")


def _part(cell: Any, prefix: str) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in cell.recipe.items() if key.startswith(prefix)}


def _split(cell: Any, splits: pd.DataFrame) -> str:
    split, count = _part(cell, "split.splitter.") or _part(cell, "split."), cell.splits
    if folds := split.get("folds"):
        kind = "stratified " if "Stratif" in split["class"] else ""
        text = f"{count // folds} × " * (count > folds) + f"{folds}-fold {kind}cross-validation"
    elif share := split.get("train_share"):
        text = f"{counted(count, 'random hold-out')} with {100 * share:g}% of the rows for training"
    elif split["class"] == "Files":
        text = "the data set's own training and test files"
    else:
        text = f"{counted(count, 'split')} by {split['class']}"
    seeds = sorted(set(splits["seed"]))
    grouped = ", keeping groups together" if cell.source.get("groups") else ""
    return f"{text}{grouped} (seed{'s' * (len(seeds) > 1)} {listed(map(str, seeds))})"


def _steps(cell: Any, _: pd.DataFrame) -> str:
    protocol, steps = _part(cell, "protocol."), ["the data set's weak labels"] * cell.has_weak_labels
    if protocol.get("train_share", 1) != 1:
        steps.append(f"{100 * protocol['train_share']:g}% of the rows")
    if protocol.get("missing"):
        steps.append(f"{100 * protocol['missing']:g}% missing labels ({protocol.get('meaning')})")
    if protocol.get("noise"):
        steps.append(f"{100 * protocol['noise']:g}% label noise")
    if protocol.get("single_positive"):
        steps.append("one positive label per row")
    if protocol.get("candidates"):
        steps.append(f"false labels up to {protocol['candidates']} candidates per row")
    if protocol.get("unknown"):
        steps.append(f"{100 * protocol['unknown']:g}% of the label cells hidden")
    if protocol.get("unknown_as"):
        steps.append(f"unknown cells read as {protocol['unknown_as']}")
    if protocol.get("pca"):
        steps.append(f"PCA ({protocol['pca']:g})")
    return ", ".join(steps)


def _tuning(_: Any, splits: pd.DataFrame) -> str:
    return "tuned on each split's training rows" if splits["details"].iloc[0].get("tuned") else ""


def _judge(cell: Any, _: pd.DataFrame) -> str:
    if not (judge := _part(cell, "protocol.classifier.")):
        return ""
    defaults, shipped = cell.defaults.get(judge["class"], {}), config_of(judge["class"])
    own = {key.removesuffix(".class"): value for key, value in judge.items()}  # an object goes by its class
    told = [
        f"{key}={value}"
        for key, value in own.items()
        if key not in ("random_state", "_target_") and (key in shipped or value != defaults.get(key, value))
    ]
    return str(shipped.get(TITLE, judge["class"])) + (f" ({', '.join(told)})" if told else "")


def _kept(curves: pd.DataFrame, cell: Any, splits: pd.DataFrame) -> str:
    if "protocol.classifier.class" not in cell.recipe:
        return ""
    own = (value for key, value in _part(cell, "algorithm.").items() if key.endswith("n_features"))
    count, details = cell.recipe.get("protocol.n_features") or next(own, None), splits["details"]
    if not isinstance(count, int) or any("n_features" in str(each.get("tuned")) for each in details):
        text = "as many as the selector chooses"
    elif all(len(each.get("ranked_features", ())) > count for each in details):
        text = f"the top {count}"
    else:
        text = f"the top {count} (all, where there are no more)"
    curves = curves[(curves["setting"] == cell.Index) & (curves["split"] == splits.index[0])]
    steps = curves.loc[curves["curve"].str.startswith("curve/"), "step"]
    return f"{text}, and {steps.min():.0f} to {steps.max():.0f} along the curve" if len(steps) else text


def left_out(grid: Grid, name: str) -> str:
    """How many rows or labels a metric could not be computed for, summed over the splits."""
    metric = grid.frames.metrics[name]
    if metric.skips is None:
        return ""
    full = metric.skips(np.ones((1, 2), bool))  # an answer for the row, or one for each label
    of_labels, pairs = len(full) == 2, defaultdict(set)
    for cell in grid:
        total = cell.labels * cell.finished if of_labels else grid.details[cell.Index]["test_rows"].sum()
        pairs[cell.row].add((grid.frames.summary["left_out"][cell.Index, name], total))
    places: list[str] = []
    for dataset, its in pairs.items():
        unit = "" if places else " label-splits" if of_labels else " rows"
        if (most := max(its))[0]:
            places.append(f"{'up to ' * (len(its) > 1)}{most[0]:,} of {most[1]:,}{unit} on {dataset}")
    kind = "positive" if metric.takes_scores or not metric.keeps_predicted else "true or predicted positive"
    kind += " or no negative" if full.any() else ""
    what = "a label on a split where it has no {} test row" if of_labels else "test rows with no {} label"
    return f"{metric.title} leaves out {what.format(kind)}: {listed(places)}." if places else ""
