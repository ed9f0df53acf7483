"""Label new rows with a saved model."""

import csv
import io
from dataclasses import dataclass
from typing import Any

from experiments.config.cli import absolute, check_not_input, class_names, parse_options, run_command
from experiments.reporting.writers.spreadsheet import spreadsheet_text


@dataclass
class Options:
    """python -m experiments.predict model=FILE input=FILE output=FILE [probabilities=true] [trusted=...]

    Reads rows in any format, matching their columns by name, and writes a CSV with a line for each: the
    predicted labels, then each label's score. A Calibrated model can give probabilities instead.
    trusted=MODULE.CLASS,... names the classes of your own that the model may hold."""

    model: str
    input: str
    output: str
    probabilities: bool = False
    trusted: str = ""


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    from mltoolkit import load_model
    from mltoolkit._files import write_atomically
    from mltoolkit.datasets._unlabelled import rows_of_file
    from mltoolkit.models.named import NamedModel

    output = absolute(options.output)
    check_not_input(output, options.input, options.model)
    model = NamedModel.of(load_model(absolute(options.model), trusted=class_names(options.trusted)))
    if options.probabilities and not hasattr(model.pipeline, "predict_proba"):
        raise ValueError("this model has no probabilities; train it with algorithm=calibrated")
    X = rows_of_file(absolute(options.input), model.columns)
    scores = model.decision_function(X)
    values = model.predict_proba(X) if options.probabilities else scores
    write_atomically(output, _as_csv(model.label_names, scores > 0, values).encode())
    print(f"Wrote {len(scores)} rows to {output}")


def _as_csv(names: list[str], predicted: Any, values: Any) -> str:
    delimiter = next((mark for mark in ";|," if not any(mark in name for name in names)), "\n")
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(["predicted labels" if "labels" in names else "labels", *map(spreadsheet_text, names)])
    for chosen, row in zip(predicted, values.tolist(), strict=True):
        # Each name is guarded: a spreadsheet may split this cell at a semicolon.
        writer.writerow([delimiter.join(spreadsheet_text(names[j]) for j in chosen.nonzero()[0]), *row])
    return buffer.getvalue()


if __name__ == "__main__":
    run_command(main)
