from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0003_import_sentences")]

    operations = [
        migrations.AddField("visitreport", "address", models.TextField(blank=True, db_default="")),
        migrations.AddField("visitreport", "category", models.TextField(blank=True, db_default="")),
    ]
