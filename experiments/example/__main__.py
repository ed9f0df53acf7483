"""python -m experiments.example

Writes tickets.csv, a sheet of model-written and model-labelled support tickets, and new.csv, which has
tickets to tag, to the working folder."""

from pathlib import Path

from experiments.config.cli import run_command


def main(arguments: list[str]) -> None:
    if arguments:
        print(__doc__)
        return
    sheets = {Path(each.name): each.read_bytes() for each in sorted(Path(__file__).parent.glob("*.csv"))}
    for path, content in sheets.items():
        if path.exists() and path.read_bytes() != content:
            raise ValueError(f"{path} exists and would be overwritten; run this in another folder")
    for path, content in sheets.items():
        path.write_bytes(content)
    print("Wrote", " and ".join(map(str, sheets)))


if __name__ == "__main__":
    run_command(main)
