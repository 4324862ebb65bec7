from functools import partial
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework.exceptions import ValidationError

from accounts.models import Person
from base.text import storable
from ingest.spreadsheets import csv_lines
from jobs.kinds import Kind, Run, Turns
from together.computing import mark_failed
from together.models import Study
from together.studies.limits import MOST_STUDIES

CSV_COLUMNS = ("a", "b", "moments", "meetings", "expected", "attraction", "avoidance", "verdict", "needed")


def _work(run: Run) -> Turns:
    from together.studies.computing import run_study  # Loads the engine, which the pages do without.

    return run_study(run)


STUDYING = Kind("study", gettext_lazy("Running a study"), _work, partial(mark_failed, Study))


@transaction.atomic
def submit(owner: Person, file: File, **options: Any) -> Study:
    if Study.objects.filter(owner=owner).count() >= MOST_STUDIES:
        raise ValidationError(_("An account can keep %(count)d studies. Delete one first.") % {"count": MOST_STUDIES})
    name = storable(file.name or "", 255)
    study = Study.objects.create(owner=owner, name=name, file=file, state=Study.State.QUEUED, **options)
    STUDYING.restart(study.owner_id, study.pk)
    return study


@transaction.atomic
def rerun(study: Study, **options: Any) -> None:
    finished = Study.objects.filter(pk=study.pk, state__in=[Study.State.DONE, Study.State.FAILED])
    blank = {"progress": 0, "message": "", "pairs": [], "used_every_minutes": None}
    if not finished.update(state=Study.State.QUEUED, **blank, **options):
        raise ValidationError(_("This study is still running."))
    STUDYING.restart(study.owner_id, study.pk)


def as_csv(study: Study) -> str:
    return csv_lines([CSV_COLUMNS, *([pair[column] for column in CSV_COLUMNS] for pair in study.pairs)])
