"""Time the toolkit against scikit-learn, SciPy and NumPy."""

import itertools
import os
import statistics
import warnings
from dataclasses import dataclass
from typing import Any

from experiments.config.cli import parse_options, unknown

_HEADINGS = (
    "work",
    "data",
    "ours, s",
    "baseline, s",
    "ratio",
    "ours, MB",
    "baseline, MB",
    "ours, AP",
    "baseline, AP",
    "baseline's best form",
)


@dataclass
class Options:
    """python -m experiments.bench [cases=a,b] [datasets=a,b] [threads=-1] [repeats=7] [data_dir=DIR]

    Times our side and each baseline in turn, on the same data and number of threads, and prints Markdown.
    The default cases are textbook, tuned, threads, metrics, mlknn, curve, ldfm, br, ecc, tuning, commands,
    start and kernels. On request there are plus, large, wide, growth and settings.
    `datasets` replaces each case's own."""

    cases: str = "textbook,tuned,threads,metrics,mlknn,curve,ldfm,br,ecc,tuning,commands,start,kernels"
    datasets: str | None = None
    threads: int = -1
    repeats: int = 7
    data_dir: str | None = None


def _line(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _compare(rows: Any) -> None:
    for work, group in itertools.groupby(rows, lambda row: row.work):
        ratios, precisions = [], []
        for row in group:
            sides = row.ours, row.theirs
            ratios.append(row.theirs.seconds / row.ours.seconds)
            precisions.append([row.precision(side.result) for side in sides])
            times, memory = (
                (f"{side.seconds:.3g}" for side in sides),
                (f"{side.megabytes:.0f}" for side in sides),
            )
            quality = (f"{value:.3f}" for value in precisions[-1])
            _line(work, row.data, *times, f"{ratios[-1]:.1f}×", *memory, *quality, row.theirs.variant.strip())
        if len(ratios) > 2:
            means = (f"{statistics.fmean(side):.3f}" for side in zip(*precisions, strict=True))
            _line(
                work,
                "geometric mean",
                "",
                "",
                f"**{statistics.geometric_mean(ratios):.1f}×**",
                "",
                "",
                *means,
                "",
            )


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    from threadpoolctl import threadpool_limits

    from experiments.bench.cases import CASES, Bench
    from experiments.bench.scale import FIGURES
    from mltoolkit.core.validation import check_count
    from mltoolkit.kernels.threads import thread_count

    names, threads = options.cases.split(","), thread_count(options.threads)
    for name in set(names) - {*CASES, *FIGURES}:
        raise unknown("case", name, [*CASES, *FIGURES])
    check_count("repeats", options.repeats)
    os.environ["NUMBA_NUM_THREADS"] = str(threads)  # the metrics take no n_jobs
    warnings.filterwarnings("ignore", module="sklearn")
    bench = Bench(
        threads, options.repeats, options.data_dir, options.datasets.split(",") if options.datasets else None
    )
    print(f"{threads} thread(s). Warm medians; MB is the peak rise in memory, AP the average precision.\n")
    with threadpool_limits(threads):
        if compared := [CASES[name] for name in names if name in CASES]:
            _line(*_HEADINGS)
            _line(*["---"] * len(_HEADINGS))
            for case in compared:
                _compare(case(bench))
        for figure in [FIGURES[name] for name in names if name in FIGURES]:
            print()
            for text in figure(bench):
                print(f"- {text}", flush=True)
