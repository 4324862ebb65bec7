"""The steps that the workers take, on arrays and all at once."""

from dataclasses import dataclass

from analysis.cli.files import History
from analysis.core.items import Timeline
from analysis.core.place_items import Places
from analysis.core.places import find_places
from analysis.core.timeline import build_timeline
from analysis.geodata.airports import airport_name
from analysis.geodata.world import offline_world
from analysis.naming import namer_for
from roads.atlas import Atlas


@dataclass(frozen=True)
class Result:
    timeline: Timeline
    places: Places


def analyse(history: History, atlas: Atlas) -> Result:
    timeline = build_timeline(
        history.points,
        offline_world(),
        software=history.software,
        reported_visits=history.visits,
        reported_trips=history.trips,
    )
    places = find_places(
        timeline.visits, reported_places=history.places, namer=namer_for(atlas), airport_name=airport_name
    )
    return Result(timeline, places)
