from accounts.models import Device, Person
from ingest.imports.actions import forget_imports
from ingest.locking import lock_history
from ingest.models import Point, SpareCopy


def forget_person(instance: Person, **signal: object) -> None:
    """Remove what no foreign key leads to, and whatever a writer added after Django had listed what to delete."""
    lock_history(instance.pk)
    forget_imports(instance.pk)
    for model in (Point, SpareCopy, Device):
        model.objects.filter(owner=instance).delete()
