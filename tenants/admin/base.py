"""The base of every admin page: it shows what the operator may see, and saves nothing by itself."""

from typing import Any, NoReturn

from django.contrib import admin
from django.contrib.admin.utils import get_fields_from_path, unquote
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin

from tenants.actors import Actor
from tenants.admin.access import actor_of, has_actor
from tenants.admin.history import history_of
from tenants.admin.listing import CappedPaginator, VisibleRelatedFilter
from tenants.admin.menu import Menu, Page
from tenants.admin.panels import Panel
from tenants.rights import Scope


class TenantModelAdmin(ModelAdmin):
    """A subclass sets `menu` and `fields` or `fieldsets`, and defines `visible`."""

    menu: Menu
    required_scope = Scope.READ
    # Parameters that other pages may put in a link to this list, besides those of `list_filter`.
    linked_lookups: tuple[str, ...] = ()

    paginator = CappedPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    ordering: tuple[str, ...] = ("-id",)
    sortable_by: tuple[str, ...] = ()
    view_on_site = False
    change_form_template = "admin/tenant/detail.html"

    def visible(self, actor: Actor) -> QuerySet[Any]:
        """The rows that this actor may see. Lists, details, choices, filters and autocompletes all start here."""
        raise NotImplementedError

    def admits(self, actor: Actor) -> bool:
        return actor.can(self.required_scope)

    def url_of(self, row: Model | None = None) -> str:
        """A row's page, or the list."""
        prefix = f"admin:{self.opts.app_label}_{self.opts.model_name}"
        return reverse(f"{prefix}_change", args=[row.pk]) if row else reverse(f"{prefix}_changelist")

    def sidebar_entry(self) -> Page:
        url_name = f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist"
        return Page(self.menu, self.opts.verbose_name_plural or "", url_name, self.admits)

    def crumb(self, row: Any) -> StrOrPromise:
        """What the breadcrumbs call a row."""
        return getattr(row, "name", None) or _("Details")

    def panels(self, request: HttpRequest, row: Any) -> list[Panel]:
        """Tables to show on a row's page."""
        return []

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        if not self.has_view_permission(request):
            return self.model._default_manager.none()
        return self.visible(actor_of(request)).order_by(*self.get_ordering(request))

    def row_or_404(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        row = self.get_object(request, unquote(object_id))
        if row is None:
            raise Http404
        return row

    def choosable(self, request: HttpRequest, model: type[Model]) -> QuerySet[Any]:
        """What a related model's own page would list. A model with no page offers nothing."""
        if not self.admin_site.is_registered(model):
            return model._default_manager.none()
        return self.admin_site.get_model_admin(model).get_queryset(request)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs.setdefault("queryset", self.choosable(request, db_field.related_model))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        def is_relation(entry: Any) -> bool:
            return isinstance(entry, str) and get_fields_from_path(self.model, entry)[-1].is_relation

        return [(entry, VisibleRelatedFilter) if is_relation(entry) else entry for entry in self.list_filter]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Django would filter by any column, which lets a hidden one be guessed letter by letter.
        filters = [entry[0] if isinstance(entry, tuple) else entry for entry in self.list_filter]
        offered = {f if isinstance(f, str) else getattr(f, "parameter_name", None) for f in filters}
        return lookup in self.linked_lookups or (
            lookup.split("__")[0] in offered and super().lookup_allowed(lookup, value, request)
        )

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        title = capfirst(self.opts.verbose_name_plural)
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context["panels"] = self.panels(request, context["original"])
        context.setdefault("crumb", self.crumb(context["original"]))
        return super().render_change_form(request, context, *args, **kwargs)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row = self.row_or_404(request, object_id)
        context = {
            **self.admin_site.each_context(request),
            "title": _("History"),
            "opts": self.opts,
            "original": row,
            "panels": [history_of(request, actor_of(request), row)],
        }
        return TemplateResponse(request, "admin/tenant/page.html", context)

    def _get_obj_does_not_exist_redirect(self, request: HttpRequest, opts: Any, object_id: str) -> NoReturn:
        raise Http404

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_actor(request) and self.admits(actor_of(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def _refuse_direct_write(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("Changes go through a service, which checks the actor and writes the audit log.")

    save_model = delete_model = delete_queryset = _refuse_direct_write

    def _keep_no_log(self, *args: Any, **kwargs: Any) -> None:
        """The services write the audit log."""

    log_addition = log_change = log_deletions = _keep_no_log


def manages_tenant(actor: Actor) -> bool:
    return actor.can(Scope.MANAGE) and actor.namespace_ids is None


class AccessAdmin(TenantModelAdmin):
    """Keys and members name every namespace and person, so they need `manage` over the whole tenant."""

    def admits(self, actor: Actor) -> bool:
        return manages_tenant(actor)
