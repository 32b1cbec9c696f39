from django.contrib.postgres.fields import ArrayField
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenants.models.base import Identified, TenantRow
from tenants.rights import ALL_NAMESPACES, USE_NAMESPACE, Scope

IDENTIFIER_LENGTH = 255
DEFAULT_NAMESPACE = "default"


class HistoryStrategy(models.TextChoices):
    BUFFER = "buffer", _("Every turn that fits")
    WINDOW = "window", _("The last exchanges")
    SUMMARY = "summary", _("A summary")
    SUMMARY_BUFFER = "summary_buffer", _("Recent turns, and a summary of older ones")
    RETRIEVAL = "retrieval", _("Relevant past turns")


class Handling(models.TextChoices):
    ALLOW = "allow", _("Allow")
    REDACT = "redact", _("Redact")
    REVIEW = "review", _("Hold for review")


class Tenant(Identified):
    slug = models.SlugField(_("slug"), max_length=63, unique=True)
    trace_retention_days = models.PositiveIntegerField(
        _("keep traces and jobs for (days)"), default=30, validators=[MinValueValidator(1)]
    )
    history_strategy = models.CharField(
        _("history strategy"), max_length=16, choices=HistoryStrategy, default=HistoryStrategy.SUMMARY_BUFFER
    )
    session_idle_minutes = models.PositiveIntegerField(
        _("close idle sessions after (minutes)"), default=60, validators=[MinValueValidator(1)]
    )
    email_policy = models.CharField(_("e-mail addresses"), max_length=8, choices=Handling, default=Handling.ALLOW)
    phone_policy = models.CharField(_("phone numbers"), max_length=8, choices=Handling, default=Handling.ALLOW)
    health_policy = models.CharField(_("health data"), max_length=8, choices=Handling, default=Handling.ALLOW)
    legal_hold = models.BooleanField(_("legal hold"), default=False, editable=False)
    # Set by whoever runs the deployment. Null takes the deployment's default, and 0 means no limit.
    requests_per_minute = models.PositiveIntegerField(null=True, blank=True, editable=False)
    writes_per_day = models.PositiveIntegerField(null=True, blank=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    erased_at = models.DateTimeField(null=True, editable=False)
    # Set on an evaluation's scratch tenant alone. Its run keeps pushing it back; once it passes, the tenant is removed.
    scratch_until = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        verbose_name = _("tenant")
        verbose_name_plural = _("tenants")
        permissions = [
            *((scope.codename, f"Has the scope {scope.value}") for scope in Scope),
            (ALL_NAMESPACES, "Can use every namespace"),
        ]

    def __str__(self) -> str:
        return self.slug

    @classmethod
    def in_service(cls) -> "models.QuerySet[Tenant]":
        """Those that sweeps look after."""
        return cls.objects.filter(erased_at=None, scratch_until=None)


class EndUser(TenantRow):
    """The person whom an agent talks to. Only this row holds the tenant's `user_id`; all else points here."""

    # Erasure clears it first, which takes the person out of every read at once.
    external_id = models.CharField(_("user id"), max_length=IDENTIFIER_LENGTH, null=True)  # noqa: DJ001
    legal_hold = models.BooleanField(_("legal hold"), default=False, editable=False)
    created_at = models.DateTimeField(_("first seen"), default=timezone.now, editable=False)
    erased_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("person")
        verbose_name_plural = _("people")
        constraints = [models.UniqueConstraint(fields=["tenant", "external_id"], name="end_user_external_id")]


class OptOut(TenantRow):
    """A wish not to be remembered. It has no link to the person's row, so that their erasure leaves it in force."""

    digest = models.CharField(max_length=32)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "digest"], name="one_opt_out")]


def _optional_limit(label: object, default: int | None = None) -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(label, null=True, blank=True, default=default, validators=[MinValueValidator(1)])  # type: ignore[arg-type]


class Namespace(TenantRow):
    """A partition of memory with its own policy. An empty limit means none."""

    name = models.CharField(_("name"), max_length=IDENTIFIER_LENGTH)
    requires_approval = models.BooleanField(_("writes need approval"), default=False)
    unique_keys = ArrayField(
        models.CharField(max_length=IDENTIFIER_LENGTH),
        default=list,
        blank=True,
        verbose_name=_("keys whose values must be unique"),
    )
    ttl_seconds = _optional_limit(_("time to live (seconds)"))
    half_life_days = _optional_limit(_("half-life (days)"), default=365)
    reconfirm_after_days = _optional_limit(_("reconfirm after (days)"), default=90)
    max_memories_per_user = _optional_limit(_("most memories per person"))
    message_retention_days = _optional_limit(_("keep messages for (days)"))
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("namespace")
        verbose_name_plural = _("namespaces")
        permissions = [(USE_NAMESPACE, "Can use this namespace")]
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="namespace_name")]

    def __str__(self) -> str:
        return self.name


class OwnedRow(TenantRow):
    """A row that erasure finds through its owner. No user means knowledge that the tenant shares."""

    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="+", verbose_name=_("person"))

    class Meta:
        abstract = True
