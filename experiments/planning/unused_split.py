"""The notice for a key of `split=auto` that the split which it picks for a data set does not take."""

import logging
from collections import defaultdict

import hydra

from experiments.planning.setting import Setting
from mltoolkit.evaluation.splits import Auto, Files

_log = logging.getLogger(__name__)


def report_unused_split_keys(group: list[Setting]) -> None:
    """`group` holds the settings of one data set."""
    algorithms: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for setting in group:
        node, taken = setting.config.split, setting.splitter
        if hydra.utils.get_object(node["_target_"]) is not Auto:
            continue
        name = "the files' own split" if isinstance(taken, Files) else repr(taken)
        for key in Auto(**{key: node[key] for key in vars(Auto()) if key in node})._unused(taken):
            algorithms[key, name][setting.config.choices["algorithm"]] = None
    for (key, name), affected in algorithms.items():
        _log.warning(
            "%s: split.%s has no effect on %s, as split=auto takes %s; choose split=kfold or split=holdout",
            group[0].dataset_name,
            key,
            ", ".join(affected),
            name,
        )
