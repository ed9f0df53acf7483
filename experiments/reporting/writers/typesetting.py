"""The tables as a PDF, where LaTeX is installed."""

import logging
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

_log = logging.getLogger(__name__)
_SECONDS = 60


def typeset(document: Path) -> dict[str, int]:
    """Write the PDF beside `document`, and return the page of each table. Without a PDF there are none."""
    if not (program := shutil.which("pdflatex")):
        return {}
    with tempfile.TemporaryDirectory(dir=document.parent) as scratch:
        options = ["-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape"]
        words = [program, *options, f"-output-directory={Path(scratch).name}", document.name]
        made = Path(scratch, document.name)
        try:
            for _ in range(2):  # a table that is continued refers to its own number
                run = subprocess.run(
                    words, cwd=document.parent, capture_output=True, check=True, timeout=_SECONDS
                )
                if b"undefined references" not in run.stdout:
                    break
        except subprocess.SubprocessError as error:
            cause = re.search(rb"(?m)^! (.*)", getattr(error, "stdout", None) or b"")
            _log.warning("The tables have no PDF: %s", cause[1].decode(errors="replace") if cause else error)
            return {}
        made.with_suffix(".pdf").rename(document.with_suffix(".pdf"))
        labels = re.findall(rb"\\newlabel{tab:.*?:(.*?)}{{\d+}{(\d+)}", made.with_suffix(".aux").read_bytes())
    return {label.decode(): int(page) for label, page in labels}
