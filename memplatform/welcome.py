"""The first tenant, operator and key, and what `up` prints about them."""

import json
import secrets
from dataclasses import dataclass

from django.db import transaction

from tenants.models import Account, Tenant
from tenants.services.keys import issue_root_key
from tenants.services.provisioning import create_operator, create_tenant

TENANT = "default"
OPERATOR = "admin"
EXAMPLE_MESSAGES = {
    "user_id": "ada",
    "session_id": "hello",
    "wait": True,
    "messages": [{"role": "user", "content": "I live in Lisbon."}],
}
EXAMPLE_SEARCH = {"user_id": "ada", "query": "Where do I live?"}


@dataclass(frozen=True)
class Credentials:
    password: str
    api_key: str


def create_first_tenant() -> Credentials | None:
    """None if an operator exists already."""
    with transaction.atomic():
        if Account.objects.filter(is_service=False).exists():
            return None
        tenant = Tenant.objects.filter(slug=TENANT).first() or create_tenant(slug=TENANT)
        password = secrets.token_hex(12)
        create_operator(tenant=tenant, username=OPERATOR, password=password)
        return Credentials(password=password, api_key=issue_root_key(tenant=tenant))


def credentials_notice(credentials: Credentials) -> str:
    return f"""
Created a tenant, an operator and a key. Keep them: they are shown only once.

  Tenant:    {TENANT}
  Operator:  {OPERATOR}
  Password:  {credentials.password}
  API key:   {credentials.api_key}
"""


def ready_notice(*, url: str, credentials: Credentials | None) -> str:
    key = credentials.api_key if credentials else "$MEMPLATFORM_API_KEY"
    return f"""
memplatform is ready at {url} (Ctrl-C stops it)

  Admin:     {url}/admin/
  API:       {url}/api/v1/

Remember something, then recall it{"" if credentials else " (with your key in MEMPLATFORM_API_KEY)"}:

  {_curl(f"{url}/api/v1/messages/", key=key, body=EXAMPLE_MESSAGES)}

  {_curl(f"{url}/api/v1/search/", key=key, body=EXAMPLE_SEARCH)}
"""


def _curl(url: str, *, key: str, body: object) -> str:
    headers = f"""-H "Authorization: Bearer {key}" -H 'Content-Type: application/json'"""
    return f"curl -s {url} {headers} -d '{json.dumps(body)}'"
