import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_deletions_and_restores"),
        ("roads", "0002_jobs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="MapChoice",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("download", models.BooleanField()),
                ("host", models.CharField(blank=True)),
                ("problem", models.CharField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Square",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.BigIntegerField()),
                ("due_at", models.DateTimeField(null=True)),
                ("copy", models.UUIDField(null=True)),
                ("edition", models.CharField(blank=True)),
                ("size_bytes", models.BigIntegerField(default=0)),
                ("took_s", models.FloatField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SquareTile",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "square", "key", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("key", models.BigIntegerField()),
                ("gzipped", models.BinaryField()),
                (
                    "square",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to="roads.square"),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="square",
            index=models.Index(fields=["owner", "due_at"], name="roads_squar_owner_i_80f717_idx"),
        ),
        migrations.AddConstraint(
            model_name="square",
            constraint=models.UniqueConstraint(fields=("key", "owner"), name="one_copy_each", nulls_distinct=False),
        ),
        # Tiles are compressed already.
        migrations.RunSQL("ALTER TABLE roads_squaretile ALTER gzipped SET STORAGE EXTERNAL", migrations.RunSQL.noop),
    ]
