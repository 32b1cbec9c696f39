"""/mcp is a Django view, so keys, hosts and body limits are checked by the code that checks them for the REST API."""

from io import BytesIO
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection
from django.http import HttpResponse
from django.http.request import split_domain_port, validate_host
from rest_framework.request import Request

from memories.api.base import ApiView
from memories.api.parsing import MOST_BODY_BYTES, BoundedJsonParser
from tenants.errors import Forbidden


class McpEndpoint(ApiView):
    schema = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that asks for an event stream must hear 405, not 406.
        return super().perform_content_negotiation(request, force=True)

    def post(self, request: Request) -> HttpResponse:
        if (origin := request.headers.get("Origin")) is not None and not _is_allowed(origin):
            raise Forbidden("This server answers only to pages on a host in MEMPLATFORM_ALLOWED_HOSTS.", field="Origin")
        # The tool runs in another thread. Holding a connection while it waits for one could drain the pool.
        connection.close()
        body = request.read(MOST_BODY_BYTES + 1)
        BoundedJsonParser().parse(BytesIO(body))

        # Imported on first use, so that a server with no MCP clients never loads the SDK.
        from integrations.mcp.bridge import answer

        return answer(environ=request.META, body=body, actor=self.actor)


def _is_allowed(origin: str) -> bool:
    try:
        domain, _ = split_domain_port(urlsplit(origin).netloc)
    except ValueError:
        return False
    return bool(domain) and validate_host(domain, settings.ALLOWED_HOSTS)
