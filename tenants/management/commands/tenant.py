import json
import secrets
from argparse import SUPPRESS, ArgumentTypeError
from collections.abc import Mapping
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from tenants.actors import system_actor
from tenants.errors import NotFound, Refusal
from tenants.models import Account, Tenant
from tenants.rights import Role
from tenants.services.keys import issue_root_key
from tenants.services.limits import LARGEST_LIMIT, set_tenant_limits, tenant_limits
from tenants.services.members import set_member
from tenants.services.provisioning import create_operator, create_tenant

LIMITS = ("requests_per_minute", "writes_per_day")


class Command(BaseCommand):
    help = "Create a tenant, give one a new key with every scope, add an operator to one, or set its limits."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a tenant and print a key with every scope")
        key = actions.add_parser("key", help="print a new key with every scope")
        operator = actions.add_parser("operator", help="add an operator; a new one's password is printed")
        limits = actions.add_parser("limits", help="set a tenant's rate limit and quota, and print those in force")
        for name in LIMITS:
            option = "--" + name.replace("_", "-")
            limits.add_argument(option, type=_limit, default=SUPPRESS, help="a number, 'none' or 'default'")
        for action in (create, key, operator, limits):
            action.add_argument("slug")
            action.add_argument("--json", action="store_true", help="print one JSON object")
        operator.add_argument("username")
        operator.add_argument("--role", choices=Role.values, default=Role.OWNER.value)

    def handle(self, *args: Any, action: str, slug: str, **options: Any) -> None:
        try:
            with transaction.atomic():
                tenant = create_tenant(slug=slug) if action == "create" else _find(slug)
                made: Mapping[str, object]
                if action == "limits":
                    made = _set_limits(tenant, {name: options[name] for name in LIMITS if name in options})
                elif action == "operator":
                    made = _add_operator(tenant, options["username"], options["role"])
                else:
                    made = {"api_key": issue_root_key(tenant=tenant)}
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        report = {"tenant": slug, **made}
        lines = (f"{name}: {value}" for name, value in report.items())
        self.stdout.write(json.dumps(report) if options["json"] else "\n".join(lines))


def _find(slug: str) -> Tenant:
    if tenant := Tenant.objects.filter(slug=slug, erased_at=None).first():
        return tenant
    raise NotFound(f"There is no tenant '{slug}'.")


def _limit(text: str) -> int | None:
    if text in ("default", "none"):
        return None if text == "default" else 0
    if not text.isdecimal() or not 0 < int(text) <= LARGEST_LIMIT:
        raise ArgumentTypeError(f"must be a number from 1 to {LARGEST_LIMIT}, 'none' or 'default'")
    return int(text)


def _set_limits(tenant: Tenant, limits: dict[str, int | None]) -> dict[str, int | str]:
    if limits:
        set_tenant_limits(tenant_id=tenant.id, limits=limits)
    in_force = tenant_limits(**{name: getattr(tenant, name) for name in LIMITS} | limits)
    return {name: most or "none" for name, most in zip(LIMITS, in_force, strict=True)}


def _add_operator(tenant: Tenant, username: str, role: str) -> dict[str, str]:
    if account := Account.objects.filter(username=username, is_service=False).first():
        set_member(actor=system_actor(tenant.id), account=account, role=role)
        return {"operator": username, "role": role}
    password = secrets.token_urlsafe(15)
    create_operator(tenant=tenant, username=username, password=password, role=role)
    return {"operator": username, "role": role, "password": password}
