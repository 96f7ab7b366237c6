"""Who may call what. It is decided from the headers, before any of the body is read."""

from functools import lru_cache
from hashlib import sha256
from ipaddress import ip_address
from typing import Any

from nearword.errors import Forbidden, InvalidInput, Unauthenticated
from nearword.settings import Settings

_PUBLIC = frozenset({"/", "/health", "/ready", "/docs", "/openapi.json"})
_POSTED_READS = frozenset({"/similar", "/vector", "/expand", "/v1/embeddings"})


def is_write(method: str, path: str) -> bool:
    return method not in ("GET", "HEAD", "OPTIONS") and not (method == "POST" and path in _POSTED_READS)


def _is_public(path: str) -> bool:
    return path in _PUBLIC or path.startswith("/static/")


class Access:
    def __init__(self, settings: Settings) -> None:
        # Keys are compared by digest, so the time taken tells nothing about them.
        self._may_write = {sha256(key.encode()).digest(): False for key in settings.read_keys}
        self._may_write |= {sha256(key.encode()).digest(): True for key in settings.write_keys}
        self._names = {name.lower() for name in ("localhost", *settings.allowed_hosts)}
        self._is_known = lru_cache(64)(self._knows)
        self.has_keys = bool(self._may_write)
        if not (self.has_keys or settings.allow_anonymous or _is_loopback(settings.host)):
            raise InvalidInput(
                "bad_setting",
                f"Listening on {settings.host} would let anyone who reaches it retrain and delete models. "
                "Set NEARWORD_WRITE_KEYS, or NEARWORD_ALLOW_ANONYMOUS=true if something else guards it.",
            )

    def check(self, method: str, path: str, headers: dict[bytes, bytes]) -> None:
        if not self.has_keys:
            self._keep_web_pages_out(method, headers)
        elif is_write(method, path) or not _is_public(path):
            scheme, _, bearer = headers.get(b"authorization", b"").partition(b" ")
            key = bearer.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")
            may_write = self._may_write.get(sha256(key).digest())
            if may_write is None:
                raise Unauthenticated("invalid_key", "Send a valid API key as `Authorization: Bearer KEY`.")
            if not may_write and is_write(method, path):
                raise Forbidden("read_only_key", "This call needs a write key; yours may only read.")

    def _keep_web_pages_out(self, method: str, headers: dict[bytes, bytes]) -> None:
        """Any page in the user's browser can post to this address, or point its own name at it."""
        host = headers.get(b"host", b"localhost")
        if not self._is_known(host):
            raise Forbidden(
                "unknown_host", "Add this host's name to NEARWORD_ALLOWED_HOSTS, or set API keys."
            )
        origin = headers.get(b"origin")
        if origin and method not in ("GET", "HEAD") and origin.partition(b"://")[2].lower() != host.lower():
            raise Forbidden("foreign_origin", "Without API keys, pages of other sites may not call this.")

    def _knows(self, host: bytes) -> bool:
        text = host.decode("latin-1").lower()
        name = text[1:].partition("]")[0] if text.startswith("[") else text.partition(":")[0]
        try:
            return name in self._names or bool(ip_address(name))  # an address cannot be pointed elsewhere
        except ValueError:
            return False


def describe_keys(openapi: dict[str, Any]) -> None:
    """Adds the keys to the OpenAPI document, which gives /docs its Authorize button."""
    openapi["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in openapi["paths"].items():
        for operation in operations.values():
            operation["security"] = [] if _is_public(path) else [{"key": []}]


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
