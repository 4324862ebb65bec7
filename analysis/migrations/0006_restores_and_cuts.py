import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0005_keep_place_urls"),
    ]

    operations = [
        migrations.AddField(
            model_name="correction",
            name="restored_by",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.IntegerField(), db_default=[], default=list
            ),
        ),
    ]
