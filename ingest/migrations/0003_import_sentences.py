from django.db import migrations, models

KEEP_MESSAGES = """
    UPDATE ingest_import
    SET sentences = jsonb_build_array(jsonb_build_object('template', message, 'values', '{}'::jsonb))
    WHERE message <> ''
"""


class Migration(migrations.Migration):
    dependencies = [("ingest", "0002_jobs_and_cuts")]

    operations = [
        migrations.AddField("import", "sentences", models.JSONField(default=list)),
        migrations.RunSQL([KEEP_MESSAGES, "SET CONSTRAINTS ALL IMMEDIATE"]),
        migrations.RemoveField("import", "message"),
    ]
