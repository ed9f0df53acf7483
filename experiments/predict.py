"""Label new rows with a saved model."""

import csv
import io
from dataclasses import dataclass
from typing import Any

from experiments.config.cli import absolute, check_not_input, class_names, parse_options, run_command
from experiments.config.reading import ReadingOptions
from experiments.reporting.writers.spreadsheet import spreadsheet_text


@dataclass
class Options(ReadingOptions):
    """python -m experiments.predict model=FILE input=FILE output=FILE [id=COLUMN] [probabilities=true]

    Reads rows in any format, matching their columns by name, and writes a CSV with a line for each: the
    predicted labels, then each label's score. A Calibrated model can give probabilities instead.

    id=COLUMN         is copied to the output's first column, as text; groups=COLUMN does the same
    text=[...]        what the model's columns of text are called in this file, or their positions
    drop=[...]        columns that are not to be read
    tag_separator=;   what to write between two predicted labels
    separator, decimal, header, sheet, encoding
                      as the keys dataset.* of a run. The model remembers those that it was trained with;
                      give another value, or null, to overrule one
    trusted=MODULE.CLASS,...  the classes of your own that the model may hold"""

    model: str
    input: str
    output: str
    probabilities: bool = False
    trusted: str = ""
    id: str | None = None


def main(arguments: list[str]) -> None:
    options = parse_options(Options, [word.removeprefix("dataset.") for word in arguments])
    from mltoolkit import load_model
    from mltoolkit._files import write_atomically
    from mltoolkit.datasets._reading import Reading
    from mltoolkit.models.named import NamedModel

    output, reading = absolute(options.output), options.reading()
    check_not_input(output, options.input, options.model)
    if options.id is not None and reading.setdefault("groups", options.id) != options.id:
        raise ValueError("id and groups both name the column to carry through; give one of them")
    model = NamedModel.of(load_model(absolute(options.model), trusted=class_names(options.trusted)))
    if options.probabilities and not hasattr(model.pipeline, "predict_proba"):
        raise ValueError("this model has no probabilities; train it with algorithm=calibrated")
    given = Reading(tag_separator=reading.pop("tag_separator", None)).tag_separator
    delimiter = _delimiter(model.label_names, given)
    rows = model._new_rows(absolute(options.input), reading)
    X = model._matrix(rows.inputs)
    scores = model.decision_function(X)
    values = model.predict_proba(X) if options.probabilities else scores
    carried = {} if rows.ids is None else {reading["groups"]: rows.ids}
    write_atomically(output, _as_csv(carried, model.label_names, delimiter, scores > 0, values).encode())
    print(f"Wrote {len(scores)} rows to {output}")


def _delimiter(names: list[str], given: str | None) -> str:
    if given is None:
        return next((mark for mark in ";|," if not any(mark in name for name in names)), "\n")
    if holders := [name for name in names if given in name]:
        raise ValueError(f"the label {holders[0]!r} holds the tag_separator {given!r}; give another")
    return given


def _as_csv(carried: dict[str, Any], names: list[str], delimiter: str, predicted: Any, values: Any) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    tags = "predicted labels" if "labels" in [*carried, *names] else "labels"
    first = [f"input {name}" if name in names else name for name in carried]
    writer.writerow(map(spreadsheet_text, [*first, tags, *names]))
    for place, (chosen, row) in enumerate(zip(predicted, values.tolist(), strict=True)):
        # Each name is guarded: a spreadsheet may split this cell at a semicolon.
        labels = delimiter.join(spreadsheet_text(names[j]) for j in chosen.nonzero()[0])
        writer.writerow([*(spreadsheet_text(ids[place]) for ids in carried.values()), labels, *row])
    return buffer.getvalue()


if __name__ == "__main__":
    run_command(main)
