from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from unfold.forms import AuthenticationForm

from tenants.admin.access import memberships_of
from tenants.services.sign_in import WINDOW, Attempt, admit, forgive, name_digest

KNOWN_BROWSER = "known_browser"
KNOWN_FOR = timedelta(days=365)
THROTTLED = "throttled"


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        username = self.cleaned_data["username"]
        known_as = self.request.get_signed_cookie(KNOWN_BROWSER, default=None, max_age=KNOWN_FOR)
        attempt = Attempt(
            username=username,
            address=self.request.META.get("REMOTE_ADDR", ""),
            known_browser=known_as == name_digest(username),
        )
        if not admit(attempt):
            message = _("Too many failed attempts. Try again in %(minutes)d minutes.")
            raise ValidationError(message, code=THROTTLED, params={"minutes": WINDOW // timedelta(minutes=1)})
        values = super().clean()
        forgive(attempt)
        return values

    def confirm_login_allowed(self, user: AbstractBaseUser) -> None:
        if not memberships_of(user):
            error: ValidationError = self.get_invalid_login_error()
            raise error


def finish_sign_in(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Mark a browser that got in, and give a throttled one its status."""
    if request.method != "POST":
        return response
    if response.status_code == HTTPStatus.FOUND:
        response.set_signed_cookie(
            KNOWN_BROWSER,
            name_digest(request.user.get_username()),
            max_age=KNOWN_FOR,
            path=request.path,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Strict",
        )
    elif hasattr(response, "context_data") and response.context_data["form"].has_error(NON_FIELD_ERRORS, THROTTLED):
        response.status_code = HTTPStatus.TOO_MANY_REQUESTS
        response["Retry-After"] = WINDOW // timedelta(seconds=1)
    return response
