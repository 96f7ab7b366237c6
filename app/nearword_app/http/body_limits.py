"""Holds every request's body to its limit while it arrives, and its JSON to valid Unicode."""

import json
from contextlib import suppress

import orjson
from starlette.types import Message, Receive

from nearword.errors import TooLarge
from nearword.limits import Limits

MOST_LISTED = 100_000  # entries in one of the operator's lists
_OTHER_FIELDS = 100


class Body:
    """Stands in for ASGI's `receive`. The limits are those of a JSON body until a route calls `allow`."""

    def __init__(self, method: str, receive: Receive, headers: dict[bytes, bytes], limits: Limits) -> None:
        self._receive, self._values, self._received = receive, _Values(), 0
        self._most_bytes = limits.record_bytes
        self._most_items: int | None = 3 * MOST_LISTED if method in ("PUT", "PATCH") else limits.batch
        self._is_streamed = False
        self.declared = int(headers.get(b"content-length", 0))
        # After an early reply the server reads on and discards, which for these could take for ever.
        self.is_long_and_unread = b"transfer-encoding" in headers or self.declared > limits.record_bytes

    def allow(self, most_bytes: int, most_items: int | None) -> None:
        """`most_items` is None for a body that is not parsed as JSON."""
        self._most_bytes, self._most_items, self._is_streamed = most_bytes, most_items, True
        self._check_size()

    async def __call__(self) -> Message:
        message = await self._next()
        if self._is_streamed:
            return message
        blocks = [message.get("body", b"")]
        while message.get("more_body"):
            message = await self._next()
            blocks.append(message.get("body", b""))
        return {**message, "body": _encodable(b"".join(blocks))}

    async def _next(self) -> Message:
        self._check_size()
        message = await self._receive()
        block = message.get("body", b"")
        self._received += len(block)
        self._check_size()
        # Parsing and validating millions of tiny values would take gigabytes, and stop the event loop.
        if self._most_items and self._values.count(block) > self._most_items + _OTHER_FIELDS:
            raise TooLarge("batch_too_large", f"This JSON body may hold up to {self._most_items:,} items.")
        if not message.get("more_body"):
            self.is_long_and_unread = False
        return message

    def _check_size(self) -> None:
        if max(self.declared, self._received) > self._most_bytes:
            raise TooLarge("upload_too_large", f"This body may have up to {self._most_bytes:,} bytes.")


def _encodable(body: bytes) -> bytes:
    """With `?` for each half of a surrogate pair, which FastAPI's parser lets in and UTF-8 cannot hold."""
    try:
        orjson.loads(body)
    except orjson.JSONDecodeError:
        with suppress(ValueError, RecursionError):
            return json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
    return body


class _Values:
    """Counts the values in JSON that comes in pieces, by the commas and brackets outside its strings."""

    _values, _in_string, _escape = 0, 0, b""

    def count(self, block: bytes) -> int:
        plain = (self._escape + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._escape = b"\\" if plain.endswith(b"\\") else b""
        parts = plain.split(b'"')
        self._values += sum(map(b"".join(parts[self._in_string :: 2]).count, b",[{"))
        self._in_string ^= (len(parts) - 1) % 2
        return self._values
