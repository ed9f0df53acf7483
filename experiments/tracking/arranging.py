"""What depends on the whole of a sweep: the runs' names and colours, the swept keys, and the views."""

from typing import Any

from experiments.store.keys import Keys
from experiments.store.labels import Labels
from experiments.store.settings import StoredSetting
from experiments.store.table import swept_groups
from experiments.tracking import content, runs, showing, views
from experiments.tracking.database import import_mlflow
from experiments.tracking.owner import Owner


def arrange(client: Any, experiment: str, me: Owner, settings: list[StoredSetting]) -> None:
    """`settings` are all of the sweep's. A run that is as it should be costs no request."""
    entities, names, axes = import_mlflow().entities, Labels(settings).setting, _axes(settings)
    places = {setting.id: place for place, setting in enumerate(settings)}
    algorithms = [*dict.fromkeys(setting.algorithm for setting in settings)]
    found = [run for run in runs.search(client, experiment) if runs.CONTENT in run.data.tags]
    found = [run for run in found if runs.is_whole(run) and "dataset" in run.data.params]
    for run in found:
        key = run.data.tags[runs.SETTING]
        if key not in places or not me.owns(run):
            continue
        setting, name = settings[places[key]], names[key][:250]
        tags: dict[str, str] = {}
        if run.info.run_name != name and showing.has_given_name(run, setting):
            tags |= {"mlflow.runName": name, runs.NAME: name}
        if showing.COLOUR not in run.data.tags and not showing.named(run, "curves"):  # each is a line
            tags[showing.COLOUR] = showing.colour(algorithms.index(setting.algorithm))
        lacking = {axis: values[key] for axis, values in axes.items() if key in values}
        lacking = {axis: text for axis, text in lacking.items() if axis not in run.data.params}
        if tags or lacking:
            client.log_batch(
                run.info.run_id,
                params=[entities.Param(*item) for item in lacking.items()],
                tags=[entities.RunTag(*item) for item in tags.items()],
            )
            run.data.params.update(lacking)
    if found:
        found.sort(key=lambda run: places.get(run.data.tags[runs.SETTING], len(places)))
        views.save_results(client, experiment, found, list(axes))


def _axes(settings: list[StoredSetting]) -> dict[str, dict[str, str]]:
    """The swept keys as params."""
    ids = [setting.id for setting in settings]
    axes = {group: dict(zip(ids, names, strict=True)) for group, names in swept_groups(settings).items()}
    axes |= Keys(settings).axes()
    keys = content.valid_keys(axes)
    return {keys[axis]: {id_: content.as_param(each) for id_, each in axes[axis].items()} for axis in axes}
