"""Writing a report: one self-contained page, and every table and figure as files."""

import base64
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jinja2
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from experiments.reporting import mathematics
from experiments.reporting.parts import Picture, Section, Table
from experiments.reporting.writers import formats, latex
from experiments.reporting.writers.typesetting import typeset
from mltoolkit.core.files import replace_own_files

_DPI = 216
_PIXELS_PER_INCH = 144
"""Figures are drawn for print, and the page shows them half as large again."""
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)


class _Image(NamedTuple):
    width: int
    data: str


def write_report(title: str, sections: list[Section], folder: Path, means: Table | None = None) -> Path:
    """Replace the report in `folder`, and leave the user's own files there. Returns the page."""
    sections = [section for section in sections if section.parts]
    parts = [part for section in sections for part in section.parts if not isinstance(part, str)]
    _make_names_unique(parts)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch, "report")
        tables = [part for part in parts if isinstance(part, Table)]
        _write_tables(tables, draft / "tables", folder.name)
        if means is not None:
            (draft / "tables" / "means.csv").write_text(formats.comma_separated(means), "utf-8")
        pages = typeset(draft / "tables" / "all.tex") if tables else {}
        pictures = [part for part in parts if isinstance(part, Picture)]
        images = _write_pictures(pictures, draft / "figures", folder.name)
        page = _TEMPLATES.get_template("page.html.j2").render(
            title=title,
            folder=f"{folder.parent.name}/{folder.name}",
            sections=sections,
            images=images,
            pages=pages,
            html_table=formats.html_table,
        )
        (draft / "index.html").write_text(mathematics.in_page(page), "utf-8")
        replace_own_files(draft, folder)
    return folder / "index.html"


def _make_names_unique(parts: list[Table | Picture]) -> None:
    """Users name some parts, by their data sets and diagnostics."""
    taken: set[tuple[type, str]] = {(Table, "all"), (Table, "means")}
    for part in parts:
        while (type(part), part.name.lower()) in taken:
            part.name += "_"
        taken.add((type(part), part.name.lower()))


def _write_tables(tables: list[Table], folder: Path, report: str) -> None:
    folder.mkdir(parents=True)
    for table in tables:
        for suffix, write in [
            ("tex", partial(latex.table, report=report)),
            ("md", formats.markdown),
            ("csv", formats.comma_separated),
        ]:
            (folder / f"{table.name}.{suffix}").write_text(write(table), "utf-8")
    (folder / "all.tex").write_text(latex.document([table.name for table in tables]), "utf-8")


def _laid_out(figure: Figure) -> Bbox:
    """Layout takes most of a figure's time, so it is done once for all formats."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    return figure.get_tightbbox().padded(0.02)


def _write_pictures(pictures: list[Picture], folder: Path, report: str) -> dict[str, _Image]:
    folder.mkdir(parents=True)
    images = {}
    for picture in pictures:
        mathematics.in_figure(picture.figure)
        box = _laid_out(picture.figure)
        for suffix in ("png", "pdf"):
            picture.figure.savefig(folder / f"{picture.name}.{suffix}", dpi=_DPI, bbox_inches=box)
        (folder / f"{picture.name}.tex").write_text(latex.figure(picture, report), "utf-8")
        if picture.data is not None:
            (folder / f"{picture.name}.csv").write_text(formats.values(picture.data), "utf-8")
        content = (folder / f"{picture.name}.png").read_bytes()
        width = (
            int.from_bytes(content[16:20]) * _PIXELS_PER_INCH // _DPI
        )  # from the PNG header, in CSS pixels
        images[picture.name] = _Image(width, base64.b64encode(content).decode())
    return images
