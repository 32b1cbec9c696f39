"""Pages that show one form and hand what it holds to a service."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from tenants.admin.site import site
from tenants.errors import Invalid, WrongState


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def form_page(
    request: HttpRequest,
    form: forms.BaseForm,
    *,
    title: StrOrPromise,
    button: StrOrPromise,
    submit: Callable[[dict[str, Any]], HttpResponse],
    note: StrOrPromise = "",
    cancel: str = "",
    dangerous: bool = False,
) -> HttpResponse:
    """A refusal shows beside its field, and what was typed stays."""
    if form.is_valid():
        try:
            return submit(form.cleaned_data)
        except (Invalid, WrongState) as refusal:
            form.add_error(refusal.field if refusal.field in form.fields else None, refusal.detail)
    context = {"form": form, "title": title, "button": button, "note": note, "cancel": cancel, "dangerous": dangerous}
    return site.render(request, "admin/tenant/form.html", context)


def saved(request: HttpRequest, url: str, message: str = "") -> HttpResponse:
    messages.success(request, message or _("Saved."))
    return redirect(url)


def secret_page(request: HttpRequest, *, title: str, values: dict[str, str], back: str) -> HttpResponse:
    """The answer to the POST itself: after a redirect the secret would have to wait in a session or a cookie."""
    return site.render(request, "admin/tenant/secret.html", {"title": title, "values": values, "back": back})
