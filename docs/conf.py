"""The site: `sphinx-build -W docs build/site`, with the `docs` extra installed."""

import inspect
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent))

project = "mltoolkit"
release = import_module("mltoolkit").__version__

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
templates_path = ["_templates"]
exclude_patterns = ["_templates"]
default_role = "literal"  # `name` is code in docstrings, as it is in Markdown
smartquotes = False  # they would turn the two hyphens of an option into a dash
myst_heading_anchors = 3

html_theme = "furo"
html_title = project
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_show_copyright = False
html_copy_source = False

autodoc_typehints = "none"  # the docstrings give the types
numpydoc_show_class_members = False  # the class template documents the methods in full


def exports(module: str) -> dict[str, list[str]]:
    """A module's `__all__`, by the module under which each name has its one page.

    That is `mltoolkit` for whatever it exports too.
    """
    top, owner = import_module("mltoolkit"), import_module(module)
    homes: dict[str, list[str]] = {module: []}
    for name in sorted(getattr(owner, "__all__", []), key=str.lower):
        member = getattr(owner, name)
        if not inspect.ismodule(member):
            shared = name in top.__all__ and getattr(top, name) is member
            homes.setdefault("mltoolkit" if shared else module, []).append(name)
    return homes


autosummary_context = {"exports": exports}
suppress_warnings = ["config.cache"]  # a function cannot be cached, which only costs a rebuild


def _skip_plumbing(app: Sphinx, what: str, name: str, *_: Any) -> bool | None:
    """Leave out the methods that scikit-learn adds to every estimator; they link into its own manual."""
    return (
        True if re.fullmatch(r"[gs]et_params|get_metadata_routing|set_output|set_\w+_request", name) else None
    )


def _describe_data(app: Sphinx, what: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """autodoc seeks a constant's docstring where it is exported, so fetch it from where it is assigned."""
    if what == "data":
        package, _, constant = name.rpartition(".")
        for path, module in list(sys.modules.items()):
            if path.startswith(f"{package}.") and vars(module).get(constant) is member:
                lines[:] = ModuleAnalyzer.for_module(path).find_attr_docs().get(("", constant), lines)


def _escape_shapes(app: Sphinx, what: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """reStructuredText would read the fitted attribute in "of shape (n_features_in_,)" as a link."""
    lines[:] = [re.sub(r"_(?=[ ,)])", r"\\_", line) if " of shape (" in line else line for line in lines]


def _rebase_links(app: Sphinx, path: Path, parent: str, text: list[str]) -> None:
    """The README's links start from the repository's root, and the front page's from docs/."""
    if path.name == "README.md":
        text[0] = re.sub(r"\]\((?!\w+:|#)", "](../", text[0]).replace("](../docs/", "](")


def setup(app: Sphinx) -> None:
    shutil.rmtree(DOCS / "api", ignore_errors=True)  # or the page of a name that is gone would stay
    app.add_lexer("csv", TextLexer)
    app.connect("autodoc-skip-member", _skip_plumbing)
    app.connect("autodoc-process-docstring", _describe_data)
    app.connect("autodoc-process-docstring", _escape_shapes, priority=600)  # after numpydoc
    app.connect("include-read", _rebase_links)
