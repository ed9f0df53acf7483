"""Time the toolkit against scikit-learn, SciPy, NumPy, its peers and another checkout."""

import math
import os
import statistics
import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from experiments.config.cli import parse_options, unknown

_HEADINGS = "work", "data", "baseline", "ours, s", "baseline, s", "ratio", "MB", "AP", "P@1", "notes"


@dataclass
class Options:
    """python -m experiments.bench [cases=a,b] [datasets=a,b] [threads=1] [repeats=7] [stride=1]
                                [against=CHECKOUT] [peers=DIR] [data_dir=DIR]

    Times our side and each baseline in turn, on the same data and number of threads, and prints Markdown.
    The default cases are textbook, tuned, threads, metrics, mlknn, curve, ldfm, br, ecc, tuning, reading and
    kernels. On request there are br_many, lsdm_many and plus_many, with a thousand labels, and plus, large,
    wide, growth, commands, start and settings.
    `datasets` replaces each case's own, and `stride=4` takes every fourth label. `against` adds another
    checkout as a baseline of the classifiers and of reading. `peers` is a folder into which libmultilabel and
    napkinxc were installed with `pip install --target`, since the first replaces our LIBLINEAR."""

    cases: str = "textbook,tuned,threads,metrics,mlknn,curve,ldfm,br,ecc,tuning,reading,kernels"
    datasets: str | None = None
    threads: int = 1
    repeats: int = 7
    stride: int = 1
    against: str | None = None
    peers: str | None = None
    data_dir: str | None = None


def _line(*cells: str) -> None:
    print("|", " | ".join([*cells, *[""] * (len(_HEADINGS) - len(cells))]), "|", flush=True)


def _compare(rows: Any) -> None:
    ratios = defaultdict(list)
    for row in rows:
        for name, other in (row.theirs or {"": ""}).items():
            sides, times = [row.ours], [f"{row.ours.seconds:.3g}", "", ""]
            if not isinstance(other, str):
                sides.append(other)
                ratios[row.work, name].append(ratio := other.seconds / row.ours.seconds)
                times[1:] = f"{other.seconds:.3g}", f"{ratio:.{1 if ratio > 2 else 2}f}×"
            values = zip(
                *([*row.quality(side.result), math.nan, math.nan][:2] for side in sides), strict=True
            )
            quality = (" / ".join(f"{each:.4f}" for each in both if not math.isnan(each)) for both in values)
            notes = [side.note or "–" for side in sides] + ([other] if other and len(sides) == 1 else [])
            memory = " / ".join(f"{side.megabytes:,.0f}" for side in sides)
            _line(row.work, row.data, name, *times, memory, *quality, " / ".join(notes))
    for (work, name), found in ratios.items():
        if len(found) > 2:
            _line(work, "geometric mean", name, "", "", f"**{statistics.geometric_mean(found):.1f}×**")


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    from experiments.bench import cases, scale, waiting
    from experiments.bench.runner import Bench
    from mltoolkit.core.validation import check_count
    from mltoolkit.kernels.threads import thread_count

    tables: dict[str, Any] = {
        "textbook": cases.textbook,
        "tuned": cases.tuned,
        "threads": cases.threads,
        "plus": cases.plus,
        "lsdm_many": partial(cases.many_labels, "LSDM", 4),
        "plus_many": partial(cases.many_labels, "LSDMPlus", 1),
        "br": cases.binary_relevance,
        "br_many": cases.br_many,
        "ecc": cases.chains,
        "mlknn": cases.mlknn,
        "metrics": cases.ranking_metrics,
        "curve": cases.feature_curve,
        "ldfm": cases.ldfm,
        "tuning": cases.tuning,
    } | {case.__name__: case for case in (scale.large, scale.wide, scale.growth, scale.reading)}
    lists = {
        case.__name__: case for case in (scale.kernels, waiting.commands, waiting.settings, waiting.start)
    }
    names, threads = options.cases.split(","), thread_count(options.threads)
    for name in set(names) - {*tables, *lists}:
        raise unknown("case", name, [*tables, *lists])
    check_count("repeats", options.repeats)
    check_count("stride", options.stride)
    if options.against and not Path(options.against, "mltoolkit", "__init__.py").is_file():
        raise ValueError(f"against={options.against} is not a checkout: it has no package mltoolkit")
    if options.peers and not Path(options.peers).is_dir():
        raise ValueError(f"peers={options.peers} is not a folder")
    os.environ["NUMBA_NUM_THREADS"] = str(threads)  # the metrics take no n_jobs
    warnings.filterwarnings("ignore", module="sklearn")
    only = options.datasets.split(",") if options.datasets else None
    bench = Bench(
        threads, options.repeats, options.stride, options.data_dir, only, options.against, options.peers
    )
    if compared := [tables[name] for name in names if name in tables]:
        print("CPU seconds on one thread." if threads == 1 else f"Wall clock on {threads} threads.", end=" ")
        print("Warm medians. MB is the peak rise in memory, and a pair is ours / the baseline's.\n")
        _line(*_HEADINGS)
        _line(*["---"] * len(_HEADINGS))
        for case in compared:
            _compare(case(bench))
    for figure in [lists[name] for name in names if name in lists]:
        print()
        for text in figure(bench):
            print(f"- {text}", flush=True)
