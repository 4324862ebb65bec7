import django.contrib.postgres.fields
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

PENDING_WORK = """
    INSERT INTO jobs_job (kind, owner_id, subject, reason, queue, due_at, is_in_turn, failures, cause)
    SELECT *, '', 'bulk', now(), false, 0, '' FROM (
    SELECT 'import', owner_id, id FROM ingest_import WHERE state IN ('queued', 'running')
    ) pending
"""
KEY = ("owner", "time", "position_hash", "import_id", "device_id")


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
        ("ingest", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveField(model_name="import", name="fruitless_starts"),
        migrations.RunSQL(
            "ALTER TABLE ingest_sparecopy DROP CONSTRAINT ingest_sparecopy_pkey,"
            " ADD PRIMARY KEY (owner_id, time, position_hash, import_id, device_id)",
            migrations.RunSQL.noop,
            state_operations=[
                migrations.AlterField(
                    "sparecopy",
                    "pk",
                    models.CompositePrimaryKey(*KEY, blank=True, editable=False, primary_key=True, serialize=False),
                )
            ],
        ),
        migrations.CreateModel(
            name="DeletedSpan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "restored_by",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), db_default=[], default=list
                    ),
                ),
                ("start_ms", models.BigIntegerField()),
                ("end_ms", models.BigIntegerField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RemnantReport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("import_id", models.IntegerField()),
                ("start_ms", models.BigIntegerField()),
                ("end_ms", models.BigIntegerField()),
                ("lat_deg", models.FloatField()),
                ("lon_deg", models.FloatField()),
                ("accuracy_m", models.FloatField()),
                ("mode", models.TextField(blank=True)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.device"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["owner", "end_ms", "start_ms"], name="remnantreport_by_time")],
            },
        ),
        migrations.RunSQL(PENDING_WORK),
    ]
