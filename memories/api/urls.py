from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from memories.api import (
    conflicts,
    context,
    curation,
    history,
    jobs,
    keys,
    memories,
    messages,
    namespaces,
    search,
    sessions,
    state,
    tenant,
    traces,
)
from memories.api.problems import no_such_route

app_name = "api"

urlpatterns = [
    path("messages/", messages.MessageList.as_view()),
    path("memories/", memories.MemoryList.as_view()),
    path("memories/<uuid:id>/", memories.MemoryDetail.as_view()),
    path("memories/<uuid:id>/confirm/", memories.MemoryConfirm.as_view()),
    path("memories/<uuid:id>/feedback/", curation.MemoryFeedback.as_view()),
    path("memories/<uuid:id>/archive/", curation.MemoryArchive.as_view()),
    path("memories/<uuid:id>/restore/", curation.MemoryRestore.as_view()),
    path("memories/<uuid:id>/history/", history.MemoryHistory.as_view()),
    path("memories/<uuid:id>/traces/", traces.MemoryTraces.as_view()),
    path("search/", search.Search.as_view()),
    path("context/", context.ContextView.as_view()),
    path("sessions/", sessions.SessionList.as_view()),
    path("sessions/<uuid:id>/", sessions.SessionDetail.as_view()),
    path("sessions/<uuid:id>/close/", sessions.SessionClose.as_view()),
    path("state/", state.StateList.as_view()),
    path("state/<uuid:id>/", state.StateDetail.as_view()),
    path("conflicts/", conflicts.ConflictList.as_view()),
    path("conflicts/<uuid:id>/", conflicts.ConflictDetail.as_view()),
    path("conflicts/<uuid:id>/resolve/", conflicts.ConflictResolve.as_view()),
    path("jobs/<uuid:id>/", jobs.JobDetail.as_view()),
    path("jobs/<uuid:id>/retry/", jobs.JobRetry.as_view()),
    path("traces/", traces.TraceList.as_view()),
    path("traces/<uuid:id>/", traces.TraceDetail.as_view()),
    path("namespaces/", namespaces.NamespaceList.as_view()),
    path("namespaces/<uuid:id>/", namespaces.NamespaceDetail.as_view()),
    path("tenant/", tenant.TenantDetail.as_view()),
    path("keys/", keys.KeyList.as_view()),
    path("keys/<uuid:id>/", keys.KeyDetail.as_view()),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    re_path("", no_such_route),
]
