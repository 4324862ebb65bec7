from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0003_keep_place_urls")]

    operations = [
        migrations.RenameField("place", "roads_version", "map_version"),
        migrations.AddField("place", "near", models.TextField(blank=True, db_default="")),
        migrations.AddField("place", "map_address", models.TextField(blank=True, db_default="")),
    ]
