import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memories", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="conflict",
            name="namespace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.namespace",
                verbose_name="namespace",
            ),
        ),
        migrations.AddField(
            model_name="conflict",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="conflict",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="derivation",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="derivation",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="evidence",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="evidence",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="fingerprint",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="fingerprint",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="idempotencyrecord",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="idempotencyrecord",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="indexstate",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="indexstate",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.CreateModel(
            name="OwedJob",
            fields=[
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="owed",
                        serialize=False,
                        to="memories.job",
                    ),
                ),
                ("wake_at", models.DateTimeField(db_index=True)),
                ("leased_until", models.DateTimeField(null=True)),
                ("lease", models.UUIDField(null=True)),
                ("line", models.UUIDField(null=True)),
                ("published", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="namespace",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.namespace",
                verbose_name="namespace",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="keyrule",
            name="namespace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.namespace"
            ),
        ),
        migrations.AddField(
            model_name="keyrule",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="memoryrecord",
            name="namespace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.namespace",
                verbose_name="namespace",
            ),
        ),
        migrations.AddField(
            model_name="memoryrecord",
            name="superseded_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="predecessors",
                to="memories.memoryrecord",
            ),
        ),
        migrations.AddField(
            model_name="memoryrecord",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="memoryrecord",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="fingerprint",
            name="memory",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="fingerprints", to="memories.memoryrecord"
            ),
        ),
        migrations.AddField(
            model_name="evidence",
            name="memory",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="spans",
                to="memories.memoryrecord",
            ),
        ),
        migrations.AddField(
            model_name="derivation",
            name="child",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="parent_links",
                to="memories.memoryrecord",
            ),
        ),
        migrations.AddField(
            model_name="derivation",
            name="parent",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="child_links", to="memories.memoryrecord"
            ),
        ),
        migrations.AddField(
            model_name="conflict",
            name="existing",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="challenges",
                to="memories.memoryrecord",
            ),
        ),
        migrations.AddField(
            model_name="conflict",
            name="memory",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="conflicts", to="memories.memoryrecord"
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="namespace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.namespace"
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="evidence",
            name="message",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="spans", to="memories.message"
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="memory",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="revisions",
                to="memories.memoryrecord",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="memory",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="entries",
                to="memories.memoryrecord",
            ),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="message",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="entries",
                to="memories.message",
            ),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="namespace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.namespace"
            ),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="namespace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.namespace",
                verbose_name="namespace",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="session",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="memories.session",
            ),
        ),
        migrations.AddField(
            model_name="memoryrecord",
            name="session",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="memories", to="memories.session"
            ),
        ),
        migrations.AddField(
            model_name="stateentry",
            name="session",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="state", to="memories.session"
            ),
        ),
        migrations.AddField(
            model_name="stateentry",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="stateentry",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="summaryline",
            name="message",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.message"
            ),
        ),
        migrations.AddField(
            model_name="summaryline",
            name="session",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="summary_lines", to="memories.session"
            ),
        ),
        migrations.AddField(
            model_name="summaryline",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="summaryline",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddField(
            model_name="trace",
            name="session",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="traces", to="memories.session"
            ),
        ),
        migrations.AddField(
            model_name="trace",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddField(
            model_name="trace",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.enduser",
                verbose_name="person",
            ),
        ),
        migrations.AddConstraint(
            model_name="idempotencyrecord",
            constraint=models.UniqueConstraint(fields=("tenant", "digest"), name="one_write_per_idempotency_key"),
        ),
        migrations.AddConstraint(
            model_name="indexstate",
            constraint=models.UniqueConstraint(
                fields=("user", "tenant"), name="one_index_per_owner", nulls_distinct=False
            ),
        ),
        migrations.AddField(
            model_name="owedjob",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["tenant", "id"], name="job_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(condition=models.Q(("status", "failed")), fields=["tenant", "id"], name="failed_jobs"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(condition=models.Q(("status", "pending")), fields=["user", "id"], name="pending_jobs"),
        ),
        migrations.AddConstraint(
            model_name="keyrule",
            constraint=models.UniqueConstraint(fields=("namespace", "digest", "tenant"), name="one_rule_per_key"),
        ),
        migrations.AddIndex(
            model_name="fingerprint",
            index=models.Index(fields=["user", "digest"], name="fingerprint_by_digest"),
        ),
        migrations.AddConstraint(
            model_name="derivation",
            constraint=models.UniqueConstraint(fields=("child", "parent", "tenant"), name="one_derivation_once"),
        ),
        migrations.AddIndex(
            model_name="conflict",
            index=models.Index(
                condition=models.Q(("resolved_at", None)), fields=["tenant", "id"], name="open_conflicts"
            ),
        ),
        migrations.AddConstraint(
            model_name="conflict",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resolved_at", None)), fields=("memory", "type", "tenant"), name="one_open_conflict"
            ),
        ),
        migrations.AddConstraint(
            model_name="evidence",
            constraint=models.UniqueConstraint(
                fields=("memory", "message", "start", "end", "tenant"), name="one_span_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("memory", "number", "tenant"), name="revision_number"),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(fields=["user", "tenant", "version"], name="entry_by_version"),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(
                condition=models.Q(("digest__isnull", False), ("model", "")),
                fields=["tenant"],
                name="entries_awaiting_vector",
            ),
        ),
        migrations.AddConstraint(
            model_name="searchentry",
            constraint=models.UniqueConstraint(fields=("memory", "tenant"), name="one_entry_per_memory"),
        ),
        migrations.AddConstraint(
            model_name="searchentry",
            constraint=models.UniqueConstraint(fields=("message", "start", "tenant"), name="one_entry_per_passage"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("closed_at", None)), fields=["tenant", "last_active_at"], name="open_sessions"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("summary_due", True)), fields=["tenant"], name="session_to_summarise"
            ),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(fields=("user", "external_id", "tenant"), name="session_external_id"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["user", "created_at"], name="message_by_user"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["namespace", "received_at"], name="message_to_drop"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("session", "position", "tenant"), name="message_position"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("session", "external_id", "tenant"),
                name="message_external_id",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(fields=["user", "slot"], name="memory_by_slot"),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(fields=["tenant", "id"], name="memory_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(
                condition=models.Q(
                    ("status__in", ["superseded", "pending"]), ("expires_at__isnull", False), _connector="OR"
                ),
                fields=["user", "tenant", "id"],
                name="memory_may_be_stale",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(
                condition=models.Q(
                    ("pinned", False),
                    ("safety", False),
                    ("status", "active"),
                    models.Q(("kind", "item"), _negated=True),
                ),
                fields=["namespace", "decayed_at"],
                name="memory_to_decay",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False), ("status__in", ["active", "archived", "pending"])),
                fields=["tenant", "expires_at"],
                name="memory_to_expire",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(
                condition=models.Q(("compared", False), ("status", "active")),
                fields=["tenant", "id"],
                name="memory_to_compare",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(
                condition=models.Q(("kind", "item"), ("status__in", ["expired", "superseded"])),
                fields=["tenant"],
                name="item_to_drop",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(
                condition=models.Q(("put_forward", False), ("scope", "session"), ("status", "active")),
                fields=["tenant"],
                name="memory_to_promote",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryrecord",
            index=models.Index(
                condition=models.Q(("summarises_session", True)), fields=["tenant", "expires_at"], name="summaries"
            ),
        ),
        migrations.AddConstraint(
            model_name="memoryrecord",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["active", "archived"])),
                fields=("user", "seat", "namespace", "tenant"),
                name="one_standing_record_per_seat",
                nulls_distinct=False,
            ),
        ),
        migrations.AddIndex(
            model_name="stateentry",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["tenant", "expires_at"],
                name="state_to_expire",
            ),
        ),
        migrations.AddConstraint(
            model_name="stateentry",
            constraint=models.UniqueConstraint(fields=("session", "key", "tenant"), name="one_value_per_state_key"),
        ),
        migrations.AddIndex(
            model_name="summaryline",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["tenant", "expires_at"],
                name="line_to_expire",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["tenant", "id"], name="trace_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(condition=models.Q(("counted", False)), fields=["tenant"], name="trace_to_count"),
        ),
        migrations.AddIndex(
            model_name="owedjob",
            index=models.Index(fields=["tenant", "wake_at"], name="owed_by_tenant"),
        ),
        migrations.AddIndex(
            model_name="owedjob",
            index=models.Index(fields=["line", "job"], name="owed_in_line"),
        ),
    ]
