"""How algorithms rank along a key that they share."""

from experiments.reporting.figures.effects import key_name, level_text
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Table, file_name, number
from experiments.reporting.responses import Response, ranks_along, shared_key


def ranks_by_level(responses: list[Response], measures: list[Measure], prefix: str) -> list[Table | str]:
    """Algorithms are ranked against each other at each value, and never against their own other settings."""
    if not responses or (key := shared_key(responses)) is None:
        return []
    algorithms, name = list(dict.fromkeys(each.algorithm for each in responses)), key_name(key)
    rows, leaders = [], dict[str, list[str]]()
    for measure in measures:
        for level, ranks in ranks_along(responses, measure):
            means = ranks.mean()
            place = f"{measure.title}, {name} = {level_text(level)}", number(len(ranks), "d")
            rows.append([*place, *(number(mean, ".2f") for mean in means[algorithms])])
            if measure == measures[0] and len(ranks):
                leaders.setdefault(" and ".join(means.index[means == means.min()]), []).append(
                    level_text(level)
                )
    leads = "; ".join(f"{who} at {name} = {', '.join(levels)}" for who, levels in leaders.items())
    caption = (
        f"The mean rank of the algorithms at each value of {name}, over the data sets on which all "
        "have finished; 1 is best."
    )
    return [
        *[f"The best mean rank by {measures[0].title}: {leads}. These leads are not tested."] * bool(leads),
        f"Every algorithm ran at the same values of {name}, so they are ranked at each value. "
        "To test all settings against one of them, name it with control=.",
        Table(f"{prefix}ranks_{file_name(key)}", caption, ["Metric, value", "Data sets", *algorithms], rows),
    ]
