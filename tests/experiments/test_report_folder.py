"""A report's folder may hold the user's files too."""

from experiments.reporting.parts import Section, Table
from experiments.reporting.writers import page
from experiments.tracking.uploads import attach_report


def test_a_report_replaces_and_attaches_only_its_own_files(lab, undrawn):
    def report(*names):
        tables = [Table(name, "c", ["h"], [["1"]]) for name in names]
        page.write_report("t", [Section("s", tables)], folder, all_files=True)

    folder = lab.out / "reports" / "s"
    report("old", "kept")
    mine = ["notes.txt", "figures/mine.png", "tables/old.tex", "tables/kept.tex", "tables/new.md"]
    for name in mine:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(name)
    report("kept", "new")
    report("kept", "new")
    now = [*mine[:3], "tables/kept.yours-1.tex", "tables/new.yours-1.md"]
    assert [(folder / name).read_text() for name in now] == mine
    ours = {"tables/all.tex", *(f"tables/{a}.{b}" for a in ("kept", "new") for b in ("tex", "md", "csv"))}
    assert {f"tables/{path.name}" for path in (folder / "tables").iterdir()} == ours | {*now[2:]}

    attach_report(lab.out, "s", folder, "report of s")
    (run,) = lab.runs("s")
    assert {each.path for each in lab.client().list_artifacts(run.info.run_id)} == {"index.html", "tables"}
    assert {each.path for each in lab.client().list_artifacts(run.info.run_id, "tables")} == ours


def test_other_formats_are_written_on_request_and_then_never_go_stale(tmp_path, undrawn):
    def report(cell, **options):
        page.write_report("t", [Section("s", [Table("t", "c", ["h"], [[cell]])])], tmp_path / "r", **options)
        return {path.name for path in (tmp_path / "r/tables").iterdir()}

    assert report("old") == {"all.tex", "t.tex"}
    assert report("old", all_files=True) == report("new") == {"all.tex", "t.tex", "t.csv", "t.md"}
    assert (tmp_path / "r/tables/t.csv").read_text() == "h\nnew\n"
