"""Label new rows with a saved model."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.config.cli import absolute, check_not_input, class_names, parse_options, run_command
from experiments.config.hashing import digest
from experiments.config.reading import ReadingOptions
from experiments.reporting.writers.spreadsheet import Block, Format, Table, format_of

_TAGS = re.compile("(predicted )*labels")
_BLOCK_CELLS = 2**22


@dataclass
class Options(ReadingOptions):
    """python -m experiments.predict model=FILE input=FILE output=FILE [id=COLUMN] [probabilities=true]

    Reads rows in any format, matching their columns by name, and writes a row for each: the predicted
    labels, then each label's score, or with probabilities=true its probability. The output's suffix
    chooses its format: .csv, .tsv, .xlsx, .parquet, .jsonl or .json. Only an earlier output is overwritten.

    threshold=0.3     predicts exactly the labels whose probability is above it
    top_k=3           predicts each row's best labels, the best first
    id=COLUMN         is copied to the output's first column, as text; groups=COLUMN does the same
    text=[...]        what the model's columns of text are called in this file, or their positions
    images=[...]      the same for its pictures, whose paths are relative to this file
    drop=[...]        columns that are not to be read
    tag_separator=;   what to write between two predicted labels
    separator, decimal, header, sheet, encoding
                      as the keys dataset.* of a run. The model remembers those that it was trained with,
                      and uses those that fit the file; give another value, or null, to overrule one
    trusted=MODULE.CLASS,...  the classes of your own that the model may hold
    pickle=true       loads a model that was saved with it; the file can then run any code"""

    model: str
    input: str
    output: str
    probabilities: bool = False
    threshold: Any = None
    top_k: int | None = None
    trusted: str = ""
    pickle: bool = False
    id: str | None = None


def main(arguments: list[str]) -> None:
    options = parse_options(Options, [word.removeprefix("dataset.") for word in arguments])
    import numpy as np

    from mltoolkit import load_model
    from mltoolkit.core.files import open_atomically
    from mltoolkit.core.validation import check_count, check_share
    from mltoolkit.datasets._reading import Reading
    from mltoolkit.kernels.threads import blocks
    from mltoolkit.models.named import NamedModel

    output, reading = absolute(options.output), options.reading()
    check_not_input(output, options.input, options.model)
    form = format_of(output)
    if options.id is not None and reading.setdefault("groups", options.id) != options.id:
        raise ValueError("id and groups both name the column to carry through; give one of them")
    if options.top_k is not None:
        check_count("top_k", options.top_k)
    if has_threshold := options.threshold is not None:
        check_share("threshold", options.threshold)
        if options.top_k:
            raise ValueError("threshold and top_k both say which labels to predict; give one of them")
    trusted = class_names(options.trusted)
    model = NamedModel.of(load_model(absolute(options.model), trusted=trusted, pickle=options.pickle))
    if (options.probabilities or has_threshold) and not hasattr(model.pipeline, "predict_proba"):
        raise ValueError("this model has no probabilities; train it with algorithm=auto or calibrated")
    if digest(str(output)) in model.sources or not _may_replace(output, form):
        raise ValueError(
            f"{output} is the model's data, or else no earlier output of predict, and would be overwritten; "
            "name another `output`, or delete the file"
        )
    given = Reading(tag_separator=reading.pop("tag_separator", None)).tag_separator
    delimiter = None if form.has_lists and given is None else _delimiter(model.label_names, given)
    rows = model._new_rows(absolute(options.input), reading)
    X, blank = model._matrix(rows.inputs)
    # Each name is guarded: a spreadsheet may split the cell of labels at a semicolon.
    names, length = list(map(form.as_text, model.label_names)), X.shape[0]
    size = _BLOCK_CELLS / len(names)

    def block(part: slice) -> Block:
        chosen, values = [], np.empty((part.stop - part.start, len(names)), order="F")  # as Parquet takes it
        for piece in blocks(len(values), size):
            sets, values[piece] = _predicted(model.pipeline, X[part][piece], options)
            chosen += sets
        for row in blank[part].nonzero()[0]:
            chosen[row] = []
        tags = [[names[j] for j in row] for row in chosen]
        ids = [] if rows.ids is None else [list(map(form.as_text, rows.ids[part]))]
        return [*ids, tags if delimiter is None else list(map(delimiter.join, tags))], values

    # Until the end, Parquet keeps 2 kB for each column of each block. This length makes the sum least.
    parts = blocks(length, max(size, (170 * length) ** 0.5) if output.suffix.lower() == ".parquet" else size)
    header = _header([] if rows.ids is None else [reading["groups"]], model.label_names)
    with open_atomically(output) as file:
        form.write(file, Table(list(map(form.as_text, header)), length, map(block, parts)))
    print(f"Wrote {length} rows to {output}")


def _predicted(pipeline: Any, X: Any, options: Options) -> tuple[list[Any], Any]:
    """The columns of each row's labels, and the numbers to write beside them."""
    from mltoolkit.core.scores import label_probabilities, scores_and_sets

    (scores, sets), has_threshold = scores_and_sets(pipeline, X), options.threshold is not None
    chances = label_probabilities(pipeline, X) if options.probabilities or has_threshold else scores
    if options.top_k:
        chosen = [(-row).argsort(kind="stable")[: options.top_k].tolist() for row in scores]
    else:
        chosen = [row.nonzero()[0] for row in (chances > options.threshold if has_threshold else sets)]
    return chosen, chances if options.probabilities else scores


def _delimiter(names: list[str], given: str | None) -> str:
    if given is None:
        return next((mark for mark in ";|," if not any(mark in name for name in names)), "\n")
    if holders := [name for name in names if given in name]:
        raise ValueError(f"the label {holders[0]!r} holds the tag_separator {given!r}; give another")
    return given


def _header(carried: list[str], labels: list[str]) -> list[str]:
    """The labels keep their names, and the columns before them give way."""
    tags = _unlike("labels", "predicted ", [*labels, *carried])
    return [*(_unlike(name, "input ", [tags, *labels]) for name in carried), tags, *labels]


def _unlike(name: str, prefix: str, taken: list[str]) -> str:
    return _unlike(prefix + name, prefix, taken) if name in taken else name


def _may_replace(path: Path, form: Format) -> bool:
    """Whether the file is absent, empty or an output: labels, and then a column of scores for each."""
    if not path.exists() or not path.stat().st_size:
        return True
    try:
        frame = form.start(path)
        (frame,) = frame.values() if isinstance(frame, dict) else [frame]  # an output has one sheet
        place = frame.columns.get_loc(max(filter(_TAGS.fullmatch, frame.columns[:2]), key=len))
        scores = frame.iloc[:, place + 1 :]
        scores.astype(float)
        cells = {cell if isinstance(cell, str) else "\n".join(cell) for cell in frame.iloc[:, place]}
    except Exception:  # each reader has its own kinds, and what none can read is no output
        return False
    is_data = scores.astype(str).isin(["0", "1"]).all(axis=None)
    label = re.compile("|".join(map(re.escape, sorted(scores.columns, key=len, reverse=True))))
    # Around the names there is nothing, and between them one separator, whichever it was.
    parts = [label.split(cell) for cell in cells]
    between = {part for each in parts for part in each[1:-1]}
    are_labels = not any(each[0] or each[-1] for each in parts) and len(between) <= 1 and "" not in between
    return are_labels and not is_data


if __name__ == "__main__":
    run_command(main)
