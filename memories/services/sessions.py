from memories.models import Session
from tenants.actors import Actor
from tenants.errors import NotFound, WrongState
from tenants.models import DEFAULT_NAMESPACE, EndUser, Namespace
from tenants.services.namespaces import namespace_for_write
from tenants.statements import columns_of, select_rows

_NAMED = f"""SELECT {columns_of(Session, "session")},
    (SELECT name FROM {Namespace._meta.db_table} WHERE id = session.namespace_id) AS namespace_name
    FROM {Session._meta.db_table} session
    WHERE tenant_id = %(tenant)s AND user_id = %(user)s AND external_id = %(name)s"""


def session_for_write(
    *, actor: Actor, user: EndUser, session_id: str | None, namespace: str | None, agent_id: str | None
) -> Session:
    """The caller's session, created on first use. The user must be locked."""
    session_id = session_id or _default_session_id(namespace, agent_id)
    session = next(iter(select_rows(Session, _NAMED, user=user.id, name=session_id)), None)
    if session is None:
        return Session.objects.create(
            user=user,
            external_id=session_id,
            namespace=namespace_for_write(actor=actor, name=namespace),
            agent_id=agent_id or "",
        )
    if not actor.sees_namespace(session.namespace_id):
        raise NotFound("There is no such session that this key may use.", field="session_id")
    if namespace and namespace != (own := vars(session)["namespace_name"]):
        raise WrongState(f"This session belongs to the namespace '{own}'.", field="namespace")
    if agent_id and agent_id != session.agent_id:
        raise WrongState("This session belongs to another agent. Start a new one.", field="agent_id")
    return session


def _default_session_id(namespace: str | None, agent_id: str | None) -> str:
    return ":".join(filter(None, [namespace or DEFAULT_NAMESPACE, agent_id]))[:255]
