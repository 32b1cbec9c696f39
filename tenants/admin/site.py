"""The admin site. Each request, its templates included, runs for one operator inside one tenant's scope."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import SimpleTemplateResponse, TemplateResponse
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise
from unfold.sites import UnfoldAdminSite

from tenants.actors import Actor, operator_actor
from tenants.admin.access import CHOSEN_TENANT, act_as, actor_of, has_actor, open_memberships
from tenants.admin.history import recent_actions
from tenants.admin.menu import Menu, Page, Section, sidebar
from tenants.admin.sign_in import SignInForm, finish_sign_in
from tenants.admin.stale_forms import is_from_another_tenant, stamp_forms
from tenants.errors import Forbidden, NotFound, Refusal
from tenants.rights import Scope
from tenants.scope import tenant_scope

View = Callable[..., HttpResponse]

SWITCHED = _("You have switched to another tenant since that page was opened. Nothing was changed.")


class TenantAdminSite(UnfoldAdminSite):
    index_title = _("Overview")
    index_template = "admin/tenant/index.html"
    login_form = SignInForm

    def __init__(self) -> None:
        super().__init__()
        self._routes: list[Any] = []
        self._pages: list[Page] = []

    def add_view(self, route: str, view: View, *, name: str, transaction: bool = True) -> None:
        """Serve `view` as `admin:NAME`. It checks the actor's scopes itself."""
        self._routes.append(path(route, self.admin_view(view, transaction=transaction), name=name))

    def add_unscoped_view(self, route: str, view: View, *, name: str) -> None:
        """For an operator who may have no tenant left. It gets no actor, and decides by itself whom it admits."""
        self._routes.append(path(route, never_cache(view), name=name))

    def add_page(
        self,
        route: str,
        view: View,
        *,
        name: str,
        title: StrOrPromise,
        menu: Menu,
        admits: Callable[[Actor], bool] = lambda actor: actor.can(Scope.READ),
        transaction: bool = True,
    ) -> None:
        """A view with a place in the sidebar. `admits` decides both whether it shows and whether it opens."""

        @wraps(view)
        def guarded(request: HttpRequest) -> HttpResponse:
            if not admits(actor_of(request)):
                raise PermissionDenied
            return view(request)

        self.add_view(route, guarded, name=name, transaction=transaction)
        self._pages.append(Page(menu, title, f"admin:{name}", admits))

    def render(self, request: HttpRequest, template: str, context: dict[str, Any]) -> TemplateResponse:
        """A template that extends `admin/tenant/page.html`."""
        request.current_app = self.name
        return TemplateResponse(request, template, {**self.each_context(request), **context})

    def has_permission(self, request: HttpRequest) -> bool:
        return bool(open_memberships(request))

    def admin_view(self, view: View, cacheable: bool = False, *, transaction: bool = True) -> View:
        """A view that calls a model asks for no `transaction`, and opens `tenant_scope` around its own queries."""

        @wraps(view)
        def scoped(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            membership = open_memberships(request)[0]
            if is_from_another_tenant(request, membership.tenant_id):
                messages.error(request, SWITCHED)
                return redirect("admin:index")  # The form's own page may not exist in this tenant.
            act_as(request, operator_actor(account=membership.account, tenant_id=membership.tenant_id))
            try:
                with tenant_scope(membership.tenant_id) if transaction else nullcontext():
                    response = view(request, *args, **kwargs)
                    if isinstance(response, SimpleTemplateResponse):
                        # Templates run queries, and Django would render them outside any scope.
                        with nullcontext() if transaction else tenant_scope(membership.tenant_id):
                            response.render()
                    stamp_forms(response, membership.tenant_id)
                    return response
            except Refusal as refusal:
                return _answer_refusal(request, refusal)

        return super().admin_view(scoped, cacheable)

    def get_urls(self) -> list[Any]:
        # `view_on_site` looks any row up by its id alone.
        stock = [url for url in super().get_urls() if getattr(url, "name", None) != "view_on_site"]
        switch = path("tenant/", self.admin_view(require_POST(_switch_tenant)), name="switch_tenant")
        return [switch, *self._routes, *stock]

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return finish_sign_in(request, super().login(request, extra_context))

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
        if not has_actor(request):
            return []
        home = Page(Menu(Section.MEMORY, 0, "dashboard"), self.index_title, "admin:index", lambda actor: True)
        lists = [model_admin.sidebar_entry() for model_admin in cast(Any, self._registry).values()]
        return sidebar([home, *lists, *self._pages], actor=actor_of(request), path=request.path)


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
