"""Turn a sweep's result files into tables, figures and a page."""

import sys
from dataclasses import dataclass

import regex

from experiments.config.cli import absolute, as_typed, parse_options, run_command, unquoted, words


@dataclass
class Options:
    r"""python -m experiments.report [sweep=NAME[,NAME]] [control=ALGORITHM] [metrics=a,b]
    [names='{lsdm: Ours}'] [order=a,b] [algorithms=a,b] [decimals=4] [reuse_stale=true] [all_files=true]
    [output_dir=outputs]

    Writes <output_dir>/reports/NAME/index.html, with tables/ and figures/ beside it, and attaches them to
    the sweep's MLflow experiment. The control of the tests is the first algorithm unless given. Any metric
    may be asked for: it is computed from the stored scores. `names` renames algorithms, `order` says which
    come first, and `algorithms` shows only some. Each takes config names, titles or columns' headings.
    A name is text, unless it has the form names='{lsdm: math($\beta$-LSDM)}'.
    Settings that ran with older code than the others are left out, unless reuse_stale=true.
    Without `sweep`, it shows the last unnamed command. With `algorithms`, it has a folder of its own.
    all_files=true writes tables as LaTeX, CSV and Markdown, and figures as PDF, PNG, LaTeX and CSV."""

    sweep: str | None = None
    control: str | None = None
    metrics: str | None = None
    output_dir: str = "outputs"
    names: str | None = None
    order: str | None = None
    algorithms: str | None = None
    decimals: int | None = None
    reuse_stale: bool = False
    all_files: bool = False


def _columns(text: str | None) -> list[str]:
    """The items of `a,b`. A comma in brackets belongs to a heading, such as `lift (C=1, beta=0.1)`."""
    if text is None:
        return []
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    # The brackets may nest, as in math($f(a,b)$). Where one is never closed, it is a letter like any other.
    items = regex.findall(r"(?:^|,)((?:(\((?:[^()]|(?2))*\))|[^,])*)", text)
    return [unquoted(item.strip()) for item, _ in items]


def _names(text: str | None) -> dict[str, str]:
    if text is None:
        return {}
    inner = text.strip().removeprefix("{").removesuffix("}") if text.strip().startswith("{") else text
    pairs = [[unquoted(side.strip()) for side in item.split(":", 1)] for item in _columns(inner)]
    if not all(len(pair) == 2 and all(pair) for pair in pairs) or len(dict(pairs)) < len(pairs):
        raise ValueError(f"write names='{{lsdm: Ours, lift: Baseline}}', each algorithm once; got '{text}'")
    return dict(pairs)


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    from experiments.config.setting import UNNAMED
    from experiments.reporting.build import build_report
    from experiments.reporting.presentation import Presentation
    from experiments.store.frames import latest_settings, sweep_names
    from experiments.tracking.uploads import attach_report

    output_dir, named = absolute(options.output_dir), options.sweep or UNNAMED
    sweeps = [named] if named in sweep_names(output_dir) else words(named)
    columns = _names(options.names), _columns(options.order), _columns(options.algorithms)
    shown = Presentation(*columns, options.decimals)
    metrics = words(options.metrics) if options.metrics else None
    page = build_report(
        output_dir,
        sweeps,
        metrics,
        options.control,
        shown,
        options.reuse_stale,
        only=None if options.sweep else latest_settings(output_dir, UNNAMED),
        command=as_typed("report", arguments),
        all_files=options.all_files,
    )
    name = f"report of {' + '.join(sweeps)}"
    name += f", only {', '.join(sorted(shown.algorithms))}" if shown.algorithms else ""
    print(f"Report: {page}")
    try:
        for sweep in sweeps:
            attach_report(output_dir, sweep, page.parent, name)
    except Exception as error:  # the report stands without MLflow
        print(f"It was not attached in MLflow: {str(error)[:300]}", file=sys.stderr)


if __name__ == "__main__":
    run_command(main)
