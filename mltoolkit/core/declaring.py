"""Saying once what estimators and their docstrings would otherwise repeat."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, dataclass_transform

Member = TypeVar("Member", bound=Callable[..., Any])

_SUMMARY = ""
_ORDER = [_SUMMARY, "Parameters", "Attributes", "Returns", "Yields", "See Also", "References", "Examples"]


class _Glossary:
    """The names that mean the same wherever a docstring does not say otherwise.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows, with all features.
    y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        Their labels, as 0/1, ±1 or booleans, and NaN where unknown. A vector is one label.
    Z : array-like of shape (n_samples, n_labels)
        Numerical labels, as `encode` gives them.
    train : tuple of (X, Y)
        The training rows and their labels.
    test : tuple of (X, Y)
        The test rows and their labels.
    n_features : int or None, default=100
        How many features ``transform`` keeps. It keeps all if this is None or there are fewer.
    n_jobs : int or None, default=-1
        The number of threads; -1 means all cores. It never changes the result.

    Attributes
    ----------
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.
    label_names_in_ : ndarray of shape (n_labels,)
        The labels' names, if Y had column names.
    """


@dataclass_transform(eq_default=False)
def estimator_class(*sources: str) -> Callable[[Member], Member]:
    """Give a class the constructor of a dataclass with the fields of its own body, and make it `documented`.

    It does not stay a dataclass, or its subclasses would inherit the fields, and model files would take it
    for a part of a model.
    """

    def declare(kind: Any) -> Any:
        dataclass(eq=False, repr=False, match_args=False)(kind)
        del kind.__dataclass_fields__, kind.__dataclass_params__
        return documented(*sources)(kind)

    return declare


def documented(*sources: str | Callable[..., Any]) -> Callable[[Member], Member]:
    """Complete the numpydoc docstring of a function or a class from those of `sources`, or from texts.

    It gains the sections that it lacks, and its examples go on from theirs. A parameter that it does not
    describe takes the first entry in the sources, in its base classes or in the glossary. An estimator also
    gains the attributes of all these.
    """

    def complete(member: Any) -> Any:
        own, given = _sections(member), [_sections(each) for each in sources]
        bases = [_sections(base) for base in getattr(member, "__mro__", ())[1:]]
        everywhere = [own, *given, *bases, _sections(_Glossary)]
        whole = {title: text for each in reversed([own, *given]) for title, text in each.items()}
        whole["Examples"] = "\n\n".join(each["Examples"] for each in [*given, own] if "Examples" in each)
        described, names = _entries(everywhere, "Parameters"), inspect.signature(member).parameters
        whole["Parameters"] = "\n".join(dict.fromkeys(described[name] for name in names if name in described))
        if hasattr(member, "fit"):
            whole["Attributes"] = "\n".join(dict.fromkeys(_entries(everywhere, "Attributes").values()))
        titles = [title for title in dict.fromkeys([*_ORDER, *whole]) if whole.get(title)]
        member.__doc__ = "\n\n".join(f"{each}\n{'-' * len(each)}\n{whole[each]}".lstrip() for each in titles)
        return member

    return complete


def _sections(source: Any) -> dict[str, str]:
    text = inspect.cleandoc(source if isinstance(source, str) else source.__doc__ or "")
    pieces = [_SUMMARY, *map(str.strip, re.split(r"^(.+)\n-{3,}$", text, flags=re.MULTILINE))]
    return {title: body for title, body in zip(pieces[::2], pieces[1::2], strict=True) if body}


def _entries(docstrings: list[dict[str, str]], title: str) -> dict[str, str]:
    """The first entry for each name. One may serve several, as in ``first, second : int``."""
    found: dict[str, str] = {}
    for sections in docstrings:
        for entry in re.findall(r"^\S.*(?:\n+ .*)*", sections.get(title, ""), re.MULTILINE):
            for name in entry.partition(" : ")[0].split(", "):
                found.setdefault(name, entry)
    return found
