from django.db import migrations

PENDING_WORK = """
    INSERT INTO jobs_job (kind, owner_id, subject, reason, queue, due_at, is_in_turn, failures, cause)
    SELECT *, '', 'bulk', now(), false, 0, '' FROM (
    SELECT 'region', NULL::integer, id FROM roads_region WHERE next_build IS NOT NULL
    ) pending
"""


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
        ("roads", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="region",
            name="attempts",
        ),
        migrations.RunSQL(PENDING_WORK),
    ]
