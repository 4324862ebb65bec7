import django.contrib.gis.db.models.fields
import django.contrib.postgres.fields
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0001_initial"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.AddField(
            model_name="correction",
            name="seen",
            field=django.contrib.gis.db.models.fields.PointField(null=True, spatial_index=False, srid=4326),
        ),
        migrations.AddField(
            model_name="correction",
            name="under_way",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="visit",
            name="measured_ms",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="visit",
            name="pinned",
            field=models.BooleanField(default=False),
        ),
        migrations.RemoveField(model_name="progress", name="awaited"),
        migrations.RemoveField(model_name="progress", name="catching_up"),
        migrations.RemoveField(model_name="progress", name="fits_woken_at"),
        migrations.RemoveField(model_name="progress", name="history_due_at"),
        migrations.AlterField(
            model_name="progress",
            name="algorithm_version",
            field=models.IntegerField(),
        ),
        migrations.AddField(
            model_name="correction",
            name="at_within_m",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="correction",
            name="to_within_m",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="place",
            name="found_category",
            field=models.CharField(
                blank=True,
                choices=[
                    ("", ""),
                    ("food", "food"),
                    ("shop", "shop"),
                    ("friends", "friends"),
                    ("education", "education"),
                    ("health", "health"),
                    ("sport", "sport"),
                    ("culture", "culture"),
                    ("outdoors", "outdoors"),
                    ("lodging", "lodging"),
                    ("transport", "transport"),
                    ("services", "services"),
                ],
            ),
        ),
        migrations.AddField(
            model_name="place",
            name="found_name",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="place",
            name="map_name",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="place",
            name="roads_version",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.CreateModel(
            name="PlaceKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=30)),
                ("lat", models.FloatField()),
                ("lon", models.FloatField()),
                ("radius_m", models.FloatField()),
                ("is_alias", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "place",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="place_keys",
                        to="analysis.place",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("owner", "key"), name="one_row_per_place_key")],
            },
        ),
        migrations.AddField(
            model_name="correction",
            name="restored_by",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.IntegerField(), db_default=[], default=list
            ),
        ),
        migrations.CreateModel(
            name="Stay",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "owner", "start", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("lat", models.FloatField()),
                ("lon", models.FloatField()),
                ("accuracy_m", models.FloatField()),
                ("witnessed", models.BooleanField()),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LastSeen",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("seen_at", models.DateTimeField()),
                ("lat", models.FloatField()),
                ("lon", models.FloatField()),
                ("accuracy_m", models.FloatField(null=True)),
                ("battery_percent", models.FloatField(null=True)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.device"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KnownRegion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("build", models.UUIDField()),
                ("bounds", models.JSONField()),
                ("removed", models.BooleanField(default=False)),
                ("unchecked_from", models.DateTimeField(null=True)),
            ],
        ),
        migrations.RemoveIndex(
            model_name="trip",
            name="analysis_tr_owner_i_34c007_idx",
        ),
        migrations.AddField(
            model_name="trip",
            name="fit_version",
            field=models.SmallIntegerField(db_default=0),
        ),
        migrations.AddIndex(
            model_name="trip",
            index=models.Index(fields=["owner", "fit_version", "-start"], name="analysis_tr_owner_i_77fe87_idx"),
        ),
        migrations.AddField(
            model_name="knownregion",
            name="owner",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL),
        ),
        migrations.RemoveField(model_name="trip", name="roads_version"),
        migrations.AddField(
            model_name="day",
            name="carried_device_id",
            field=models.IntegerField(null=True),
        ),
    ]
