from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_remove_place_analysis_pl_owner_i_d9c9fa_idx_and_more")]

    operations = [migrations.DeleteModel(name="Commute")]
