from django.db import migrations, models

KEY = ("owner", "time", "position_hash", "import_id", "device_id")


class Migration(migrations.Migration):
    dependencies = [("ingest", "0002_jobs")]

    operations = [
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
        )
    ]
