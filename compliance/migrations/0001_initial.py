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
        migrations.CreateModel(
            name="Import",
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
                ("format", models.CharField(max_length=16, verbose_name="format")),
                ("encoding", models.CharField(blank=True, max_length=64, verbose_name="encoding")),
                ("numbered_by", models.CharField(default="line", max_length=8)),
                ("unknown_columns", models.JSONField(default=list)),
                ("ignored_columns", models.JSONField(default=list)),
                ("total", models.PositiveIntegerField(default=0, verbose_name="rows")),
                ("counts", models.JSONField(default=dict, verbose_name="outcomes")),
                ("warnings", models.JSONField(default=list)),
                ("actor_kind", models.CharField(max_length=16)),
                ("account_id", models.UUIDField(null=True)),
                ("alive_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name": "import",
                "verbose_name_plural": "imports",
            },
        ),
        migrations.CreateModel(
            name="ImportMark",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="ImportProblem",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("row", models.PositiveIntegerField(verbose_name="row")),
                ("field", models.CharField(blank=True, max_length=100, verbose_name="field")),
                ("cause", models.TextField(verbose_name="cause")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="WaitingRow",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("number", models.PositiveIntegerField()),
                ("fields", models.JSONField()),
            ],
        ),
    ]
