from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from accounts.models import Person

MAX_NAME_LENGTH = 80
MAX_URL_LENGTH = 2000


class RegionQuerySet(models.QuerySet["Region"]):
    def installed(self) -> "RegionQuerySet":
        return self.filter(build__isnull=False)

    def pending(self) -> "RegionQuerySet":
        return self.filter(next_build__isnull=False)


class Region(models.Model):
    """An area with roads, names and a street map.

    A build is one extract's files, which never change. `build` is in use, and stays so until `next_build` is whole.
    """

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Building")
        DONE = "done", _("Ready")
        FAILED = "failed", _("Failed")

    class Step(models.TextChoices):
        FETCH = "fetch", _("Fetching the extract")
        NAMES = "names", _("Indexing names")
        GRAPH = "graph", _("Building the routing graph")
        MAP = "map", _("Drawing the street map")
        STORE = "store", _("Storing the files")

    name = models.CharField(max_length=MAX_NAME_LENGTH)

    build = models.UUIDField(null=True, unique=True)
    built_at = models.DateTimeField(null=True)
    size_bytes = models.BigIntegerField(default=0)
    bounds = models.JSONField(null=True)  # West, south, east, north.

    next_build = models.UUIDField(null=True, unique=True)
    url = models.CharField(max_length=MAX_URL_LENGTH, blank=True)  # Of the latest extract, unless that was a file.
    requested_at = models.DateTimeField()
    state = models.CharField(max_length=10, choices=State)
    step = models.CharField(max_length=10, choices=Step, blank=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)

    objects = RegionQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="region_name_is_unique")]

    def __str__(self) -> str:
        return self.name


class MapChoice(models.Model):
    """A person's answer to whether map squares may be downloaded for them. Until they answer, they have no row."""

    owner = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="+")
    download = models.BooleanField()
    host = models.CharField(blank=True)  # Whom a yes lets know the squares; empty for a file. Another needs a new yes.
    problem = models.CharField(blank=True)  # A `roads.squares.source.Problem`, until the source next answers.


class Square(models.Model):
    """One person's copy of a square. If two shared a copy, one could tell from the disk where the other has been."""

    owner = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False, related_name="+")  # Null for WORLD.
    key = models.BigIntegerField()  # Tile.key
    due_at = models.DateTimeField(null=True)  # Null once it has been copied.
    copy = models.UUIDField(null=True)  # New whenever the tiles are.
    edition = models.CharField(blank=True)  # Of the archive that they came from.
    size_bytes = models.BigIntegerField(default=0)
    took_s = models.FloatField(default=0)
    unchecked_from = models.DateTimeField(null=True)  # The owner's trips from then on have yet to hear of its roads.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "owner"], name="one_copy_each", nulls_distinct=False)]
        indexes = [models.Index(fields=["owner", "due_at"]), models.Index(fields=["owner", "unchecked_from"])]


class SquareTile(models.Model):
    pk = models.CompositePrimaryKey("square", "key")
    square = models.ForeignKey(Square, models.CASCADE, db_index=False)
    key = models.BigIntegerField()  # Tile.key
    gzipped = models.BinaryField()
