from uuid import UUID

from evaluation.datasets import as_item, parse_data_set
from evaluation.fields import BadDataSet
from evaluation.models import Case, DataSet, Origin, Sample
from evaluation.services.access import get_data_set, require
from memories.services.screening import screen_text
from tenants.actors import Actor
from tenants.errors import Invalid, NotFound, WrongState
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit

BUILT_IN = (Origin.BUNDLED, Origin.SAVED)


def data_set_named(name: str) -> DataSet:
    """The built-in ones get their row on first use."""
    if name in BUILT_IN:
        DataSet.objects.bulk_create([DataSet(name=name, origin=name)], ignore_conflicts=True)
    data_set = DataSet.objects.filter(name=name).first()
    if data_set is None:
        raise NotFound("There is no data set of this name.", field="data_set")
    return data_set


def upload_data_set(*, actor: Actor, name: str, data: bytes) -> DataSet:
    require(actor, Scope.REVIEW)
    try:
        conversations = parse_data_set(data, called="The file")
    except BadDataSet as error:
        raise Invalid(str(error), field="file") from None
    with tenant_scope(actor.tenant_id):
        data_set = DataSet(name=name, origin=Origin.UPLOADED)
        DataSet.objects.bulk_create([data_set], ignore_conflicts=True)
        if name in BUILT_IN or not DataSet.objects.filter(id=data_set.id).exists():
            raise WrongState("A data set of this name exists already.", field="name")
        Sample.objects.bulk_create(
            (
                Sample(data_set=data_set, line=each.line, content=as_item(each, screen=screen_text))
                for each in conversations
            ),
            batch_size=200,
        )
        audit(actor=actor, action="data_set.uploaded", target=data_set, users=len(conversations))
    return data_set


def delete_data_set(*, actor: Actor, data_set_id: UUID) -> None:
    """Its runs go too, since they quote it."""
    with tenant_scope(actor.tenant_id):
        data_set = get_data_set(actor, data_set_id)
        if data_set.origin == Origin.SAVED:
            Case.objects.all().delete()
        audit(actor=actor, action="data_set.deleted", target=data_set)
        data_set.delete()
