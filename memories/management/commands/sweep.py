from collections import Counter
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.services.upkeep import sweep_tenant
from memories.services.upkeep.retention import kept_by_holds
from tenants.actors import system_actor
from tenants.models import Tenant


class Command(BaseCommand):
    help = "Do now, to the end, the upkeep that beat does every minute: expiry, decay, merging, caps and retention."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", dest="slug", metavar="SLUG", help="only this one")

    def handle(self, *args: Any, slug: str | None, **options: Any) -> None:
        tenants = Tenant.in_service().filter(slug=slug) if slug else Tenant.in_service()
        if slug and not tenants.exists():
            raise CommandError(f"There is no tenant '{slug}'.")
        for tenant in tenants.order_by("slug"):
            total: Counter[str] = Counter()
            while done := sweep_tenant(tenant_id=tenant.id):
                total += done
            report = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in total.items())
            self.stdout.write(f"{tenant.slug}: {report or 'nothing to do'}")
            if kept := kept_by_holds(system_actor(tenant.id, "sweep")):
                overdue = ", ".join(f"{count} {name}" for name, count in kept.items())
                self.stdout.write(f"{tenant.slug}: a legal hold keeps {overdue} past their retention")
