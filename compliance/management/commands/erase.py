import json
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.serializers.json import DjangoJSONEncoder

from compliance.erasure.purging import scan
from compliance.erasure.receipts import describe, visible_erasures
from compliance.erasure.requesting import preview, request_erasure
from compliance.erasure.targets import find_target, subject_of
from compliance.running import command_line_actor, run_here
from tenants.actors import Actor
from tenants.errors import Refusal
from tenants.scope import tenant_scope


class Command(BaseCommand):
    help = "Erase a person, a session, a memory or a tenant. Without --yes it only shows what would go."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--user", help="a user_id")
        what.add_argument("--memory", type=UUID, help="a memory's id")
        what.add_argument("--whole-tenant", action="store_true")
        parser.add_argument("--session", help="with --user: this session alone")
        how = parser.add_mutually_exclusive_group()
        how.add_argument("--yes", action="store_true", help="erase it, and print the receipt")
        how.add_argument("--receipts", action="store_true", help="print earlier receipts, each with a fresh scan")

    def handle(self, *args: Any, tenant: str, **options: Any) -> None:
        actor = command_line_actor(tenant, even_if_erased=options["receipts"])
        try:
            report = _receipts(actor, options) if options["receipts"] else self._erase(actor, tenant, options)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        self.stdout.write(json.dumps(report, indent=2, cls=DjangoJSONEncoder))

    def _erase(self, actor: Actor, slug: str, options: dict[str, Any]) -> dict[str, Any]:
        with tenant_scope(actor.tenant_id):
            target = find_target(
                actor,
                user_id=options["user"],
                session_id=options["session"],
                memory_id=options["memory"],
                tenant=slug if options["whole_tenant"] else None,
            )
            if not options["yes"]:
                self.stderr.write("Nothing was erased. Add --yes to erase this:", str)
                return asdict(preview(target))
            erasure = request_erasure(actor=actor, target=target, wake_worker=False)
        run_here(erasure)
        return describe(erasure)


def _receipts(actor: Actor, options: dict[str, Any]) -> list[dict[str, Any]]:
    with tenant_scope(actor.tenant_id):
        erasures = visible_erasures(actor).order_by("id")
        if options["user"] is not None:
            erasures = erasures.filter(subject=subject_of(options["user"]))
        else:
            erasures = erasures.filter(target_id=options["memory"] or actor.tenant_id)
        return [{**describe(erasure), "found_now": sum(scan(erasure).values())} for erasure in erasures]
