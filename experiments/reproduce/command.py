"""Rebuild the docs' tables and figures from the results of the shipped studies."""

import math
from dataclasses import dataclass
from pathlib import Path

from experiments.config.cli import absolute, parse_options, unknown, words

# The figures that match a pattern, one for each metric, are set side by side.
_FIGURES = {
    "lsdm_regular,lsdm_large": {"cd_control*": "lsdm_ranks", "betas": "lsdm_betas"},
    "ldfm_selection": {"1_curves*": "ldfm_curves"},
    "ldfm_sensitivity": {"convergence": "ldfm_convergence"},
    "leaderboard": {"time": "accuracy_and_time"},
}


@dataclass
class Options:
    """python -m experiments.reproduce [sweeps=a,b] [output_dir=outputs] [docs=docs]

    In a clone, after any of the sweeps that the docs name: rewrites their part of docs/means.csv, the docs'
    tables and docs/figures. git diff then shows where your results differ. Without sweeps=, it takes
    every such study that the output folder holds."""

    output_dir: str = "outputs"
    docs: str = "docs"
    sweeps: str | None = None


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    import pandas as pd

    from experiments.reproduce.concept_figures import draw
    from experiments.reproduce.fill import PAGES, filled_pages
    from experiments.reproduce.means import STUDIES, collect, updated
    from experiments.store.frames import sweep_names

    output_dir, docs = absolute(options.output_dir), absolute(options.docs)
    held = [name for name in STUDIES if name in sweep_names(output_dir)]
    if not (sweeps := words(options.sweeps) if options.sweeps else held):
        raise ValueError(f"{output_dir} holds none of the docs' studies; run any of {', '.join(STUDIES)}")
    for name in set(sweeps) - STUDIES.keys():
        raise unknown("study", name, STUDIES)
    means = collect(output_dir, sweeps)
    if missing := [page for page in (*PAGES, "means.csv") if not (docs / page).exists()]:
        raise ValueError(f"{docs} does not hold {' and '.join(missing)}; give docs=FOLDER of a clone")
    means = updated(pd.read_csv(docs / "means.csv"), means)
    means.to_csv(docs / "means.csv", index=False, float_format="%.5g", lineterminator="\n")
    for page, text in filled_pages(docs).items():
        page.write_text(text, "utf-8")
    _copy_figures(output_dir, docs / "figures", set(sweeps))
    draw(docs / "figures")
    print(f"Rewrote means.csv, {', '.join(PAGES)} and figures/ in {docs}, from {', '.join(sweeps)}")


def _copy_figures(output_dir: Path, folder: Path, studies: set[str]) -> None:
    from PIL import Image

    from experiments.reporting.build import build_report

    folder.mkdir(exist_ok=True)
    for sweeps, names in _FIGURES.items():
        if not studies.issuperset(sweeps.split(",")):
            continue
        source = build_report(output_dir, sweeps.split(","), all_files=True).parent / "figures"
        for name, target in names.items():
            images = [Image.open(path) for path in sorted(source.glob(f"{name}.png"))]
            if not images:
                raise ValueError(f"the report of {sweeps} has no figure {name}")
            width, height = (max(sides) for sides in zip(*(image.size for image in images), strict=True))
            columns = min(2, len(images))
            sheet = Image.new("RGB", (columns * width, math.ceil(len(images) / columns) * height), "white")
            for place, image in enumerate(images):
                with image:
                    sheet.paste(image, (place % columns * width, place // columns * height))
            # A palette keeps the repository small.
            sheet.quantize(128).save(folder / f"{target}.png", optimize=True)
