"""Other people's protocols, at the addresses that their clients expect."""

from django.urls import path, re_path

from integrations.mcp.endpoint import McpEndpoint
from integrations.mem0 import adding, entities, finding, memory
from integrations.mem0.base import Ping, unsupported

urlpatterns = [
    re_path("^mcp/?$", McpEndpoint.as_view()),
    path("v1/ping/", Ping.as_view()),
    path("v1/entities/", entities.EntityList.as_view()),
    path("v1/memories/", finding.DeleteAll.as_view()),
    path("v1/memories/<str:id>/", memory.MemoryDetail.as_view()),
    path("v1/memories/<str:id>/history/", memory.MemoryHistory.as_view()),
    path("v3/memories/", finding.MemoryList.as_view()),
    path("v3/memories/add/", adding.Add.as_view()),
    path("v3/memories/search/", finding.Search.as_view()),
    re_path("^v[123]/", unsupported),
]

# mem0 keeps its projects under our own API's prefix, so this must come before the route that answers 404 there.
mem0_projects = re_path("^api/v1/(?:orgs|webhooks/projects)/", unsupported)
