"""Turn a sweep's result files into tables, figures and a page."""

import sys
from dataclasses import dataclass

from experiments.config.cli import absolute, parse_options, run_command, words


@dataclass
class Options:
    """python -m experiments.report sweep=NAME[,NAME] [control=ALGORITHM] [metrics=a,b] [output_dir=outputs]

    Writes <output_dir>/reports/NAME/index.html, with tables/ and figures/ beside it, and attaches them to
    the sweep's MLflow experiment. The control of the tests is the first algorithm unless given. Any metric
    may be asked for: it is computed from the stored scores."""

    sweep: str = "adhoc"
    control: str | None = None
    metrics: str | None = None
    output_dir: str = "outputs"


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    from experiments.reporting.build import build_report
    from experiments.store.manifests import sweep_names
    from experiments.tracking.tracker import Tracker

    output_dir = absolute(options.output_dir)
    sweeps = [options.sweep] if options.sweep in sweep_names(output_dir) else words(options.sweep)
    page = build_report(
        output_dir, sweeps, words(options.metrics) if options.metrics else None, options.control
    )
    print(f"Report: {page}")
    try:
        for sweep in sweeps:
            Tracker(output_dir, sweep).attach(page.parent, f"report of {' + '.join(sweeps)}")
    except Exception as error:  # the report stands without MLflow
        print(f"It was not attached in MLflow: {str(error)[:300]}", file=sys.stderr)


if __name__ == "__main__":
    run_command(main)
