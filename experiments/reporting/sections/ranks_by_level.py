"""How algorithms rank along a key that they share."""

from collections import defaultdict
from dataclasses import replace

from experiments.reporting.figures.effects import key_name, level_text
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Section, Table, file_name, number
from experiments.reporting.responses import Response, ranks_along, shared_key
from experiments.reporting.sections.findings import ANSWER


def ranks_by_level(responses: list[Response], measures: list[Measure], prefix: str) -> Section | None:
    """Algorithms are ranked against each other at each value, and never against their own other settings."""
    if not responses or (key := shared_key(responses)) is None:
        return None
    algorithms, name = list(dict.fromkeys(each.algorithm for each in responses)), key_name(key)
    header, rows, leaders = ["Metric, value", "Data sets", *algorithms], [], defaultdict(list)
    for measure in measures:
        for level, ranks in ranks_along(responses, measure):
            means, at = ranks.mean(), level_text(level)
            place = f"{measure.title}, {name} = {at}", number(len(ranks), "d")
            rows.append([*place, *(number(mean, ".2f") for mean in means[algorithms])])
            if measure == measures[0] and len(ranks):
                leaders[" and ".join(means.index[means == means.min()])].append(at)
    headline = "; ".join(f"{who} leads at {name} = {', '.join(levels)}" for who, levels in leaders.items())
    text = (
        f"That is by the mean rank in {measures[0].title}, and these leads are not tested. "
        f"Every algorithm ran at the same values of {name}, so they are ranked at each value. "
        "To test all settings against one of them, name it with control=."
    )
    caption = (
        f"The mean rank of the algorithms at each value of {name}, over the data sets on which all "
        "have finished; 1 is best."
    )
    table = Table(f"{prefix}ranks_{file_name(key)}", caption, header, rows)
    return replace(ANSWER, parts=[table], headline=headline or ANSWER.headline, lede=text * bool(leaders))
