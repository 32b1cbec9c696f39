"""Who may see an export, and its bytes."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone

from compliance.models import Export, ExportChunk
from tenants.actors import Actor
from tenants.errors import Forbidden, NotFound, WrongState
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit


def require_exporter(actor: Actor) -> None:
    actor.require(Scope.EXPORT)
    if actor.namespace_ids is not None:
        raise Forbidden("An export holds every namespace, so it needs access to them all.")


def visible_exports(actor: Actor) -> QuerySet[Export]:
    require_exporter(actor)
    exports = Export.objects.filter(expires_at__gt=timezone.now()).select_related("job", "user")
    return exports.filter(user=actor.bound_user_id) if actor.bound_user_id else exports


def get_export(actor: Actor, export_id: UUID | str) -> Export:
    export = visible_exports(actor).filter(id=export_id).first()
    if export is None:
        raise NotFound("There is no such export. It may have expired, or been removed by an erasure.")
    return export


def open_download(*, actor: Actor, export_id: UUID | str) -> tuple[Export, Iterator[bytes]]:
    with tenant_scope(actor.tenant_id):
        export = get_export(actor, export_id)
        if export.finished_at is None:
            raise WrongState(f"This export is {export.status}, so there is nothing to download.")
        audit(actor=actor, action="export.downloaded", target=export)
    return export, _chunks(export)


def download_response(*, actor: Actor, export_id: UUID | str) -> StreamingHttpResponse:
    export, chunks = open_download(actor=actor, export_id=export_id)
    headers = {
        "Content-Length": str(export.size),
        "Content-Disposition": f'attachment; filename="{export.filename}"',
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(chunks, content_type="application/zip", headers=headers)


def _chunks(export: Export) -> Iterator[bytes]:
    """Each in its own transaction, so that a slow client holds none open and an erasure cuts the download short."""
    sent = 0
    while sent < export.size:
        with tenant_scope(export.tenant_id):
            chunk = ExportChunk.objects.filter(export=export, offset=sent).first()
        if chunk is None:
            raise NotFound("The export was removed during the download.")
        sent += len(chunk.data)
        yield bytes(chunk.data)
