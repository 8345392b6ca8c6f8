import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("earmark_studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ImportedTable",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("file", models.CharField(max_length=100)),
                ("clips_name", models.CharField(blank=True, max_length=255)),
                ("clips_file", models.CharField(blank=True, max_length=100)),
                ("layout", models.JSONField(default=dict)),
                ("decisions", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="uploaded")),
                (
                    "project",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="earmark_studies.project"),
                ),
            ],
            options={
                "verbose_name": "answer table",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(max_length=300)),
                ("card", models.JSONField()),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="model", to="earmark_studies.run"
                    ),
                ),
            ],
            options={
                "verbose_name": "model",
                "ordering": ["-pk"],
            },
        ),
    ]
