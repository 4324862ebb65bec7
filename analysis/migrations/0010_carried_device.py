from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0009_fits_by_area"),
    ]

    operations = [
        migrations.AddField(
            model_name="day",
            name="carried_device_id",
            field=models.IntegerField(null=True),
        ),
    ]
