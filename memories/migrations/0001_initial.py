import django.contrib.postgres.fields
import django.utils.timezone
import pgvector.django.halfvec
from django.db import migrations, models

import tenants.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Conflict",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("contradiction", "Contradiction"),
                            ("approval", "Approval"),
                            ("uniqueness", "Broken uniqueness"),
                            ("dependant", "Flagged dependant"),
                            ("reconfirmation", "Reconfirmation"),
                            ("feedback", "Reported as wrong"),
                        ],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("reason", models.CharField(max_length=32, verbose_name="reason")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="raised")),
                ("resolved_at", models.DateTimeField(null=True, verbose_name="resolved")),
                ("resolved_by", models.CharField(blank=True, max_length=150, verbose_name="resolved by")),
                ("action", models.CharField(blank=True, max_length=16, verbose_name="action")),
                ("comment", models.TextField(blank=True, verbose_name="comment")),
            ],
            options={
                "verbose_name": "review item",
                "verbose_name_plural": "review queue",
            },
        ),
        migrations.CreateModel(
            name="Derivation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evidence",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                (
                    "relation",
                    models.CharField(
                        choices=[
                            ("supports", "Supports"),
                            ("mentions", "Mentions"),
                            ("corrected", "Corrected"),
                            ("summarised", "Summarised"),
                        ],
                        default="supports",
                        max_length=16,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("value_digest", models.CharField(blank=True, max_length=32)),
                ("value_length", models.PositiveIntegerField(default=0)),
                ("removed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="IdempotencyRecord",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("request_digest", models.CharField(max_length=32)),
                ("receipt", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="IndexState",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("version", models.BigIntegerField(default=0)),
                ("epoch", models.UUIDField(default=tenants.models.base.new_id)),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("messages", "Messages"), ("memory", "Memory"), ("operation", "Operation")],
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("completed", "Completed"), ("failed", "Failed")],
                        default="pending",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("actor_name", models.CharField(max_length=150, verbose_name="actor")),
                (
                    "ceiling",
                    models.CharField(
                        choices=[
                            ("inferred", "Inferred"),
                            ("tool", "Tool"),
                            ("user", "User"),
                            ("system", "System of record"),
                        ],
                        max_length=16,
                    ),
                ),
                ("payload", models.JSONField(default=dict)),
                ("decisions", models.JSONField(default=list, verbose_name="decisions")),
                ("warnings", models.JSONField(default=list, verbose_name="warnings")),
                ("timings", models.JSONField(default=dict, verbose_name="milliseconds by stage")),
                ("attempts", models.PositiveSmallIntegerField(default=0, verbose_name="attempts")),
                ("error", models.TextField(blank=True, verbose_name="error")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
            ],
            options={
                "verbose_name": "job",
                "verbose_name_plural": "jobs",
            },
        ),
        migrations.CreateModel(
            name="KeyRule",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("multi", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="MemoryRecord",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "scope",
                    models.CharField(
                        choices=[("user", "Long-term"), ("session", "One session")],
                        default="user",
                        max_length=16,
                        verbose_name="scope",
                    ),
                ),
                ("agent_id", models.CharField(blank=True, max_length=255, verbose_name="agent")),
                ("run_id", models.CharField(blank=True, max_length=255, verbose_name="run")),
                ("content", models.TextField(blank=True, verbose_name="content")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("fact", "Fact"),
                            ("preference", "Preference"),
                            ("instruction", "Instruction"),
                            ("event", "Event"),
                            ("summary", "Summary"),
                            ("note", "Note"),
                            ("item", "Store item"),
                        ],
                        default="fact",
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None, verbose_name="tags"
                    ),
                ),
                ("metadata", models.JSONField(blank=True, default=dict, verbose_name="metadata")),
                ("entity", models.TextField(blank=True, verbose_name="entity")),
                ("key", models.TextField(blank=True, verbose_name="key")),
                ("value", models.JSONField(blank=True, null=True, verbose_name="value")),
                ("negated", models.BooleanField(default=False, verbose_name="negated")),
                ("multi", models.BooleanField(default=False, verbose_name="many-valued")),
                ("hedged", models.BooleanField(default=False, verbose_name="hedged")),
                ("slot", models.CharField(editable=False, max_length=32)),
                ("seat", models.CharField(editable=False, max_length=32)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("inferred", "Inferred"),
                            ("tool", "Tool"),
                            ("user", "User"),
                            ("system", "System of record"),
                        ],
                        default="user",
                        max_length=16,
                        verbose_name="source",
                    ),
                ),
                ("confidence", models.FloatField(default=0.8, verbose_name="confidence")),
                ("importance", models.FloatField(default=0.5, verbose_name="importance")),
                ("safety", models.BooleanField(default=False, verbose_name="safety fact")),
                ("pinned", models.BooleanField(default=False, verbose_name="pinned")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("rejected", "Rejected"),
                            ("archived", "Archived"),
                            ("expired", "Expired"),
                            ("deleted", "Deleted"),
                        ],
                        default="active",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=1, verbose_name="revision")),
                ("compared", models.BooleanField(default=False)),
                ("merged", models.BooleanField(default=False)),
                ("summarises_session", models.BooleanField(default=False)),
                ("put_forward", models.BooleanField(default=False)),
                ("corroborations", models.PositiveIntegerField(default=0, verbose_name="times said again")),
                ("stated_at", models.DateTimeField(verbose_name="stated")),
                ("valid_from", models.DateTimeField(verbose_name="valid from")),
                ("valid_to", models.DateTimeField(null=True, verbose_name="valid to")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
                ("last_confirmed_at", models.DateTimeField(verbose_name="last confirmed")),
                ("overruled_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(blank=True, null=True, verbose_name="expires")),
                ("decayed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("access_count", models.PositiveIntegerField(default=0, verbose_name="times served")),
                ("last_accessed_at", models.DateTimeField(null=True, verbose_name="last served")),
            ],
            options={
                "verbose_name": "memory",
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("external_id", models.CharField(blank=True, max_length=255)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("assistant", "Assistant"),
                            ("system", "System"),
                            ("developer", "Developer"),
                            ("tool", "Tool"),
                        ],
                        max_length=16,
                        verbose_name="role",
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=255, verbose_name="name")),
                ("content", models.TextField(blank=True, verbose_name="content")),
                ("tool_calls", models.JSONField(default=list)),
                ("tool_call_id", models.CharField(blank=True, max_length=255)),
                ("run_id", models.CharField(blank=True, max_length=255)),
                ("metadata", models.JSONField(default=dict)),
                ("held", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(verbose_name="sent")),
                ("utc_offset_minutes", models.SmallIntegerField(default=0)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "messages",
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("fields", models.JSONField()),
                ("replaced_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("start", models.PositiveIntegerField(default=0)),
                ("end", models.PositiveIntegerField(default=0)),
                ("version", models.BigIntegerField()),
                ("analysis", models.BinaryField(default=b"")),
                ("digest", models.BigIntegerField(null=True)),
                ("vector", pgvector.django.halfvec.HalfVectorField(null=True)),
                ("model", models.TextField(blank=True)),
                ("voice", models.CharField(max_length=16)),
                ("said_at", models.DateTimeField()),
                ("utc_offset_minutes", models.SmallIntegerField(default=0)),
                ("session_key", models.BigIntegerField(null=True)),
                ("position", models.PositiveIntegerField(default=0)),
                ("evidence_key", models.BigIntegerField(null=True)),
                ("status", models.CharField(blank=True, max_length=16)),
                ("confidence", models.FloatField(null=True)),
                ("importance", models.FloatField(null=True)),
                ("valid_from", models.DateTimeField(null=True)),
                ("valid_to", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name_plural": "search entries",
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("external_id", models.CharField(max_length=255, verbose_name="session id")),
                ("agent_id", models.CharField(blank=True, max_length=255, verbose_name="agent")),
                ("next_position", models.PositiveIntegerField(default=0, verbose_name="messages")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                ("last_active_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="last active")),
                ("closed_at", models.DateTimeField(null=True, verbose_name="closed")),
                ("state_version", models.PositiveBigIntegerField(default=0)),
                ("summarised", models.PositiveIntegerField(default=0)),
                ("narrated", models.PositiveIntegerField(default=0)),
                ("summary_from", models.PositiveIntegerField(default=0)),
                ("summary_due", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name": "session",
                "verbose_name_plural": "sessions",
            },
        ),
        migrations.CreateModel(
            name="StateEntry",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("key", models.CharField(max_length=255, verbose_name="key")),
                ("value", models.JSONField(null=True, verbose_name="value")),
                ("version", models.PositiveBigIntegerField()),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
                ("expires_at", models.DateTimeField(null=True, verbose_name="expires")),
            ],
            options={
                "verbose_name_plural": "state entries",
            },
        ),
        migrations.CreateModel(
            name="SummaryLine",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("first", models.PositiveIntegerField()),
                ("last", models.PositiveIntegerField()),
                ("weight", models.FloatField()),
                ("said_at", models.DateTimeField()),
                ("start", models.PositiveIntegerField(default=0)),
                ("end", models.PositiveIntegerField(default=0)),
                ("text", models.TextField(blank=True)),
                ("expires_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Trace",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tenants.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("search", "Search"), ("context", "Context"), ("read", "Read")],
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                ("actor_name", models.CharField(max_length=150, verbose_name="actor")),
                (
                    "namespace_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), null=True, size=None),
                ),
                ("query", models.TextField(blank=True, verbose_name="query")),
                ("options", models.JSONField(default=dict, verbose_name="options")),
                ("served", models.JSONField(default=list, verbose_name="served")),
                (
                    "memory_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                ("prompt", models.TextField(blank=True, verbose_name="prompt")),
                (
                    "message_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                ("left_out", models.JSONField(default=list, verbose_name="left out")),
                ("shares", models.JSONField(default=dict, verbose_name="tokens by section")),
                ("top_score", models.FloatField(null=True, verbose_name="best score")),
                ("warnings", models.JSONField(default=list, verbose_name="warnings")),
                ("timings", models.JSONField(default=dict, verbose_name="milliseconds by stage")),
                ("counted", models.BooleanField(default=False)),
                ("duration_ms", models.FloatField(default=0, verbose_name="milliseconds")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
            ],
            options={
                "verbose_name": "trace",
                "verbose_name_plural": "traces",
            },
        ),
    ]
