import hashlib
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework.exceptions import ValidationError

from accounts.models import Person
from base.text import csv_lines, storable
from jobs.kinds import Run, Turns
from together.computing import kind_for
from together.models import Study
from together.studies.limits import MOST_STUDIES

OPTIONS = ("within_m", "every_minutes", "null_model")
CSV_COLUMNS = ("a", "b", "moments", "meetings", "expected", "attraction", "avoidance", "verdict", "needed")


def _work(run: Run) -> Turns:
    from together.studies.computing import run_study  # Loads the engine, which the pages do without.

    return run_study(run)


STUDYING = kind_for(Study, "study", gettext_lazy("Running a study"), _work)


@transaction.atomic
def submit(owner: Person, file: File, **options: Any) -> Study:
    """The same file, sent again with the same options, gives the same study."""
    study = Study(owner=owner, name=storable(file.name or "", 255), file=file, state=Study.State.QUEUED, **options)
    alike = Study.objects.filter(**{name: getattr(study, name) for name in ("owner", "name", *OPTIONS)})
    for earlier in alike.exclude(state=Study.State.FAILED).defer("pairs"):
        with earlier.file.open() as kept:
            if _digest_of(kept) == _digest_of(file):
                return earlier
    if Study.objects.filter(owner=owner).count() >= MOST_STUDIES:
        raise ValidationError(_("An account can keep %(count)d studies. Delete one first.") % {"count": MOST_STUDIES})
    study.save()
    STUDYING.restart(study.owner_id, study.pk)
    return study


def _digest_of(file: File) -> bytes:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.digest()


@transaction.atomic
def rerun(study: Study, **options: Any) -> None:
    finished = Study.objects.filter(pk=study.pk, state__in=[Study.State.DONE, Study.State.FAILED])
    blank = {"progress": 0, "sentences": [], "pairs": [], "used_every_minutes": None}
    if finished.update(state=Study.State.QUEUED, **blank, **options):
        STUDYING.restart(study.owner_id, study.pk)
    elif not Study.objects.filter(pk=study.pk, **options).exists():
        raise ValidationError(_("This study is still running."))


def as_csv(study: Study) -> str:
    return csv_lines([CSV_COLUMNS, *([pair[column] for column in CSV_COLUMNS] for pair in study.worded_pairs)])
