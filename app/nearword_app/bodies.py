"""Holds every request's body to its limit while it arrives."""

from starlette.types import Message, Receive

from nearword.errors import TooLarge
from nearword.limits import Limits

_OTHER_FIELDS = 100


class Body:
    """Stands in for ASGI's `receive`. The limits are those of a JSON body until a route calls `allow`."""

    def __init__(self, receive: Receive, headers: dict[bytes, bytes], limits: Limits) -> None:
        self._receive, self._limits = receive, limits
        self._most_bytes, self._received = limits.record_bytes, 0
        self._values: _Values | None = _Values()
        self.declared = int(headers.get(b"content-length", 0))
        # After an early reply the server reads on and discards, which for these could take for ever.
        self.is_long_and_unread = b"transfer-encoding" in headers or self.declared > limits.record_bytes

    def allow(self, most_bytes: int) -> None:
        self._most_bytes, self._values = most_bytes, None
        self._check_size()

    async def __call__(self) -> Message:
        self._check_size()
        message = await self._receive()
        block = message.get("body", b"")
        self._received += len(block)
        self._check_size()
        # Parsing and validating millions of tiny values would take gigabytes, and stop the event loop.
        if self._values and self._values.count(block) > self._limits.batch + _OTHER_FIELDS:
            raise TooLarge(
                "batch_too_large", f"A batch may hold up to {self._limits.batch:,} items. Split it."
            )
        if not message.get("more_body"):
            self.is_long_and_unread = False
        return message

    def _check_size(self) -> None:
        if max(self.declared, self._received) > self._most_bytes:
            raise TooLarge("upload_too_large", f"This body may have up to {self._most_bytes:,} bytes.")


class _Values:
    """Counts the values in JSON that comes in pieces, by the commas outside its strings."""

    _commas, _in_string, _escape = 0, 0, b""

    def count(self, block: bytes) -> int:
        plain = (self._escape + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._escape = b"\\" if plain.endswith(b"\\") else b""
        parts = plain.split(b'"')
        self._commas += b"".join(parts[self._in_string :: 2]).count(b",")
        self._in_string ^= (len(parts) - 1) % 2
        return self._commas + 1
