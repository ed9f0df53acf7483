"""A job: some splits of one setting."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from experiments.config.schema import Resolved
from experiments.planning.plan import Planned


@dataclass(eq=False)
class Job:
    setting_id: str
    config: Resolved
    code: str
    results: list[Path]
    """The files of the splits to fit."""
    missing: dict[Path, int | None]
    """Those to write, each with the time of the file in its place, such as a damaged one."""

    def remaining(self) -> list[Path]:
        """What is still to be written. A job that Slurm starts again goes on from here."""
        return [path for path, before in self.missing.items() if _modified(path) == before]


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def jobs_of(planned: list[Planned], output_dir: Path) -> Iterator[Job]:
    """With `debug`, stored splits are fitted too, so that a breakpoint is always reached."""
    for each in planned:
        config, paths = each.setting.config, [output_dir / path for path in each.setting.results]
        missing = {paths[split]: _modified(paths[split]) for split in each.missing}
        wanted = paths if config.debug else list(missing)
        for part in filter(None, [[path] for path in wanted] if config.split_jobs else [wanted]):
            to_write = {path: missing[path] for path in part if path in missing}
            yield Job(each.setting.id, config, each.code, part, to_write)
