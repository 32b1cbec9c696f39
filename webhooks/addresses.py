"""Which addresses a tenant may make the server call."""

import socket
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import httpx
from django.conf import settings
from django.utils import translation

from tenants.errors import Invalid
from webhooks.models import Failure

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

LOOKUP_SECONDS = 3
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some versions of Python call these global. The tunnels among them can lead to any IPv4 address.
_NOT_PUBLIC = [
    ip_network(network)
    for network in (
        "168.63.129.16/32",  # Azure's host services
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "2001::/23",  # protocol assignments, with Teredo
        "2002::/16",  # 6to4
        "3fff::/20",  # documentation
    )
]


class UrlRefused(Invalid):
    def __init__(self, failure: Failure) -> None:
        with translation.override(None):
            super().__init__(str(failure.label), field="url")
        self.failure = failure


def is_permitted(address: Address, allowed: Collection[Network] = ()) -> bool:
    address = _unmapped(address)
    return any(address in network for network in allowed) or _is_public(address)


def _is_public(address: Address) -> bool:
    if address in _NAT64:
        return _is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _NOT_PUBLIC)


def _unmapped(address: Address) -> Address:
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        sound = url.scheme in ("http", "https") and url.host and (url.port is None or 0 < url.port < 65536)
    except (httpx.InvalidURL, ValueError):
        raise UrlRefused(Failure.BAD_URL) from None
    if not sound or url.userinfo or url.fragment:
        raise UrlRefused(Failure.BAD_URL)
    return url


def permitted_addresses(url: httpx.URL) -> list[Address]:
    """All that the host stands for at this moment. Connect to these, never to the name, which could change."""
    host = url.raw_host.decode()
    try:
        addresses = [ip_address(host)]
    except ValueError:
        addresses = _resolve_in_time(host)
    if not all(is_permitted(address, settings.MEMPLATFORM_WEBHOOK_PRIVATE_NETWORKS) for address in addresses):
        raise UrlRefused(Failure.PRIVATE_ADDRESS)
    return list(dict.fromkeys(map(_unmapped, addresses)))


def _resolve_in_time(host: str) -> list[Address]:
    pool = ThreadPoolExecutor(1)  # The system's resolver takes no time-out.
    try:
        return [ip_address(found) for found in pool.submit(look_up, host).result(LOOKUP_SECONDS)]
    except (OSError, ValueError):
        raise UrlRefused(Failure.UNRESOLVED) from None
    finally:
        pool.shutdown(wait=False)


def look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
