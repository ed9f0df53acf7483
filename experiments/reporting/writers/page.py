"""Writing a report: one self-contained page, and its tables and figures as files."""

import base64
import io
import tempfile
from collections import defaultdict
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

from experiments.reporting import mathematics
from experiments.reporting.parts import Command, Picture, Section, Table
from experiments.reporting.writers import formats, latex
from experiments.reporting.writers.typesetting import typeset
from mltoolkit.core.files import replace_own_files

_DPI = 216
_PIXELS_PER_INCH = 144
"""Figures are drawn for print, and the page shows them half as large again."""
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)
_TEMPLATES.filters |= {"table": formats.html_table, "base64": lambda data: base64.b64encode(data).decode()}
_TEMPLATES.filters["width"] = lambda png: int.from_bytes(png[16:20]) * _PIXELS_PER_INCH // _DPI
_TEMPLATES.tests["command"] = lambda part: isinstance(part, Command)


def write_report(
    title: str,
    sections: list[Section],
    folder: Path,
    means: Table | None = None,
    scope: str = "",
    all_files: bool = False,
) -> Path:
    """Replace the report in `folder`, and leave the user's own files there. Returns the page.

    A format that is not among a part's `files` is written if the folder has it, so that none goes stale.
    """
    by_title = defaultdict(list)
    for section in (each for each in sections if each.parts or each.headline):
        by_title[section.title].append(section)
    parts = [part for section in sections for part in section.parts if not isinstance(part, str)]
    _make_names_unique(parts)
    contents = {id(part): _formats(part, folder.name) for part in parts}
    files = {
        path: content
        for part in parts
        for path, content in contents[id(part)].items()
        if all_files or path.endswith(part.files) or (folder / path).exists()
    }
    tables = [each.name for each in parts if isinstance(each, Table) and f"tables/{each.name}.tex" in files]
    files["tables/all.tex"] = latex.document(tables).encode()
    if means is not None:
        files["tables/means.csv"] = formats.comma_separated(means).encode()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        for path, content in files.items():
            Path(scratch, path).parent.mkdir(exist_ok=True)
            Path(scratch, path).write_bytes(content)
        page = _TEMPLATES.get_template("page.html.j2").render(
            title=title,
            scope=scope,
            folder=f"{folder.parent.name}/{folder.name}",
            topics=[*by_title.values()],
            contents=lambda part: contents[id(part)],
            files=files,
            pages=typeset(Path(scratch, "tables", "all.tex")) if tables else {},
        )
        Path(scratch, "index.html").write_text(mathematics.in_page(page), "utf-8")
        replace_own_files(Path(scratch), folder)
    return folder / "index.html"


def _make_names_unique(parts: list[Table | Picture]) -> None:
    """Users name some parts, by their data sets and diagnostics."""
    taken: set[tuple[type, str]] = {(Table, "all"), (Table, "means")}
    for part in parts:
        while (type(part), part.name.lower()) in taken:
            part.name += "_"
        taken.add((type(part), part.name.lower()))


def _formats(part: Table | Picture, report: str) -> dict[str, bytes]:
    """The content of each of its files, by the path in the report's folder."""
    if isinstance(part, Table):
        texts = {
            "tex": latex.table(part, report),
            "csv": formats.comma_separated(part),
            "md": formats.markdown(part),
        }
        return {f"tables/{part.name}.{suffix}": text.encode() for suffix, text in texts.items()}
    contents = _images(part.figure) | {"tex": latex.figure(part, report).encode()}
    if part.data is not None:
        contents["csv"] = formats.values(part.data).encode()
    return {f"figures/{part.name}.{suffix}": content for suffix, content in contents.items()}


def _images(figure: Figure) -> dict[str, bytes]:
    mathematics.in_figure(figure)
    if engine := figure.get_layout_engine():  # it takes most of a figure's time, so it is done only once
        engine.execute(figure)
        figure.set_layout_engine(None)
    box, buffers = figure.get_tightbbox().padded(0.02), {"pdf": io.BytesIO(), "png": io.BytesIO()}
    for suffix, buffer in buffers.items():
        figure.savefig(buffer, format=suffix, dpi=_DPI, bbox_inches=box)
    return {suffix: buffer.getvalue() for suffix, buffer in buffers.items()}
