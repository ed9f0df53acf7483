"""Paired differences of named variants from the control."""

import numpy as np
import pandas as pd

from experiments.reporting.figures.drawing import extent, legend, panels, point, wrapped
from experiments.reporting.parts import Picture, file_name
from experiments.reporting.verdicts import ALPHA
from experiments.reporting.wording import title


def differences(data: pd.DataFrame, name: str, control: str, prefix: str) -> Picture:
    """`data` has the `difference` and the `outcome` of each `algorithm` on each `dataset`."""
    variants = data["algorithm"].unique().tolist()
    names = [wrapped(variant, 1.8) for variant in variants]
    figure, (axes,) = panels(1, 1, 0.7 + (extent(names)[1] + 0.1) * len(names))
    rows, count = data["algorithm"].map(variants.index), data["dataset"].nunique()
    heights = rows + 0.5 * ((pd.factorize(data["dataset"])[0] + 0.5) / count - 0.5)
    significant = data["outcome"].isin(["better", "worse"])
    handles: dict[str, object] = {}
    colour = point(0)["color"]
    for label, which, fill in (
        ("significant", significant, colour),
        ("not significant", ~significant, "none"),
    ):
        if which.any():
            handles[f"a data set, {label}"] = axes.scatter(
                data["difference"][which],
                heights[which],
                s=12,
                facecolors=fill,
                edgecolors=colour,
                linewidths=0.7,
            )
    means = data.groupby("algorithm", sort=False)["difference"].mean()
    (handles["mean"],) = axes.plot(
        means, np.arange(len(names)), "|", color="black", markersize=11, gid="mean"
    )
    axes.axvline(0, color="#888888", linewidth=0.6, zorder=0)
    axes.set_yticks(range(len(names)), names)
    axes.locator_params(axis="x", nbins=5)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=wrapped(f"{title(name)}, difference from {control}", 2.8))
    legend(figure, handles)
    caption = (
        f"{title(name)} of each variant minus that of {control}, over the same splits. A dot is a "
        f"data set. It is filled if the corrected resampled t-test finds a difference at α = {ALPHA}, after "
        f"Holm's correction over all comparisons with {control} on that data set."
    )
    return Picture(f"{prefix}ablation_{file_name(name)}", caption, figure, data)
