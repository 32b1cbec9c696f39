"""Walks every registered admin and every admin URL, so that a new page that leaks fails here."""

import re
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission
from django.contrib.messages import get_messages
from django.test import Client
from django.urls import URLResolver, reverse

from compliance.models import Erasure, Export, Import
from tenants.admin.base import TenantModelAdmin
from tenants.admin.site import site
from tenants.admin.stale_forms import PAGE_TENANT
from tenants.models import Account, ApiKey, AuditEvent, Membership, Namespace
from tenants.scope import tenant_scope
from tests.evaluation.samples import finished_run
from tests.operators import fill, new_operator, page_url, signed_in
from tests.stubs.webhooks import PUBLIC_URL
from tests.support import Api, new_tenant
from webhooks.models import Endpoint

MARKUP = "<img src=x onerror=alert(1)>"
POST_FORM = re.compile(r"""<form[^>]*method=["']?post.*?</form>""", re.DOTALL | re.IGNORECASE)
PAGES = site._registry
pytestmark = pytest.mark.usefixtures("db")
each_page = pytest.mark.parametrize("model", PAGES, ids=lambda model: model._meta.model_name)


def ids_in(tenant):
    with tenant_scope(tenant.id):
        return {model: set(model.objects.filter(tenant=tenant).values_list("id", flat=True)) for model in PAGES}


def fill_compliance(api, word):
    api.post("webhooks/", {"name": word, "url": f"{PUBLIC_URL}?{word}"})
    api.post("erasures/", {"user_id": f"{word}-stranger", "wait": True}, status=200)
    api.post("exports/", {"user_id": f"{word}-person", "wait": True}, status=200)
    api.post("imports/?wait=true", f"user_id,content,{word}\n,It has no owner.,x\n".encode(), status=200)


@pytest.fixture(scope="module")
def world(worker):
    ours, theirs = new_tenant(), new_tenant()
    api, owner = Api.root_of(ours), new_operator(ours)
    # Every power that Django knows of, none of which may count.
    limited = new_operator(ours, "compliance", ["default"], is_superuser=True, is_staff=True)
    limited.user_permissions.set(Permission.objects.all())
    fill(api, MARKUP)
    finished_run(ours, name=MARKUP, text=MARKUP)
    fill_compliance(api, MARKUP)
    granted = ids_in(ours)
    fill(api, "ungranted", namespace="ungranted")
    api.remember("It is ungranted.", user_id=f"{MARKUP}-person", namespace="ungranted")
    fill(foreign := Api.root_of(theirs), "foreign", namespace="foreign")
    fill_compliance(foreign, "foreign")
    finished_run(theirs, name="foreign", text="foreign")
    new_operator(theirs)
    everything = ids_in(ours)
    return SimpleNamespace(
        tenant=ours,
        owner=signed_in(owner),
        limited=signed_in(limited),
        granted=granted,
        ungranted={model: everything[model] - granted[model] for model in PAGES},
        foreign=ids_in(theirs),
    )


def ends(ids):
    """The oldest and the newest. One queryset decides for them all, and pages are slow to render."""
    return {min(ids), max(ids)} if ids else set()


def routes(patterns):
    for pattern in patterns:
        yield from routes(pattern.url_patterns) if isinstance(pattern, URLResolver) else [pattern]


def every_url(ids):
    """Each named route: those of a row with each of these ids. A route with other arguments must be added here."""
    models = {f"{model._meta.app_label}_{model._meta.model_name}_": model for model in PAGES}
    for route in routes(site.get_urls()):
        name, arguments = f"admin:{route.name}", set(route.pattern.regex.groupindex)
        if route.name in {None, "login"}:
            continue
        if arguments == {"object_id"}:
            model = next(model for prefix, model in models.items() if route.name.startswith(prefix))
            yield from (reverse(name, args=[id]) for id in ends(ids[model]))
        else:
            yield reverse(name, args=["memories"] if arguments == {"app_label"} else [])
    for model in apps.get_models():
        for field in model._meta.fields:
            if field.related_model in PAGES and model in PAGES:
                source = f"app_label={model._meta.app_label}&model_name={model._meta.model_name}"
                yield f"{reverse('admin:autocomplete')}?{source}&field_name={field.name}"


def crawl(client, ids):
    replies = {url: client.get(url) for url in every_url(ids)}
    return {url: reply.text for url, reply in replies.items() if reply.status_code == 200}


@pytest.fixture(scope="module")
def pages(world):
    """As the owner sees them."""
    return crawl(world.owner, world.granted)


def assert_absent(pages, word, ids):
    secrets = [word, *(str(id) for rows in ids.values() for id in rows)]
    assert [(url, secret) for url, text in pages.items() for secret in secrets if secret in text] == []


def test_every_page_is_tenant_scoped_and_the_stock_ones_are_gone():
    assert all(isinstance(page, TenantModelAdmin) for page in PAGES.values())
    assert not {Group, Account} & PAGES.keys()
    assert not dict(site.actions)


def test_an_owner_sees_every_row_escaped_and_nothing_of_another_tenant(world, pages):
    for model, ids in world.granted.items():
        assert ids, f"fill() makes no {model.__name__}"
        assert all(str(id) in pages[page_url(model)] for id in ids)
        assert all(page_url(model, "change", id) in pages for id in ends(ids))
    assert_absent(pages, "foreign", world.foreign)
    assert any("&lt;img src=x" in text for text in pages.values())
    assert [url for url, text in pages.items() if "<img src=x" in text] == []
    assert not LogEntry.objects.exists()


def test_every_form_that_posts_names_its_tenant(world, pages):
    forms = [(url, form) for url, text in pages.items() for form in POST_FORM.findall(text)]
    assert len(forms) > len(pages)
    assert [url for url, form in forms if f'name="{PAGE_TENANT}" value="{world.tenant.id}"' not in form] == []


def test_every_url_refuses_a_form_of_another_tenant(world):
    urls = set(every_url({model: [min(ids)] for model, ids in world.granted.items()}))
    client = signed_in(new_operator(world.tenant))
    for url in urls - {
        reverse(f"admin:{name}") for name in ("logout", "password_change", "switch_tenant", "tenant_receipt")
    }:
        reply = client.post(url, {PAGE_TENANT: uuid4()})
        assert ["switched to another tenant" in str(told) for told in get_messages(reply.wsgi_request)] == [True], url
        client.cookies.pop("messages")


def test_nothing_shows_of_a_namespace_without_a_grant(world):
    pages = crawl(world.limited, world.granted)
    assert "default" in pages[page_url(Namespace)]
    assert_absent(pages, "ungranted", world.ungranted)


@each_page
def test_a_hidden_row_is_a_missing_one(world, model):
    for client, ids in [(world.owner, world.foreign[model]), (world.limited, world.ungranted[model])]:
        for page in ("change", "history", "delete"):
            missing = client.get(page_url(model, page, uuid4())).status_code
            assert missing in {403, 404}
            assert all(client.get(page_url(model, page, id)).status_code == missing for id in ends(ids))


def test_every_url_asks_a_stranger_to_sign_in(world):
    for url in every_url({model: [min(ids)] for model, ids in world.granted.items()}):
        assert Client().get(url).url.startswith(("/admin/login/", "/admin/") if "logout" in url else "/admin/login/")


@pytest.mark.parametrize(
    ("role", "closed"),
    [
        ("operator", {ApiKey, Endpoint, Membership, AuditEvent, Export, Erasure, Import}),
        ("viewer", {ApiKey, Endpoint, Membership, AuditEvent, Export, Erasure, Import}),
        ("compliance", {ApiKey, Endpoint, Membership, Import}),
    ],
)
def test_a_role_opens_only_its_pages(role, closed):
    client = signed_in(new_operator(new_tenant(), role, is_superuser=True))
    index = client.get("/admin/").text
    for model in PAGES:
        assert client.get(page_url(model)).status_code == (403 if model in closed else 200)
        assert (page_url(model) in index) == (model not in closed)


@each_page
def test_no_page_saves_or_deletes_directly(world, model):
    id = min(world.granted[model])
    for url in (page_url(model, "add"), page_url(model, "change", id), page_url(model, "delete", id)):
        assert world.owner.post(url, {"post": "yes"}).status_code == 403


@each_page
def test_choices_are_limited_to_visible_rows(world, model):
    request = world.limited.get("/admin/").wsgi_request
    hidden = {id for ids in (*world.ungranted.values(), *world.foreign.values()) for id in ids}
    with tenant_scope(world.tenant.id):
        for field in model._meta.fields:
            if field.many_to_one:
                offered = {row.pk for row in PAGES[model].formfield_for_foreignkey(field, request).queryset}
                assert offered <= world.granted.get(field.related_model, set()) - hidden
