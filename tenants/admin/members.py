from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display
from unfold.enums import ActionVariant

from tenants.actors import Actor, granted
from tenants.admin.access import actor_of, open_memberships
from tenants.admin.base import AccessAdmin
from tenants.admin.editing import form_page, posted, saved, secret_page
from tenants.admin.forms import MemberForm, NewMemberForm
from tenants.admin.grants import namespaces_of, scopes_of
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.models import Membership, Namespace
from tenants.services.members import add_member, remove_member, reset_password, set_member


@admin.register(Membership, site=site)
class MembershipAdmin(AccessAdmin):
    menu = Menu(Section.SETTINGS, 30, "badge")
    ordering = ("account__username",)
    list_display = ("username", "role")
    list_filter = ("role",)
    fields = ("username", "role", "scopes", "namespaces")
    actions_list = ("create",)
    actions_detail = ("edit", "new_password", "remove")

    def crumb(self, row: Membership) -> str:
        return row.account.username

    def visible(self, actor: Actor) -> QuerySet[Membership]:
        return Membership.objects.filter(tenant=actor.tenant_id).select_related("account")

    @display(description=_("Username"))
    def username(self, member: Membership) -> str:
        return member.account.username

    @display(description=_("scopes"))
    def scopes(self, member: Membership) -> str:
        return scopes_of(member)

    @display(description=_("namespaces"))
    def namespaces(self, member: Membership) -> str:
        return namespaces_of(member)

    @action(description=_("Add a member"), permissions=["view"], icon="add", variant=ActionVariant.PRIMARY)
    def create(self, request: HttpRequest) -> HttpResponse:
        note = gettext("They sign in as NAME@%(tenant)s, with a password that you will see once.")
        return form_page(
            request,
            NewMemberForm(posted(request)),
            title=_("Add a member"),
            note=note % {"tenant": open_memberships(request)[0].tenant.slug},
            button=_("Add a member"),
            cancel=self.url_of(),
            submit=lambda values: self._show_password(request, *add_member(actor=actor_of(request), **values)),
        )

    @action(description=_("Change access"), permissions=["view"], icon="edit", variant=ActionVariant.PRIMARY)
    def edit(self, request: HttpRequest, object_id: str) -> HttpResponse:
        member = self.row_or_404(request, object_id)
        ids = granted(account_id=member.account_id, tenant_id=member.tenant_id)[1]
        names = list(Namespace.objects.filter(id__in=ids or ()).values_list("name", flat=True))
        initial = {"role": member.role, "every_namespace": ids is None, "namespaces": names}

        def submit(values: dict[str, Any]) -> HttpResponse:
            set_member(actor=actor_of(request), account=member.account, **values)
            return saved(request, self._after_changing(request, member))

        form, back = MemberForm(posted(request), initial=initial), self.url_of(member)
        return form_page(request, form, title=member.account.username, button=_("Save"), cancel=back, submit=submit)

    def has_reset_permission(self, request: HttpRequest, object_id: str) -> bool:
        account = self.row_or_404(request, object_id).account
        return account.home_id == actor_of(request).tenant_id and account != request.user

    @action(description=_("Reset password"), permissions=["reset"], icon="lock_reset")
    def new_password(self, request: HttpRequest, object_id: str) -> HttpResponse:
        member = self.row_or_404(request, object_id)

        def submit(values: dict[str, Any]) -> HttpResponse:
            return self._show_password(request, member, reset_password(actor=actor_of(request), membership=member))

        return form_page(
            request,
            forms.Form(posted(request)),
            title=member.account.username,
            note=_("They will be signed out, and you will see their new password once."),
            button=_("Reset password"),
            cancel=self.url_of(member),
            submit=submit,
        )

    @action(description=_("Remove"), permissions=["view"], icon="person_remove", variant=ActionVariant.DANGER)
    def remove(self, request: HttpRequest, object_id: str) -> HttpResponse:
        member = self.row_or_404(request, object_id)

        def submit(values: dict[str, Any]) -> HttpResponse:
            remove_member(actor=actor_of(request), account=member.account)
            return saved(request, self._after_changing(request, member), gettext("The member is removed."))

        return form_page(
            request,
            forms.Form(posted(request)),
            title=gettext("Remove %(name)s from this tenant?") % {"name": member.account.username},
            note=_("They lose their access at once. Keys that they issued keep working until you revoke them."),
            button=_("Remove"),
            cancel=self.url_of(member),
            submit=submit,
            dangerous=True,
        )

    def _after_changing(self, request: HttpRequest, member: Membership) -> str:
        # Someone who changed their own access may no longer open this list.
        return reverse("admin:index") if member.account == request.user else self.url_of()

    def _show_password(self, request: HttpRequest, member: Membership, password: str) -> HttpResponse:
        username = member.account.username
        values = {gettext("Username"): username, gettext("Password"): password}
        return secret_page(request, title=username, values=values, back=self.url_of(member))
