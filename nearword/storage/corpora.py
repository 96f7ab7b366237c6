"""Corpora that are named by `uri`: a file or folder, on disk or in S3, under a configured prefix."""

import errno
import os
import shutil
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tenacity import Retrying

from nearword.corpus.reading.readers import CorpusFile
from nearword.errors import Forbidden, InvalidInput, TooLarge
from nearword.limits import MIB
from nearword.outages import NO_RETRIES
from nearword.storage.bucket import Bucket
from nearword.storage.store import Store

_MOST_FILES = 100_000
_MOST_LISTED = 4 * _MOST_FILES  # with markers and hidden files
_UNREADABLE = None, errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG


class Place(NamedTuple):
    bucket: str | None  # None on disk
    segments: tuple[str, ...]

    def holds(self, other: "Place") -> bool:
        return self.bucket == other.bucket and other.segments[: len(self.segments)] == self.segments


class _Source(NamedTuple):
    name: str
    size: int
    copy_to: Callable[[Path], None]


@dataclass(frozen=True)
class Corpora:
    prefixes: Sequence[str]
    store: Store
    most_bytes: int
    retries: Retrying = NO_RETRIES

    def check(self, uri: str) -> Place:
        if not self.prefixes:
            raise Forbidden("uri_not_allowed", "`uri` is off until NEARWORD_CORPUS_PREFIXES is set.")
        place = _place(uri)
        if not place or not any(prefix.holds(place) for prefix in map(_place, self.prefixes) if prefix):
            raise Forbidden(
                "uri_not_allowed", f"{uri[:300]!r} leads to no place under NEARWORD_CORPUS_PREFIXES."
            )
        return place

    def copy(self, uris: Sequence[str], folder: Path) -> list[CorpusFile]:
        """Copies the files, so that they cannot change after they were checked."""
        try:
            sources = self._list(uris)
            folder.mkdir(exist_ok=True)
            for number, source in enumerate(sources):
                source.copy_to(folder / str(number))
        except OSError as error:
            if error.errno not in _UNREADABLE:
                raise
            where = str(error.filename or ", ".join(uris))[:300]
            raise InvalidInput("bad_uri", f"The worker finds nothing that it can read at {where}.") from error
        return [CorpusFile(folder / str(number), source.name) for number, source in enumerate(sources)]

    def _list(self, uris: Sequence[str]) -> list[_Source]:
        sources, total = list[_Source](), 0
        for uri in uris:
            place, before = self.check(uri), len(sources)
            for source in (
                _objects(place, self.retries) if place.bucket else self._files(Path("/", *place.segments))
            ):
                sources.append(source)
                total += source.size
                if total > self.most_bytes or len(sources) > _MOST_FILES:
                    raise TooLarge(
                        "upload_too_large",
                        f"A corpus may have up to {self.most_bytes:,} bytes in {_MOST_FILES:,} files.",
                    )
            if len(sources) == before:
                raise FileNotFoundError
        self.store.check_space(total)
        return sources

    def _files(self, root: Path) -> Iterator[_Source]:
        """Follows links, and takes a folder once. What cannot be read is an error, never a gap."""
        pending, seen = [root], set[Place]()
        while pending:
            place = self.check(str(path := pending.pop()))
            status = path.stat()
            if stat.S_ISREG(status.st_mode):
                yield _Source(str(path), status.st_size, partial(_copy_file, place.segments))
            elif stat.S_ISDIR(status.st_mode) and place not in seen:
                seen.add(place)
                pending += sorted(
                    (below for below in path.iterdir() if _is_shown([below.name])), reverse=True
                )


def _place(uri: str) -> Place | None:
    """With `..` and links resolved. Nothing is percent-decoded."""
    if "\0" in uri or len(uri) > 4096:
        return None
    if uri.startswith("s3://"):
        bucket, *segments = uri.removeprefix("s3://").rstrip("/").split("/")
        is_plain = bucket and uri.isprintable() and {"", ".", ".."}.isdisjoint(segments)
        return Place(bucket, tuple(segments)) if is_plain else None
    path = uri.removeprefix("file://")
    return Place(None, Path(os.path.realpath(path)).parts[1:]) if path.startswith("/") else None


def _is_shown(segments: Sequence[str]) -> bool:
    """Hidden files, and markers such as the `_SUCCESS` of an export, are not part of a folder's corpus."""
    return not any(segment.startswith((".", "_")) for segment in segments)


def _objects(place: Place, retries: Retrying) -> Iterator[_Source]:
    bucket, key = Bucket(place.bucket or "", "", retries), "/".join(place.segments)
    listed = bucket.sizes(key, _MOST_LISTED + 1)
    if len(listed) > _MOST_LISTED:
        raise TooLarge("upload_too_large", f"A corpus may have up to {_MOST_FILES:,} files.")
    for name, size in listed:
        if size and _is_shown(name.split("/")[len(place.segments) :]):
            yield _Source(name, size, partial(bucket.download, name))
    if key and not listed:
        yield _Source(key, bucket.size(key), partial(bucket.download, key))


def _copy_file(segments: Sequence[str], target: Path) -> None:
    """Follows no link: the path had none when it was checked, but one may have been put there since."""
    with ExitStack() as opened:
        descriptor = None
        for segment in ("/", *segments):
            try:
                descriptor = os.open(segment, os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
            except OSError as error:
                raise PermissionError from error
            opened.callback(os.close, descriptor)
        if descriptor is None or not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise PermissionError
        with os.fdopen(descriptor, "rb", closefd=False) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy, MIB)
