"""Operators of the admin, and rows for them to look at."""

from uuid import uuid4

from django.test import Client
from django.urls import reverse

from tenants.actors import system_actor
from tenants.models import Account
from tenants.services.members import set_member


def join(account, tenant, role="owner", namespaces=None):
    set_member(actor=system_actor(tenant.id), account=account, role=role, namespaces=namespaces)
    return account


def new_operator(tenant, role="owner", namespaces=None, **fields):
    return join(Account.objects.create_user(f"operator-{uuid4().hex[:12]}", **fields), tenant, role, namespaces)


def signed_in(account):
    client = Client()
    client.force_login(account, "django.contrib.auth.backends.ModelBackend")
    return client


def page_url(model, page="changelist", *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=args)


def fill(api, word, namespace="default"):
    """A row for every page, each holding `word` wherever it can hold text."""
    owner = {"user_id": f"{word}-person", "namespace": namespace}
    api.say(f"I live in Lisbon. Call me {word}.", session_id=f"{word}-session", **owner)
    api.remember(f"The plan is {word}.", key="plan", value=word, source="system", tags=[word], **owner)
    api.remember(f"The plan is not {word}.", key="plan", value=f"not {word}", source="inferred", **owner)
    api.search(f"What of {word}?", user_id=owner["user_id"], namespaces=[namespace])
