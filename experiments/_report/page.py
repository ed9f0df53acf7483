"""Writing a report: one self-contained page, and every table and figure as files."""

import base64
import shutil
import tempfile
from html import escape
from pathlib import Path

from experiments._report import formats
from experiments._report.parts import Picture, Section, Table

_DPI = 150
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1b1b;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1, h2, p, summary, figcaption { overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
nav a { margin-right: 1rem; color: #0072b2; display: inline-block }
details, figure { margin: 1.2rem 0 }
summary { cursor: pointer }
small { color: #666 }
.scroll { overflow-x: auto }
table { border-collapse: collapse; margin: .5rem 0; font-size: 14px; font-variant-numeric: tabular-nums;
        border-block: 2px solid #444 }
th, td { padding: .2rem .6rem; text-align: left }
th { border-bottom: 1px solid #444; vertical-align: bottom }
tbody tr:nth-child(even) { background: #f4f4f4 }
.number { text-align: right }
img { max-width: 100%; display: block }
"""


def write_report(title: str, sections: list[Section], folder: Path) -> Path:
    """Replace `folder` as a whole, so that it never mixes two reports. Returns the page."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch, "report")
        for kind in ("tables", "figures"):
            (draft / kind).mkdir(parents=True)
        (draft / "index.html").write_text(_page(title, sections, draft), "utf-8")
        names = [part.name for section in sections for part in section.parts if isinstance(part, Table)]
        (draft / "tables" / "all.tex").write_text(formats.latex_document(names), "utf-8")
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return folder / "index.html"


def _page(title: str, sections: list[Section], folder: Path) -> str:
    sections = [section for section in sections if section.parts]
    links = " ".join(f'<a href="#s{i}">{escape(section.title)}</a>' for i, section in enumerate(sections))
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1><nav>{links}</nav>",
    ]
    for i, section in enumerate(sections):
        lines.append(f'<h2 id="s{i}">{escape(section.title)}</h2>')
        for part in section.parts:
            if isinstance(part, str):
                lines.append(f"<p>{escape(part)}</p>")
            else:
                lines.append(_table(part, folder) if isinstance(part, Table) else _picture(part, folder))
    return "\n".join([*lines, "</html>"])


def _table(table: Table, folder: Path) -> str:
    for suffix, write in [("tex", formats.latex), ("md", formats.markdown), ("csv", formats.comma_separated)]:
        (folder / "tables" / f"{table.name}.{suffix}").write_text(write(table), "utf-8")
    summary = f"<summary>{escape(table.caption)} <small>tables/{table.name}</small></summary>"
    return f"<details{'' if table.folded else ' open'}>{summary}{formats.html_table(table)}</details>"


def _picture(picture: Picture, folder: Path) -> str:
    path = folder / "figures" / f"{picture.name}.png"
    for target in (path, path.with_suffix(".pdf")):
        picture.figure.savefig(target, dpi=_DPI, bbox_inches="tight")
    content, caption = path.read_bytes(), escape(picture.caption)
    width = int.from_bytes(content[16:20]) * 96 // _DPI  # from the PNG header, in CSS pixels
    source = f"data:image/png;base64,{base64.b64encode(content).decode()}"
    image = f'<img width="{width}" alt="{caption}" src="{source}">'
    return f"<figure>{image}<figcaption>{caption} <small>figures/{picture.name}</small></figcaption></figure>"
