from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction

from accounts.models import Device, Person
from ingest.locking import lock_history
from ingest.models import Import, Point, SpareCopy


def forget_person(instance: Person, **signal: object) -> None:
    """Remove what no foreign key leads to, and whatever a writer added after Django had listed what to delete."""
    lock_history(instance.pk)
    for upload in Import.objects.filter(owner=instance).exclude(upload="").values_list("upload", flat=True):
        transaction.on_commit(partial(default_storage.delete, upload), robust=True)
    for model in (Point, SpareCopy, Import, Device):
        model.objects.filter(owner=instance).delete()
