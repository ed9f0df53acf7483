"""`load_results`: the stored results as the table that users read."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from experiments.naming.keys import swept_groups
from experiments.naming.names import Names, outdated_notices
from experiments.store.frames import read_sweeps


def load_results(
    sweep: str | Sequence[str] = "adhoc",
    output_dir: str | os.PathLike[str] = "outputs",
    *,
    metrics: Sequence[str] | None = None,
    reuse_stale: bool = False,
) -> pd.DataFrame:
    """The stored results of a sweep, as the table that `mltoolkit.compare` returns.

    Parameters
    ----------
    sweep : str or list of str, default="adhoc"
        The name of a sweep or of an ``experiment=``, or several to join.
    output_dir : path, default="outputs"
        The folder that the sweep was run with.
    metrics : list of str, optional
        Any metrics; those that were not stored are computed from the stored scores and sets. By default, all
        that the runs asked for. Your own metric goes by its dotted name.
    reuse_stale : bool, default=False
        Whether to keep settings whose results come from older code than those of the others.

    Returns
    -------
    pandas.DataFrame
        The columns ``dataset``, ``algorithm``, ``seed``, ``split``, ``metric`` and ``value``, and one for
        each key that varies, such as ``algorithm.k``. Such a column has the key's own type, with a tuple for
        a list, and is empty where a setting lacks the key.

    Warns
    -----
    UserWarning
        If a setting is unfinished. The table has a row for each split that it did finish. Also if
        settings of older code are left out.

    Examples
    --------
    >>> import experiments.run
    >>> arguments = ["algorithm=mlknn", "algorithm.k=5,10", "split.folds=2", "experiment=near"]
    >>> experiments.run.main(arguments)  # doctest: +ELLIPSIS
    near: 2 setting(s), ...
    >>> table = experiments.load_results("near")
    >>> precision = table[table["metric"] == "average_precision"]
    >>> precision.groupby("algorithm.k")["value"].mean().round(1).to_dict()
    {5: 0.8, 10: 0.8}
    """
    sweeps, asked = ([each] if isinstance(each, str) else each for each in (sweep, metrics or []))
    frames = read_sweeps(Path(output_dir).expanduser(), sweeps, asked, reuse_stale)
    for notice in outdated_notices(frames):
        warnings.warn(notice, stacklevel=2)
    settings, names = frames.settings, Names(frames.settings)
    if unfinished := [names.setting[each] for each in settings.index[~settings["complete"]]]:
        more = f" and {len(unfinished) - 3} more" if len(unfinished) > 3 else ""
        which = ", ".join(unfinished[:3]) + more
        warnings.warn(f"splits are missing for {which}; the table has their finished ones", stacklevel=2)
    keys = [key for key in names.keys.varying() if key != "seed"]
    swept = settings[["dataset", "algorithm", *keys]].join(pd.DataFrame(swept_groups(settings)))
    table = frames.values.join(swept.assign(seed=settings["seed"]), on="setting")
    return table[[*swept, "seed", "split", "metric", "value"]]
