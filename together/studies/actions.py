import csv
from typing import IO, Any

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from accounts.models import Person
from config.celery import wake
from ingest.text import storable
from together.models import Study
from together.studies.limits import MOST_STUDIES

CSV_COLUMNS = ("a", "b", "moments", "meetings", "expected", "attraction", "avoidance", "verdict", "needed")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def submit(owner: Person, file: File, **options: Any) -> Study:
    if Study.objects.filter(owner=owner).count() >= MOST_STUDIES:
        raise ValidationError(_("An account can keep %(count)d studies. Delete one first.") % {"count": MOST_STUDIES})
    name = storable(file.name or "", 255)
    study = Study.objects.create(owner=owner, name=name, file=file, state=Study.State.QUEUED, **options)
    wake("together.tasks.study", study.pk)
    return study


@transaction.atomic
def rerun(study: Study, **options: Any) -> None:
    finished = Study.objects.filter(pk=study.pk, state__in=[Study.State.DONE, Study.State.FAILED])
    blank = {"progress": 0, "attempts": 0, "message": "", "pairs": [], "used_every_minutes": None}
    if not finished.update(state=Study.State.QUEUED, **blank, **options):
        raise ValidationError(_("This study is still running."))
    wake("together.tasks.study", study.pk)


def write_csv(study: Study, stream: IO[str]) -> None:
    writer = csv.DictWriter(stream, CSV_COLUMNS)
    writer.writeheader()
    writer.writerows(pair | {"a": _as_text(pair["a"]), "b": _as_text(pair["b"])} for pair in study.pairs)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking an id for a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell
