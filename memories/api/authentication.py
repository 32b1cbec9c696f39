from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.request import Request

from tenants.actors import Actor
from tenants.services.keys import authenticate
from tenants.services.limits import count_request


class KeyAuthentication(BaseAuthentication):
    """The key determines the tenant. A request without a live one goes no further."""

    scheme = "Bearer"

    def authenticate(self, request: Request) -> tuple[None, Actor]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != self.scheme.lower() or not secret:
            raise NotAuthenticated(f"Send the header 'Authorization: {self.scheme} KEY'.")
        actor = authenticate(secret.strip())
        if actor is None:
            raise AuthenticationFailed("This key is unknown, expired or revoked.")
        count_request(actor)
        return None, actor

    def authenticate_header(self, request: Request) -> str:
        return self.scheme
