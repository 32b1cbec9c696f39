"""A form posts only into the tenant that it was opened in, though another tab may have switched since."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse

PAGE_TENANT = "_page_tenant"
# No form can post without its token, so none can miss what is put beside it.
TOKEN_INPUT = b'<input type="hidden" name="csrfmiddlewaretoken"'
ACCOUNT_ROUTES = frozenset({"switch_tenant", "logout", "password_change"})


def stamp_forms(response: HttpResponse, tenant_id: UUID) -> None:
    if not response.streaming and response.get("Content-Type", "").startswith("text/html"):
        stamp = f'<input type="hidden" name="{PAGE_TENANT}" value="{tenant_id}">'.encode()
        response.content = response.content.replace(TOKEN_INPUT, stamp + TOKEN_INPUT)


def is_from_another_tenant(request: HttpRequest, tenant_id: UUID) -> bool:
    if request.resolver_match and request.resolver_match.url_name in ACCOUNT_ROUTES:
        return False
    return request.POST.get(PAGE_TENANT, str(tenant_id)) != str(tenant_id)
