"""Paired differences of named variants from the control."""

import pandas as pd

from experiments.reporting.figures.drawing import extent, legend, panels, point, wrapped
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Picture, file_name
from experiments.reporting.verdicts import ALPHA


def differences(data: pd.DataFrame, measure: Measure, control: str, prefix: str) -> Picture:
    """`data` has the `difference` and the `outcome` of each `algorithm` on each `dataset`."""
    variants = data["algorithm"].unique().tolist()
    names = [wrapped(variant, 1.8) for variant in variants]
    figure, (axes,) = panels(1, 1, 0.7 + (extent(names)[1] + 0.1) * len(names))
    rows, count = data["algorithm"].map(variants.index), data["dataset"].nunique()
    heights = rows + 0.5 * ((pd.factorize(data["dataset"])[0] + 0.5) / count - 0.5)
    significant = data["outcome"].isin(["better", "worse"])
    handles: dict[str, object] = {}
    colour = point(0)["color"]
    for label, which, fill in (("", significant, colour), ("not ", ~significant, "none")):
        if which.any():
            style = {"s": 12, "facecolors": fill, "edgecolors": colour, "linewidths": 0.7}
            dots = axes.scatter(data["difference"][which], heights[which], **style)
            handles[f"a data set, {label}significant"] = dots
    means = data.groupby("algorithm", sort=False)["difference"].mean()
    (handles["mean"],) = axes.plot(means, range(len(names)), "|", color="black", markersize=11, gid="mean")
    axes.axvline(0, color="#888888", linewidth=0.6, zorder=0)
    axes.set_yticks(range(len(names)), names)
    axes.locator_params(axis="x", nbins=5)
    axes.set(
        ylim=(len(names) - 0.5, -0.5), xlabel=wrapped(f"{measure.title}, difference from {control}", 2.8)
    )
    legend(figure, handles)
    caption = (
        f"{measure.title} of each variant minus that of {control}, over the same splits. A dot is a "
        f"data set. It is filled if the corrected resampled t-test finds a difference at α = {ALPHA}, after "
        f"Holm's correction over all comparisons with {control} on that data set."
    )
    return Picture(f"{prefix}ablation_{file_name(measure.name)}", caption, figure, data)
