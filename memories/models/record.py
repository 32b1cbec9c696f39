from datetime import datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.conversation import Message, Session
from tenants.models import IDENTIFIER_LENGTH, Namespace, OwnedRow, TenantRow
from tenants.rights import Source

DIGEST_LENGTH = 32


class Kind(models.TextChoices):
    FACT = "fact", _("Fact")
    PREFERENCE = "preference", _("Preference")
    INSTRUCTION = "instruction", _("Instruction")
    EVENT = "event", _("Event")
    SUMMARY = "summary", _("Summary")
    NOTE = "note", _("Note")
    ITEM = "item", _("Store item")  # a value of the key-value store: kept verbatim, and no statement


STATEMENT_KINDS = [(kind.value, kind.label) for kind in Kind if kind != Kind.ITEM]


class Status(models.TextChoices):
    PENDING = "pending", _("Pending")
    ACTIVE = "active", _("Active")
    SUPERSEDED = "superseded", _("Superseded")
    REJECTED = "rejected", _("Rejected")
    ARCHIVED = "archived", _("Archived")
    EXPIRED = "expired", _("Expired")
    DELETED = "deleted", _("Deleted")


# An archived record is out of search but still believed, so it is confirmed and superseded like an active one.
STANDING = (Status.ACTIVE, Status.ARCHIVED)
EXPIRABLE = (*STANDING, Status.PENDING)


class MemoryScope(models.TextChoices):
    USER = "user", _("Long-term")
    SESSION = "session", _("One session")


MAY_BE_STALE = models.Q(status__in=["superseded", "pending"]) | models.Q(expires_at__isnull=False)
ENDED_ITEM = models.Q(kind="item", status__in=["expired", "superseded"])

_FADES = models.Q(status="active", pinned=False, safety=False) & ~models.Q(kind="item")
_EXPIRES = models.Q(status__in=["active", "archived", "pending"], expires_at__isnull=False)
_NOT_PUT_FORWARD = models.Q(status="active", scope="session", put_forward=False)
_NOT_COMPARED = models.Q(status="active", compared=False)


def has_status(status: str, now: datetime) -> models.Q:
    """Expiry holds at read time: a record past its time is expired, whether or not the sweep has come by."""
    overdue = models.Q(expires_at__lte=now)
    if status == Status.EXPIRED:
        return models.Q(status=status) | (models.Q(status__in=EXPIRABLE) & overdue)
    return models.Q(status=status) & ~overdue if status in EXPIRABLE else models.Q(status=status)


class MemoryRecord(OwnedRow):
    """One statement, with whose it is, how sure it is and when it held."""

    namespace = models.ForeignKey(
        Namespace, models.CASCADE, related_name="+", db_index=False, verbose_name=_("namespace")
    )
    scope = models.CharField(_("scope"), max_length=16, choices=MemoryScope, default=MemoryScope.USER)
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="memories")
    agent_id = models.CharField(_("agent"), max_length=IDENTIFIER_LENGTH, blank=True)
    run_id = models.CharField(_("run"), max_length=IDENTIFIER_LENGTH, blank=True)

    content = models.TextField(_("content"), blank=True)
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.FACT)
    tags = ArrayField(models.TextField(), default=list, blank=True, verbose_name=_("tags"))
    metadata = models.JSONField(_("metadata"), default=dict, blank=True)

    entity = models.TextField(_("entity"), blank=True)
    key = models.TextField(_("key"), blank=True)
    value = models.JSONField(_("value"), null=True, blank=True)
    negated = models.BooleanField(_("negated"), default=False)
    multi = models.BooleanField(_("many-valued"), default=False)
    hedged = models.BooleanField(_("hedged"), default=False)
    # Keyed digests. `slot` names the scope, entity and key; `seat` adds the value where the key is many-valued.
    slot = models.CharField(max_length=DIGEST_LENGTH, editable=False)
    seat = models.CharField(max_length=DIGEST_LENGTH, editable=False)

    source = models.CharField(_("source"), max_length=16, choices=Source, default=Source.USER)
    confidence = models.FloatField(_("confidence"), default=0.8)
    importance = models.FloatField(_("importance"), default=0.5)
    safety = models.BooleanField(_("safety fact"), default=False)
    pinned = models.BooleanField(_("pinned"), default=False)

    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.ACTIVE)
    revision = models.PositiveIntegerField(_("revision"), default=1)
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="predecessors")
    compared = models.BooleanField(default=False)  # the sweep has looked for its near-duplicates
    merged = models.BooleanField(default=False)  # superseded by a duplicate, so what it says is still true
    summarises_session = models.BooleanField(default=False)  # the product writes it, and rewrites it in place
    put_forward = models.BooleanField(default=False)  # a session's memory that was proposed as a long-term one
    corroborations = models.PositiveIntegerField(_("times said again"), default=0)

    stated_at = models.DateTimeField(_("stated"))
    valid_from = models.DateTimeField(_("valid from"))
    valid_to = models.DateTimeField(_("valid to"), null=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)
    last_confirmed_at = models.DateTimeField(_("last confirmed"))
    overruled_at = models.DateTimeField(null=True)  # an operator's word beats all that was said up to this time
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    decayed_at = models.DateTimeField(default=timezone.now)
    access_count = models.PositiveIntegerField(_("times served"), default=0)
    last_accessed_at = models.DateTimeField(_("last served"), null=True)

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")
        indexes = [
            models.Index(fields=["user", "slot"], name="memory_by_slot"),
            models.Index(fields=["tenant", "id"], name="memory_by_tenant"),
            models.Index(fields=["user", "tenant", "id"], condition=MAY_BE_STALE, name="memory_may_be_stale"),
            # What each sweep has left to do.
            models.Index(fields=["namespace", "decayed_at"], condition=_FADES, name="memory_to_decay"),
            models.Index(fields=["tenant", "expires_at"], condition=_EXPIRES, name="memory_to_expire"),
            models.Index(fields=["tenant", "id"], condition=_NOT_COMPARED, name="memory_to_compare"),
            models.Index(fields=["tenant"], condition=ENDED_ITEM, name="item_to_drop"),
            models.Index(fields=["tenant"], condition=_NOT_PUT_FORWARD, name="memory_to_promote"),
            models.Index(
                fields=["tenant", "expires_at"], condition=models.Q(summarises_session=True), name="summaries"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "seat", "namespace", "tenant"],
                condition=models.Q(status__in=["active", "archived"]),
                nulls_distinct=False,
                name="one_standing_record_per_seat",
            ),
        ]

    def status_at(self, now: datetime) -> str:
        """The row's side of `has_status`."""
        overdue = self.expires_at is not None and self.expires_at <= now
        return Status.EXPIRED if overdue and self.status in EXPIRABLE else self.status


class Revision(OwnedRow):
    """What a record said before a correction."""

    memory = models.ForeignKey(MemoryRecord, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    fields = models.JSONField()
    replaced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "number", "tenant"], name="revision_number")]


class Relation(models.TextChoices):
    SUPPORTS = "supports"
    MENTIONS = "mentions"  # an echo: no evidence for the fact, but masked along with it
    CORRECTED = "corrected"  # it said what a correction has since replaced
    SUMMARISED = "summarised"  # a session's summary rests on it; it is never masked for the summary's sake


class Evidence(OwnedRow):
    """The words of a message that speak of a record. It holds offsets, so the text exists in one place only."""

    memory = models.ForeignKey(MemoryRecord, models.CASCADE, related_name="spans", db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="spans")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    relation = models.CharField(max_length=16, choices=Relation, default=Relation.SUPPORTS)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["memory", "message", "start", "end", "tenant"], name="one_span_once")
        ]

    @property
    def quote(self) -> str:
        return self.message.content[self.start : self.end]


class Derivation(OwnedRow):
    """`child` was built on `parent`. It belongs to the child's owner."""

    child = models.ForeignKey(MemoryRecord, models.CASCADE, related_name="parent_links", db_index=False)
    parent = models.ForeignKey(MemoryRecord, models.CASCADE, related_name="child_links")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["child", "parent", "tenant"], name="one_derivation_once")]


class Fingerprint(OwnedRow):
    """What is left of a deleted, rejected or corrected statement: enough to know it again, not to read it."""

    memory = models.ForeignKey(MemoryRecord, models.CASCADE, related_name="fingerprints")
    digest = models.CharField(max_length=DIGEST_LENGTH)
    # Of its value alone, to find later echoes. Empty where the value is too common a word to tell by.
    value_digest = models.CharField(max_length=DIGEST_LENGTH, blank=True)
    value_length = models.PositiveIntegerField(default=0)
    # Of shared knowledge with no such value: each term's digest, and whether an echo must have it. Never of a person's.
    wording = models.JSONField(default=dict)
    removed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["user", "digest"], name="fingerprint_by_digest")]


class KeyRule(TenantRow):
    """Whether a key is many-valued in a namespace. Keys can come from a person's words, so it holds a digest."""

    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=DIGEST_LENGTH)
    multi = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["namespace", "digest", "tenant"], name="one_rule_per_key")]
