from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0002_what_was_seen"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="progress",
            name="awaited",
        ),
        migrations.RemoveField(
            model_name="progress",
            name="catching_up",
        ),
        migrations.RemoveField(
            model_name="progress",
            name="fits_woken_at",
        ),
        migrations.RemoveField(
            model_name="progress",
            name="history_due_at",
        ),
        migrations.AlterField(
            model_name="progress",
            name="algorithm_version",
            field=models.IntegerField(),
        ),
    ]
