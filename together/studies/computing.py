"""In a worker: every pair of a study."""

from dataclasses import asdict
from functools import partial
from itertools import combinations
from typing import Any, BinaryIO, cast

import numpy as np

from analysis.core.relate.group import usual_interval_ms
from analysis.core.relate.many import relate_all
from analysis.core.relate.terms import Null
from base.text import Sentence
from base.times import DAY_MS, MINUTE_MS
from ingest.formats.errors import UnreadableFile
from jobs.kinds import Run, Turns
from together.computing import TellShare, compute, unfinished
from together.herds import Herd, UnusableHerd, read_herd
from together.models import Study
from together.studies import limits

READING_SHARE = 0.2  # Of the progress bar.

type Fields = dict[str, Any]


def run_study(run: Run) -> Turns:
    rows = unfinished(Study, run)
    if study := rows.first():
        yield from compute(rows, partial(_compute, study), _store)


def _compute(study: Study, report: TellShare) -> Fields:
    null = Null(study.null_model)
    try:
        with study.file.open("rb") as stream:
            herd = read_herd(cast(BinaryIO, stream), study.name, limits.MOST_POINTS, limits.MOST_INDIVIDUALS)
        every_ms = study.every_minutes * MINUTE_MS if study.every_minutes else usual_interval_ms(herd.points)
        _check_size(herd, every_ms, null)
    except UnreadableFile as error:
        return {"state": Study.State.FAILED, "sentences": [error.message.stored]}
    except UnusableHerd as error:
        return {"state": Study.State.FAILED, "sentences": [sentence.stored for sentence in error.sentences]}
    report(READING_SHARE / 2)
    series = herd.series(study.within_m, every_ms, null)
    report(READING_SHARE)
    relations = relate_all(
        series, study.within_m, null, lambda done: report(READING_SHARE + (1 - READING_SHARE) * done)
    )
    return {
        "sentences": [note.stored for note in herd.notes],
        "used_every_minutes": every_ms // MINUTE_MS,
        "individuals": list(series),
        "pairs": [asdict(relation) | {"needed": relation.needed and relation.needed.stored} for relation in relations],
    }


def _store(study: Study, fields: Fields) -> None:
    for name, value in fields.items():
        setattr(study, name, value)


def _check_size(herd: Herd, every_ms: int, null: Null) -> None:
    days = [len(np.unique(points.time_ms // DAY_MS)) for points in herd.points.values()]
    if max(days) > limits.MOST_DAYS:
        raise _past(limits.MOST_DAYS, "An individual has more than %(most)s days. Split the file by years.")
    moments = [count * DAY_MS // every_ms for count in days]
    if sum(moments) > limits.MOST_MOMENTS:
        raise _past(limits.MOST_MOMENTS, "That interval makes more than %(most)s moments. Choose a longer one.")
    if null == Null.SHUFFLE and sum(map(min, combinations(moments, 2))) > limits.MOST_SHUFFLED_MOMENTS:
        raise _past(
            limits.MOST_SHUFFLED_MOMENTS,
            "The pairs have more than %(most)s moments to shuffle. "
            "Choose a longer interval or another null model, or use the relate command.",
        )


def _past(limit: int, template: str) -> UnusableHerd:
    return UnusableHerd(Sentence(template, most=f"{limit:,}"))
