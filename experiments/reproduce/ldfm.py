"""The LDFM paper's claims against our means."""

from collections.abc import Iterator

import pandas as pd

from experiments.reporting.measures import measure
from experiments.reporting.papers import published
from experiments.reporting.parts import Table
from experiments.reproduce.cells import count, rows, verdict
from experiments.reproduce.means import ERRORS, PRECISION, THREE, grid, merit, significant
from mltoolkit.evaluation.table import CURVE_MEAN

_RIVALS = ["glocal", "mcls", "mssl"]
_NOTICEABLE = 0.01


def claims(means: pd.DataFrame) -> Iterator[list[str]]:
    tables = [merit(means, "ldfm_selection", CURVE_MEAN + name, "PCA")[["ldfm", *_RIVALS]] for name in THREE]
    cases = pd.concat(tables)
    for name in _RIVALS:
        ahead = cases["ldfm"] > cases[name]
        yield [f"LDFM beats {name.upper()}", f"in {count(ahead)} cases", verdict(ahead)]
    wins = significant(tables)[0][_RIVALS]
    yield ["It does so significantly", f"in {count(wins)} tests; four sets can show little", verdict(wins)]
    last = cases.idxmin(axis=1) == "mcls"
    yield ["MCLS is the worst", f"in {count(last)} cases", verdict(last)]

    both = pd.concat(grid(means, "ldfm_selection", CURVE_MEAN + PRECISION, each) for each in ("PCA", "plain"))
    helped = both["ldfm"] - both["ldfm_shuffled"] > _NOTICEABLE
    measured = f"true labels beat shuffled ones by over {_NOTICEABLE} on {count(helped)} curves"
    yield ["The labels guide its ranking", measured, verdict(helped)]

    logical, predicted = (_errors(means)[name] for name in ERRORS[:2])
    spans = " to ".join(f"{100 * errors.min():.1f}–{errors.max():.1%}" for errors in (logical, predicted))
    claim = "Numerical labels cut the error from 4–8% to 0.1–3%"
    yield [claim, f"from {spans}", verdict(predicted < logical)]
    yield from _robustness(means)


def _robustness(means: pd.DataFrame) -> Iterator[list[str]]:
    study = means[means["sweep"] == "ldfm_missing"]
    wins = pd.DataFrame({n: (study[n] - study[f"all_features/{n}"]) * measure(n).sign > 0 for n in THREE})
    hides = study["condition"].str.startswith("hide")
    measured = f"in {count(wins[hides])} cases if they are hidden, {count(wins[~hides])} if read as positive"
    yield ["It beats all features when labels are missing", measured, verdict(wins)]

    study = means[means["sweep"] == "ldfm_sensitivity"]
    gains, falls = study["gain_from_lambda"], study["fall_by_10_iterations"]
    measured = f"λ = 2 against 0.2 changes average precision by {gains.min():+.3f} to {gains.max():+.3f}"
    yield ["It improves as λ grows", measured, verdict(gains > _NOTICEABLE)]
    measured = f"they give {100 * falls.min():.0f}–{falls.max():.0%} of the objective's fall in 100"
    yield ["It converges in about ten iterations", measured, verdict(falls > 0.9)]


def _errors(means: pd.DataFrame) -> pd.DataFrame:
    study = means[(means["sweep"] == "ldfm_reconstruction") & (means["dataset"] != "digits")]
    return study.set_index("dataset")[list(ERRORS)]


def selection(means: pd.DataFrame) -> Table:
    name = CURVE_MEAN + PRECISION
    with_pca, without = (grid(means, "ldfm_selection", name, each) for each in ("PCA", "plain"))
    table = pd.concat([with_pca.add_suffix(", PCA", axis=0), without])
    caption = "ML-kNN's average precision ↑, averaged over the top 1 to 100 features."
    return Table("ldfm_selection", caption, ["Data set", *table.columns], rows(table))


def reconstruction(means: pd.DataFrame) -> Table:
    body = [
        [name, *(published.beside(errors[n], published.value(name, "ldfm", n), 3) for n in ERRORS)]
        for name, errors in _errors(means).iterrows()
    ]
    header = ["Data set", "Logical labels", "Numerical labels", "Test labels", "Predicting the mean"]
    caption = "Mean squared error ↓: ours / the paper's / the difference."
    return Table("ldfm_reconstruction", caption, header, body)
