from django.db import migrations, models

KEEP_MESSAGES = """
    UPDATE together_study
    SET sentences = jsonb_build_array(jsonb_build_object('template', message, 'values', '{}'::jsonb))
    WHERE message <> ''
"""


class Migration(migrations.Migration):
    dependencies = [("together", "0002_jobs")]

    operations = [
        migrations.AddField("study", "sentences", models.JSONField(default=list)),
        migrations.RunSQL([KEEP_MESSAGES, "SET CONSTRAINTS ALL IMMEDIATE"]),
        migrations.RemoveField("study", "message"),
    ]
