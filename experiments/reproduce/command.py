"""Rebuild the docs' tables and figures from the results of the shipped studies."""

import math
from dataclasses import dataclass
from pathlib import Path

from experiments.config.cli import absolute, parse_options

# The figures that match a pattern, one for each metric, are set side by side.
_FIGURES = {
    "lsdm_regular,lsdm_large": {"cd_control*": "lsdm_ranks", "betas": "lsdm_betas"},
    "ldfm_selection": {"1_curves*": "ldfm_curves"},
    "ldfm_sensitivity": {"convergence": "ldfm_convergence"},
    "best": {"time": "accuracy_and_time"},
}


@dataclass
class Options:
    """python -m experiments.reproduce [output_dir=outputs] [docs=docs]

    In a clone, after the sweeps that docs/reproduction.md and docs/beyond.md name: rewrites docs/means.csv,
    the tables of those two pages and docs/figures. git diff then shows where your results differ."""

    output_dir: str = "outputs"
    docs: str = "docs"


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    from experiments.reproduce.concept_figures import draw
    from experiments.reproduce.fill import PAGES, filled_pages
    from experiments.reproduce.means import collect

    output_dir, docs = absolute(options.output_dir), absolute(options.docs)
    if not all((docs / page).exists() for page in PAGES):
        raise ValueError(f"{docs} does not hold {' and '.join(PAGES)}; give docs=FOLDER of a clone")
    collect(output_dir).to_csv(docs / "means.csv", index=False, float_format="%.5g", lineterminator="\n")
    for page, text in filled_pages(docs).items():
        page.write_text(text, "utf-8")
    _copy_figures(output_dir, docs / "figures")
    draw(docs / "figures")
    print(f"Rewrote means.csv, {', '.join(PAGES)} and figures/ in {docs}")


def _copy_figures(output_dir: Path, folder: Path) -> None:
    from PIL import Image

    from experiments.reporting.build import build_report

    folder.mkdir(exist_ok=True)
    for sweeps, names in _FIGURES.items():
        source = build_report(output_dir, sweeps.split(",")).parent / "figures"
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
