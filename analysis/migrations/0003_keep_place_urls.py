"""Each place's key, which named a moment, becomes the seed of a PlaceKey; English that stood for a code goes."""

from typing import Any

from django.db import migrations
from django.db.models import F, Q
from django.utils.crypto import salted_hmac


def give_keys(apps: Any, schema_editor: object) -> None:
    places, place_keys = (apps.get_model("analysis", name) for name in ("Place", "PlaceKey"))
    rows = list(places.objects.only("owner_id", "key", "lat", "lon", "radius_m"))
    for row in rows:
        row.key = salted_hmac("place key", row.key, algorithm="sha256").hexdigest()[:16]
    places.objects.bulk_update(rows, ["key"], batch_size=500)
    moves = apps.get_model("analysis", "Correction").objects.filter(edit="move_place")
    for move in moves.order_by("-created_at", "-pk"):  # A key is where the visits are.
        for row in rows:
            if row.owner_id == move.owner_id and abs(row.lat - move.to.y) + abs(row.lon - move.to.x) < 1e-6:
                row.lon, row.lat = move.at.coords
    copied = ("owner_id", "key", "lat", "lon", "radius_m")
    place_keys.objects.bulk_create(
        (place_keys(place=row, **{name: getattr(row, name) for name in copied}) for row in rows), batch_size=1000
    )
    coded = Q(role="home", name="Home") | Q(role="work", name="Work") | Q(role="", name="Unnamed place")
    places.objects.filter(coded).update(name="")
    # No map has this version, so each place is looked up again.
    places.objects.update(found_name=F("name"), found_category=F("category"), roads_version="unknown")


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_stays_and_place_keys")]
    operations = [migrations.RunPython(give_keys, migrations.RunPython.noop)]
