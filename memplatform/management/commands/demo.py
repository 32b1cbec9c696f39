from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from memplatform.demo.filling import SPARE_TENANT, fill_demo, tenant_for_demo
from memplatform.welcome import TENANT
from tenants.errors import Refusal


class Command(BaseCommand):
    help = "Fill a tenant, once, with invented support, travel and study conversations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--tenant", default=TENANT, help=f"if it is in use, '{SPARE_TENANT}' is filled instead")

    def handle(self, *, tenant: str, **options: Any) -> None:
        try:
            chosen = tenant_for_demo(slug=tenant)
            filled = fill_demo(tenant=chosen)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        self.stdout.write(f"The tenant '{chosen.slug}' {'now' if filled else 'already'} holds the demo.")
