"""An archive's people and namespaces are matched by name. Each function says whether it made a new one."""

from compliance.archive.run import Run
from memories.services.opting_out import lock_user_to_store
from tenants.errors import Invalid
from tenants.models import EndUser, Namespace
from tenants.rights import Scope
from tenants.services.audit import audit
from tenants.services.namespaces import MOST_DAYS, POLICY_FIELDS, namespace_for_write, set_policy
from tenants.services.owners import find_user


def add_person(run: Run, person: EndUser) -> bool:
    run.actor.require_write(shared=False)
    if not person.external_id:
        raise Invalid("A person needs a user_id.", field="external_id")
    is_new = find_user(actor=run.actor, user_id=person.external_id) is None
    user = lock_user_to_store(actor=run.actor, user_id=person.external_id)
    if is_new:
        EndUser.objects.filter(id=user.id).update(created_at=min(person.created_at, user.created_at))
        audit(actor=run.actor, action="person.imported", target=user)
    run.people[person.id] = user.id
    return is_new


def add_namespace(run: Run, source: Namespace) -> bool:
    """One that exists keeps its own policy."""
    policy = {name: getattr(source, name) for name in POLICY_FIELDS}
    if any(name.endswith("_days") and (value or 0) > MOST_DAYS for name, value in policy.items()):
        raise Invalid(f"A policy's number of days is at most {MOST_DAYS}.")
    is_new = not Namespace.objects.filter(name=source.name).exists()
    namespace = namespace_for_write(actor=run.actor, name=source.name)
    if any(getattr(namespace, name) != value for name, value in policy.items()):
        if is_new and run.actor.can(Scope.MANAGE) and not run.actor.bound_user_id:
            namespace = set_policy(actor=run.actor, name=source.name, **policy)
        else:
            run.note("Namespaces that keep this tenant's policy, which differs from the archive's")
    run.namespaces[source.id] = namespace
    return is_new
