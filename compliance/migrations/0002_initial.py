import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("compliance", "0001_initial"),
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="erasure",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="memories.job"
            ),
        ),
    ]
