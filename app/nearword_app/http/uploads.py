"""Streams a request's files to disk, whichever way they were sent."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import orjson
from fastapi import Request
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.concurrency import run_in_threadpool

from nearword.corpus.reading.archives import CorpusFile
from nearword.errors import InvalidInput, TooLarge
from nearword.registry import Registry
from nearword_app.http.body_limits import Body

_WRITE_BYTES = 4 << 20
_FIELD_BYTES = 1 << 16
_ALL_FIELDS_BYTES = 16 << 20
_MOST_PARTS = 10_000
_MOST_JSON_ITEMS = 5_000_000


@dataclass
class Upload:
    """Files are written to `folder` as 0, 1, and so on."""

    folder: Path
    names: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # which each file was sent as
    fields: list[tuple[str, Any]] = field(default_factory=list)  # from the query, a form or a JSON object

    def files(self, part: str) -> list[CorpusFile]:
        named = enumerate(zip(self.names, self.parts, strict=True))
        return [
            CorpusFile(self.folder / str(number), name)
            for number, (name, sent_as) in named
            if sent_as == part
        ]

    def new_file(self, name: str, part: str) -> IO[bytes]:
        self.parts.append(part)
        self.names.append(name)
        return (self.folder / str(len(self.names) - 1)).open("wb")


async def receive(
    request: Request, folder: Path, parts: Sequence[str], registry: Registry, most_bytes: int
) -> Upload:
    """Takes a form whose files are called `parts`, a JSON object of fields, or the first part as the whole
    body.
    """
    upload = Upload(folder, fields=list(request.query_params.multi_items()))
    kind, parameters = parse_options_header(request.headers.get("content-type"))
    if kind.lower() == b"application/json":
        most_bytes = min(most_bytes, registry.limits.record_bytes)
        body = [block async for block in _blocks(request, registry, most_bytes, _MOST_JSON_ITEMS)]
        upload.fields += (await run_in_threadpool(_json_object, b"".join(body))).items()
    elif kind.lower() == b"multipart/form-data":
        form = _Form(upload, parts, parameters.get(b"boundary", b""))
        try:
            async for block in _blocks(request, registry, most_bytes):
                await run_in_threadpool(form.write, block)
        finally:
            form.close_file()
        if not form.complete:
            raise InvalidInput("bad_upload", "The multipart body ends before its closing boundary.")
    else:
        with upload.new_file("", parts[0]) as file:
            async for block in _blocks(request, registry, most_bytes):
                await run_in_threadpool(file.write, block)
            if not file.tell():
                upload.names, upload.parts = [], []
    return upload


async def _blocks(
    request: Request, registry: Registry, most_bytes: int, most_items: int | None = None
) -> AsyncIterator[bytes]:
    body: Body = request.scope["nearword.body"]
    body.allow(most_bytes, most_items)
    if body.declared > _WRITE_BYTES:
        registry.store.check_space(body.declared)
    pending = bytearray()
    async for block in request.stream():
        pending += block
        if len(pending) >= _WRITE_BYTES:
            registry.store.check_space()
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)


def _json_object(body: bytes) -> dict[str, Any]:
    advice = "To send a file of JSON as it is, use Content-Type: application/octet-stream."
    try:
        content = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise InvalidInput("bad_upload", f"The body is not one JSON object ({error}). {advice}") from error
    if not isinstance(content, dict):
        raise InvalidInput("bad_upload", f"The body is not a JSON object. {advice}")
    return content


class _Form:
    """Starlette's own form parser would hold every file in the system's temporary folder first."""

    def __init__(self, upload: Upload, parts: Sequence[str], boundary: bytes) -> None:
        if not 0 < len(boundary) <= 200:
            raise InvalidInput("bad_upload", "The multipart Content-Type has no usable boundary.")
        self.complete = False
        self._upload, self._parts = upload, parts
        self._name, self._text = "", bytearray()
        self._text_bytes = 0
        self._file: IO[bytes] | None = None
        self._parser = MultipartParser(
            boundary,
            {
                "on_header_field": self._add_text,
                "on_header_value": self._add_text,
                "on_header_end": self._end_header,
                "on_part_data": self._add_data,
                "on_part_end": self._end_part,
                "on_end": lambda: setattr(self, "complete", True),
            },
        )

    def write(self, block: bytes) -> None:
        try:
            self._parser.write(block)
        except (FormParserError, UnicodeDecodeError) as error:
            raise InvalidInput("bad_upload", f"The multipart body is malformed: {error}") from error

    def close_file(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _add_text(self, data: bytes, start: int, end: int) -> None:
        self._text += data[start:end]
        self._text_bytes += end - start
        if len(self._text) > _FIELD_BYTES or self._text_bytes > _ALL_FIELDS_BYTES:
            raise InvalidInput(
                "bad_upload",
                f"The form field {self._name!r} is too long. Send files as `{'` or `'.join(self._parts)}`.",
            )

    def _end_header(self) -> None:
        header, self._text = bytes(self._text), bytearray()
        if not header.lower().startswith(b"content-disposition"):
            return
        parameters = parse_options_header(header[len("content-disposition") :])[1]
        self._name = parameters.get(b"name", b"").decode()
        if self._name in self._parts:
            self._count_part()
            self.close_file()
            self._file = self._upload.new_file(
                parameters.get(b"filename", b"").decode(errors="replace"), self._name
            )
        elif b"filename" in parameters:
            raise InvalidInput(
                "bad_upload", f"A file was sent as {self._name!r}; send it as `{'` or `'.join(self._parts)}`."
            )

    def _count_part(self) -> None:
        if len(self._upload.names) + len(self._upload.fields) >= _MOST_PARTS:
            raise TooLarge(
                "upload_too_large", f"A form may have up to {_MOST_PARTS:,} parts. Send an archive."
            )

    def _add_data(self, data: bytes, start: int, end: int) -> None:
        if self._file:
            self._file.write(memoryview(data)[start:end])
        else:
            self._add_text(data, start, end)

    def _end_part(self) -> None:
        if not self._file:
            self._count_part()
            self._upload.fields.append((self._name, self._text.decode()))
        self._name, self._text = "", bytearray()
        self.close_file()
