"""Calls a running service."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

import httpx

from nearword_app.cli.output import Exit, Failure, inert, progress_bar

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

    def upload(self, *path: str, parts: Mapping[str, Sequence[Path] | None], query: dict[str, Any]) -> Any:
        files = [(part, file) for part, sent in parts.items() for file in sent or ()]
        if not files:
            return self.call("POST", *path, query=query)
        with progress_bar() as bar:
            size = (
                sum(file.stat().st_size for _, file in files)
                if all(file.is_file() for _, file in files)
                else None
            )
            sent = partial(bar.advance, bar.add_task("uploading", total=size, note=""))
            form = [(part, (inert(file.name), _LazyFile(file, sent))) for part, file in files]
            return self.call("POST", *path, query=query, files=form)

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


class _LazyFile:
    """Open only while it is being sent, so that a form may hold thousands."""

    def __init__(self, path: Path, sent: Callable[[int], None]) -> None:
        self._path, self._sent = path, sent
        self._file: BinaryIO | None = None

    def read(self, size: int) -> bytes:
        self._file = self._file or self._path.open("rb")
        if not (block := self._file.read(size)):
            self._file.close()
        self._sent(len(block))
        return block

    def tell(self) -> int:
        """httpx finds a length by seeking, and does without one if it cannot."""
        if not self._path.is_file():
            raise io.UnsupportedOperation
        return 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._path.stat().st_size if whence == io.SEEK_END else 0
