"""Django's own error views, which answer with a problem document on the API's paths and with a page elsewhere."""

import sys

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from memories.api.problems import RETRY_DATABASE_SECONDS, is_passing_fault, no_such_route, problem

# Our own API, mem0's, and MCP.
API_PATHS = ("/api/", "/v1/", "/v2/", "/v3/", "/mcp")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not is_for_api(request):
        return defaults.bad_request(request, exception)
    if isinstance(exception, DisallowedHost):
        return problem(400, "invalid", [("Host", "This server answers only to names in MEMPLATFORM_ALLOWED_HOSTS.")])
    return problem(400, "invalid", [("", "The request is malformed or too large.")])


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return no_such_route(request) if is_for_api(request) else defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls it while it handles the exception, whether a view or a middleware raised that."""
    if not is_for_api(request):
        return _unavailable() if is_passing_fault(sys.exception()) else defaults.server_error(request)
    return problem(500, "server_error", [("", "The server failed. Its log has the cause.")])


def _unavailable() -> HttpResponse:
    # With no request, so that nothing asks the database who is signed in.
    page = render_to_string("admin/unavailable.html")
    return HttpResponse(page, status=503, headers={"Retry-After": RETRY_DATABASE_SECONDS, "Cache-Control": "no-store"})


def is_for_api(request: HttpRequest) -> bool:
    return request.path_info.startswith(API_PATHS)
