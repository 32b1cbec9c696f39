from collections import Counter
from typing import Any

from django.core.management.base import BaseCommand

from memories.services.upkeep import sweep_tenant
from memories.services.upkeep.retention import kept_by_holds
from tenants.actors import system_actor
from tenants.models import Tenant


class Command(BaseCommand):
    help = "Do now, to the end, the upkeep that beat does every minute: expiry, decay, merging, caps and retention."

    def handle(self, *args: Any, **options: Any) -> None:
        for tenant in Tenant.in_service().order_by("slug"):
            total: Counter[str] = Counter()
            while done := sweep_tenant(tenant_id=tenant.id):
                total += done
            report = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in total.items())
            self.stdout.write(f"{tenant.slug}: {report or 'nothing to do'}")
            if kept := kept_by_holds(system_actor(tenant.id, "sweep")):
                overdue = ", ".join(f"{count} {name}" for name, count in kept.items())
                self.stdout.write(f"{tenant.slug}: a legal hold keeps {overdue} past their retention")
