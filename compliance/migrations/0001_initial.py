import django.utils.timezone
from django.db import migrations, models

import tenants.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("requested_by", models.CharField(max_length=150, verbose_name="requested by")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="requested")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("user", "A person"),
                            ("session", "A session"),
                            ("memory", "A memory with its evidence"),
                            ("tenant", "The whole tenant"),
                        ],
                        max_length=16,
                        verbose_name="what",
                    ),
                ),
                ("subject", models.CharField(blank=True, max_length=32, verbose_name="keyed hash of the user id")),
                ("target_id", models.UUIDField(null=True)),
                ("doomed", models.JSONField(default=dict)),
                ("counts", models.JSONField(default=dict, verbose_name="erased")),
                ("remaining", models.JSONField(default=dict, verbose_name="found by the last scan")),
            ],
            options={
                "verbose_name": "erasure",
                "verbose_name_plural": "erasures",
            },
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("requested_by", models.CharField(max_length=150, verbose_name="requested by")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="requested")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                ("whole_tenant", models.BooleanField(default=False, verbose_name="The whole tenant")),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
                ("counts", models.JSONField(default=dict)),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("sha256", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "verbose_name": "export",
                "verbose_name_plural": "exports",
            },
        ),
        migrations.CreateModel(
            name="ExportChunk",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("offset", models.PositiveBigIntegerField()),
                ("data", models.BinaryField()),
            ],
        ),
    ]
