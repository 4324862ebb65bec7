from django.db import migrations

PENDING_WORK = """
    INSERT INTO jobs_job (kind, owner_id, subject, reason, queue, due_at, is_in_turn, failures, cause)
    SELECT *, '', 'bulk', now(), false, 0, '' FROM (
    SELECT 'import', owner_id, id FROM ingest_import WHERE state IN ('queued', 'running')
    ) pending
"""


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
        ("ingest", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="import",
            name="fruitless_starts",
        ),
        migrations.RunSQL(PENDING_WORK),
    ]
