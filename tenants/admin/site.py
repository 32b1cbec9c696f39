"""The admin site. Each request, its templates included, runs for one operator inside one tenant's scope."""

from collections.abc import Callable
from functools import wraps
from itertools import groupby
from typing import Any, cast

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import SimpleTemplateResponse
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.sites import UnfoldAdminSite

from tenants.actors import operator_actor
from tenants.admin.access import CHOSEN_TENANT, SignInForm, act_as, actor_of, has_actor, open_memberships
from tenants.admin.history import recent_actions
from tenants.errors import Forbidden, NotFound, Refusal
from tenants.scope import tenant_scope

View = Callable[..., HttpResponse]


class TenantAdminSite(UnfoldAdminSite):
    index_title = _("Overview")
    index_template = "admin/tenant/index.html"
    login_form = SignInForm

    def has_permission(self, request: HttpRequest) -> bool:
        return bool(open_memberships(request))

    def admin_view(self, view: View, cacheable: bool = False) -> View:
        @wraps(view)
        def scoped(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            membership = open_memberships(request)[0]
            try:
                with tenant_scope(membership.tenant_id):
                    act_as(request, operator_actor(account=membership.account, tenant_id=membership.tenant_id))
                    response = view(request, *args, **kwargs)
                    # Templates run queries, and Django would render them after the scope has closed.
                    return response.render() if isinstance(response, SimpleTemplateResponse) else response
            except Refusal as refusal:
                return _answer_refusal(request, refusal)

        return super().admin_view(scoped, cacheable)

    def get_urls(self) -> list[Any]:
        # `view_on_site` looks any row up by its id alone.
        stock = [url for url in super().get_urls() if getattr(url, "name", None) != "view_on_site"]
        return [path("tenant/", self.admin_view(require_POST(_switch_tenant)), name="switch_tenant"), *stock]

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")

    def search(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        # The theme caches these results by account, so they would follow an operator into another tenant.
        raise Http404

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().index(request, {"panels": [recent_actions(actor_of(request))], **(extra_context or {})})

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        memberships = open_memberships(request) if has_actor(request) else []
        return {**super().each_context(request), "memberships": memberships}

    def get_log_entries(self, request: HttpRequest) -> tuple[()]:
        return ()

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        pages = [page for page in cast(Any, self._registry).values() if page.has_module_permission(request)]
        pages.sort(key=lambda page: page.menu)
        return [
            {"title": section.label, "items": [_sidebar_item(request, page) for page in members]}
            for section, members in groupby(pages, key=lambda page: page.menu.section)
        ]


def _sidebar_item(request: HttpRequest, page: Any) -> dict[str, Any]:
    link = reverse(f"admin:{page.opts.app_label}_{page.opts.model_name}_changelist")
    return {
        "title": capfirst(page.opts.verbose_name_plural),
        "icon": page.menu.icon,
        "link": link,
        "active": request.path.startswith(link),
        "has_permission": True,
    }


def _switch_tenant(request: HttpRequest) -> HttpResponse:
    chosen = request.POST.get("tenant")
    if chosen not in {str(membership.tenant_id) for membership in open_memberships(request)}:
        raise Http404
    request.session[CHOSEN_TENANT] = chosen
    return redirect("admin:index")


def _answer_refusal(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    """The request's changes are rolled back by now. A refused action returns to its page and says why."""
    if request.method == "POST":
        messages.error(request, refusal.detail)
        origin = request.headers.get("Referer", "")
        return redirect(origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else "admin:index")
    if isinstance(refusal, NotFound):
        raise Http404 from None
    if isinstance(refusal, Forbidden):
        raise PermissionDenied from None
    messages.error(request, refusal.detail)
    return redirect("admin:index")


site = TenantAdminSite()
site.disable_action("delete_selected")
