"""Export and erasure work from the inventory, so a model or field that it does not know would escape them both."""

import pytest
from django.apps import apps

from compliance.inventory import OF_NO_TENANT, STORES
from tenants.models import EndUser, TenantRow

each_store = pytest.mark.parametrize("store", STORES, ids=lambda store: store.name)


def test_every_model_is_declared_once():
    declared = [*(store.model._meta.label for store in STORES), *OF_NO_TENANT]

    assert sorted(declared) == sorted(model._meta.label for model in apps.get_models(include_auto_created=True))
    assert not [label for label in OF_NO_TENANT if issubclass(apps.get_model(label), TenantRow)]


@each_store
def test_every_field_is_declared_personal_or_plain(store):
    fields = {field.name for field in store.model._meta.fields} - {"id", "tenant"}

    assert sorted([*store.personal, *store.plain]) == sorted(fields)


@each_store
def test_personal_data_has_an_owner_to_be_erased_with(store):
    points_at_a_person = any(field.related_model is EndUser for field in store.model._meta.fields)

    assert bool(store.owner) or not (store.personal or points_at_a_person)
    assert not (store.personal and store.outlives_tenant)


@each_store
def test_a_store_comes_after_those_that_it_refers_to(store):
    later = {each.model for each in STORES[STORES.index(store) + 1 :]}

    assert not [field.name for field in store.model._meta.fields if field.related_model in later]
