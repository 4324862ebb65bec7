from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0004_streets_and_addresses")]

    operations = [
        migrations.AddField("visit", "reported_address", models.TextField(blank=True, db_default="")),
        migrations.AddField("visit", "reported_category", models.TextField(blank=True, db_default="")),
        migrations.AddField("place", "reported_address", models.TextField(blank=True, db_default="")),
        migrations.AddField("place", "district", models.TextField(blank=True, db_default="")),
    ]
