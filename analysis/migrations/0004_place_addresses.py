import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0003_jobs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
    ]
