import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from compliance.models import Import
from tenants.models import EndUser
from tenants.scope import tenant_scope
from tests.operators import join, new_operator, signed_in
from tests.support import new_tenant

UPLOAD = reverse("admin:import_upload")


def switch(client, tenant, **fields):
    client.post(reverse("admin:switch_tenant"), {"tenant": tenant.id, **fields})


def hidden_fields(client, tenant):
    switch(client, tenant)
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', client.get(UPLOAD).text))


def holdings(tenant):
    with tenant_scope(tenant.id):
        return Import.objects.count(), EndUser.objects.count()


@pytest.mark.parametrize(("language", "told"), [("en", "Nothing was changed"), ("zh-hans", "未做任何更改")])
def test_an_import_opened_in_one_tenant_never_lands_in_another(tenant, worker, language, told):
    client = signed_in(join(new_operator(tenant), other := new_tenant()))
    opened = hidden_fields(client, tenant)

    def submit(**options):
        file = SimpleUploadedFile("people.csv", b"user_id,content\nada,Likes tea.\n")
        return client.post(UPLOAD, {**opened, "file": file, "start": ""}, **options)

    left_behind = hidden_fields(client, other)
    assert told in submit(follow=True, headers={"Accept-Language": language}).text
    assert holdings(tenant) == holdings(other) == (0, 0)

    switch(client, tenant, **left_behind)
    submit()
    assert (holdings(tenant), holdings(other)) == ((1, 1), (0, 0))


def test_a_page_of_another_tenant_still_switches_and_signs_out(tenant):
    client = signed_in(join(new_operator(tenant), other := new_tenant()))
    opened = hidden_fields(client, tenant)
    switch(client, other)
    switch(client, tenant, **opened)
    assert client.session["tenant"] == str(tenant.id)
    switch(client, other)
    client.post(reverse("admin:logout"), opened)
    assert client.get(UPLOAD).status_code == 302
