import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from rest_framework.exceptions import ValidationError

from compliance.running import command_line_actor
from memories.api.fields import IdentifierField
from memories.services.opting_out import opt_out_of, set_opt_out
from tenants.errors import Refusal
from tenants.services.holds import legal_hold_of, set_legal_hold

SWITCH = ("on", "off")


class Command(BaseCommand):
    help = 'Show or set the "do not remember" switch and the legal hold of a person, or the legal hold of a tenant.'

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        who = parser.add_mutually_exclusive_group(required=True)
        who.add_argument("--user", help="a user_id")
        who.add_argument("--whole-tenant", action="store_true")
        parser.add_argument("--opt-out", choices=SWITCH, help="while on, nothing new is stored about the person")
        parser.add_argument("--legal-hold", choices=SWITCH, help="while on, erasure and retention are blocked")

    def handle(self, *args: Any, tenant: str, user: str | None, **options: Any) -> None:
        if user is None and options["opt_out"]:
            raise CommandError("--opt-out is for one person. Name them with --user.")
        actor = command_line_actor(tenant)
        try:
            user = None if user is None else IdentifierField().run_validation(user)
            if options["legal_hold"]:
                set_legal_hold(actor=actor, user_id=user, held=options["legal_hold"] == "on")
            if user and options["opt_out"]:
                set_opt_out(actor=actor, user_id=user, opted_out=options["opt_out"] == "on")
        except ValidationError as error:
            raise CommandError(f"--user: {' '.join(map(str, error.detail))}") from None
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        report = {"tenant_legal_hold": legal_hold_of(actor=actor, user_id=None)}
        if user:
            report["legal_hold"] = legal_hold_of(actor=actor, user_id=user)
            report["opted_out"] = opt_out_of(actor=actor, user_id=user)
        self.stdout.write(json.dumps(report, indent=2))
