"""Calls a running service."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from nearword_app.cli.output import Exit, Failure, progress_bar

_EXITS = {
    **dict.fromkeys((400, 413, 415, 422), Exit.BAD_INPUT),
    **dict.fromkeys((401, 403), Exit.NOT_ALLOWED),
    **dict.fromkeys((404, 410), Exit.NOT_FOUND),
    **dict.fromkeys((429, 502, 503, 504), Exit.UNAVAILABLE),
}


class Client:
    def __init__(self, url: str, key: str | None = None) -> None:
        self.url = url if "://" in url else f"http://{url}"
        headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        with self._explaining():
            self._http = httpx.Client(
                base_url=self.url,
                headers=headers,
                timeout=httpx.Timeout(600, connect=10),
                # A proxy from the environment cannot reach this machine's loopback.
                mounts={f"all://{host}": None for host in ("127.0.0.1", "localhost", "[::1]")},
            )

    def call(self, method: str, *path: str, query: dict[str, Any] | None = None, **request: Any) -> Any:
        with self.stream(method, *path, query=query, **request) as response:
            return self._json(response)

    def get(self, *path: str, **query: Any) -> Any:
        return self.call("GET", *path, query=query)

    def upload(self, *path: str, part: str, files: Sequence[Path], query: dict[str, Any]) -> Any:
        if not files:
            return self.call("POST", *path, query=query)
        with progress_bar() as bar:
            form = _Form(part, files)
            task = bar.add_task("uploading", total=form.size, note="")
            content = form.blocks(lambda size: bar.advance(task, size))
            return self.call("POST", *path, query=query, content=content, headers=form.headers)

    @contextmanager
    def stream(
        self, method: str, *path: str, query: dict[str, Any] | None, **request: Any
    ) -> Iterator[httpx.Response]:
        given = {name: value for name, value in (query or {}).items() if value is not None}
        with self._explaining():
            url = "/".join(quote(segment, safe="@") for segment in path)
            with self._http.stream(method, url, params=given, **request) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response

    def _json(self, response: httpx.Response) -> Any:
        response.read()
        if "json" not in response.headers.get("content-type", ""):
            raise self._stranger(response)
        return response.json()

    def _refusal(self, response: httpx.Response) -> Failure:
        problem = self._json(response)
        if "code" not in problem or "detail" not in problem:
            return self._stranger(response)
        advice = " Give a key with NEARWORD_API_KEY or --api-key." if response.status_code == 401 else ""
        return Failure(_EXITS.get(response.status_code, Exit.FAILED), problem["detail"] + advice, problem)

    def _stranger(self, response: httpx.Response) -> Failure:
        status = f"{response.status_code} {response.reason_phrase}"
        return Failure(Exit.UNAVAILABLE, f"{self.url} answered {status}, but not as nearword does.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError) as error:
            raise Failure(Exit.BAD_INPUT, f"Cannot send this to {self.url}: {error}") from error
        except httpx.LocalProtocolError as error:  # its message would quote the key
            cause = "The API key holds a line break, or a file changed while it was being sent."
            raise Failure(Exit.BAD_INPUT, cause) from error
        except httpx.HTTPError as error:
            raise Failure(
                Exit.UNAVAILABLE,
                f"No answer from {self.url} ({error}). Start a service with `nearword serve`, or name one "
                "with NEARWORD_URL or --url.",
            ) from error


class _Form:
    """A multipart body. httpx's own keeps all its files open at once, and takes a pipe to be empty."""

    def __init__(self, part: str, files: Sequence[Path]) -> None:
        boundary = secrets.token_hex(16)
        self.headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        self._pieces: list[bytes | Path] = []
        for file in files:
            name = "".join(each if each.isprintable() and each not in '"\\' else "_" for each in file.name)
            head = f'--{boundary}\r\nContent-Disposition: form-data; name="{part}"; filename="{name}"\r\n\r\n'
            self._pieces += [head.encode(), file, b"\r\n"]
        self._pieces.append(f"--{boundary}--\r\n".encode())
        self.size = None
        if all(file.is_file() for file in files):
            self.size = sum(
                len(each) if isinstance(each, bytes) else each.stat().st_size for each in self._pieces
            )
            self.headers["Content-Length"] = str(self.size)

    def blocks(self, sent: Callable[[int], None]) -> Iterator[bytes]:
        for piece in self._pieces:
            if isinstance(piece, bytes):
                yield piece
                continue
            with piece.open("rb") as file:
                while block := file.read(1 << 20):
                    yield block
                    sent(len(block))
