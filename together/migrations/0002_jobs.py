import django.db.models.deletion
from django.db import migrations, models

PENDING_WORK = """
    INSERT INTO jobs_job (kind, owner_id, subject, reason, queue, due_at, is_in_turn, failures, cause)
    SELECT *, '', 'bulk', now(), false, 0, '' FROM (
    SELECT 'comparison', proposer_id, id FROM together_comparison WHERE state IN ('queued', 'running')
    UNION ALL SELECT 'study', owner_id, id FROM together_study WHERE state IN ('queued', 'running')
    ) pending
"""


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("together", "0001_initial")]

    operations = [
        migrations.RemoveField(model_name="comparison", name="attempts"),
        migrations.RemoveField(model_name="comparison", name="touched_at"),
        migrations.RemoveField(model_name="study", name="attempts"),
        migrations.RemoveField(model_name="study", name="touched_at"),
        migrations.AddField(
            model_name="invitation",
            name="link",
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="together.link"),
        ),
        migrations.RunSQL(PENDING_WORK),
    ]
