"""Objects in S3, and the difference between a server that is down and one that refuses."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from obstore import exceptions
from obstore.store import S3Store
from tenacity import Retrying

from nearword.errors import Unavailable
from nearword.limits import MIB
from nearword.outages import NO_RETRIES

if TYPE_CHECKING:
    from obstore.store import RetryConfig

T = TypeVar("T")
_SILENCE = timedelta(seconds=30)  # for which a server may say nothing
_CHECK_SECONDS = 2
# obstore raises its generic error for any failed listing, and for a wrong region. Only the text tells.
_REFUSALS = {
    "NoSuchBucket": "S3 has no bucket by that name.",
    "configured region|PermanentRedirect|AuthorizationHeaderMalformed": (
        "The S3 bucket is in another region. Set AWS_REGION."
    ),
    "status code: 40[13]|ExpiredToken|InvalidToken": "S3 refuses this service's credentials.",
    "status code: 4(?!08|09|29).(?!.*RequestTimeout)": "S3 refuses the request; the log has its reply.",
}


class Bucket:
    """Takes its endpoint, region and credentials from the usual `AWS_` variables."""

    def __init__(self, name: str, prefix: str = "", retries: Retrying = NO_RETRIES) -> None:
        self._retries = retries
        retry: RetryConfig = {"max_retries": 3, "retry_timeout": timedelta(seconds=10)}
        client = partial(S3Store, name, prefix=prefix or None, retry_config=retry)
        # The default timeout covers a whole download, however large.
        self._objects = client(client_options={"allow_http": True, "timeout": "6h", "read_timeout": _SILENCE})
        # A read timeout would run while a part is being sent, and so rule out a slow link.
        self._uploads = client(client_options={"allow_http": True, "timeout": "30m"})

    def upload(self, path: Path, name: str) -> None:
        async def send() -> None:
            sending = asyncio.create_task(
                self._uploads.put_async(name, path, chunk_size=16 * MIB, max_concurrency=4)
            )
            while not (await asyncio.wait([sending], timeout=_CHECK_SECONDS))[0]:
                with suppress(FileNotFoundError):
                    await self._objects.head_async(name)  # fails if the server, not the link, is at fault
            sending.result()

        try:
            self._call(lambda: asyncio.run(send()))
        except FileNotFoundError as error:
            raise Unavailable("storage_refused", _REFUSALS["NoSuchBucket"]) from error

    def download(self, name: str, path: Path) -> None:
        def copy() -> None:
            with path.open("wb") as file:
                file.writelines(self._objects.get(name).stream())

        self._call(copy)

    def size(self, name: str) -> int:
        return self._call(lambda: self._objects.head(name)["size"])

    def sizes(self, folder: str, most: int | None = None) -> list[tuple[str, int]]:
        """Of the objects below a folder."""

        def listed() -> list[tuple[str, int]]:
            found = chain.from_iterable(self._objects.list(folder or None))
            return [(each["path"], each["size"]) for each in islice(found, most)]

        return self._call(listed)

    def remove(self, names: list[str]) -> None:
        with suppress(FileNotFoundError):
            self._call(lambda: self._objects.delete(names))

    def _call(self, request: Callable[[], T]) -> T:
        return self._retries(_explaining()(request))


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except exceptions.BaseError as error:
        for sign, meaning in _REFUSALS.items():
            if re.search(sign, str(error), re.DOTALL):
                raise Unavailable("storage_refused", meaning) from error
        raise Unavailable("storage_outage", "The S3 storage cannot be used at present.") from error
