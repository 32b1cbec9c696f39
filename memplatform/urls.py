from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language

from integrations.urls import mem0_projects
from tenants.admin.site import site

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/language/", set_language, name="set_language"),
    path("admin/", site.urls),
    path("api/v1/", include("evaluation.api.urls")),
    path("api/v1/", include("webhooks.api.urls")),
    path("api/v1/", include("compliance.api.urls")),
    mem0_projects,
    path("api/v1/", include("memories.api.urls")),
    path("", include("integrations.urls")),
]

handler400 = "memories.api.error_pages.bad_request"
handler404 = "memories.api.error_pages.not_found"
handler500 = "memories.api.error_pages.server_error"
