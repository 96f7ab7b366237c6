"""Opens compressed files and archives, told by their first bytes, as streams of the files inside."""

import bz2
import io
import lzma
import re
import shutil
import sys
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from isal import igzip, isal_zlib

from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD_BYTES = 1 << 18
_DEEPEST = 8
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": igzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda stream: zstd.open(
        stream, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}
_DAMAGE: Any = (
    *(EOFError, OSError, zlib.error, isal_zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(tarfile.TarError, zipfile.BadZipFile),
)
_ARCHIVE_DAMAGE: Any = (*_DAMAGE, RuntimeError, ValueError)  # zipfile, on a password or a bad header
_SYSTEM_FILE = re.compile(r"(^|/)(\.[^./]|__MACOSX/|Thumbs\.db$|desktop\.ini$)")


@dataclass(frozen=True)
class CorpusFile:
    path: Path
    name: str  # as the user knows it; may be empty


@dataclass(frozen=True)
class Source:
    """One unpacked file."""

    name: str
    stream: "io.BufferedReader[Any]"
    head: bytes  # up to HEAD_BYTES, which the stream still holds
    original: IO[bytes] | None  # if it is on disk as it is
    is_workbook: bool = False

    @property
    def suffix(self) -> str:
        """Such as `csv` for `Shop.CSV.gz`."""
        return PurePosixPath(re.sub(r"\.(gz|bz2|xz|zstd?)$", "", self.name.lower())).suffix[1:]

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        if self.original:
            yield self.original
            return
        with TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            yield copy


@dataclass
class Unpacker:
    limits: Limits
    report: Callable[[float], None]  # is given the share that has been read
    skipped: Counter[str]
    code: str  # of the error for a damaged file

    def sources(self, files: Sequence[CorpusFile]) -> Iterator[Source]:
        """Read each source before taking the next."""
        self._expanded: Counter[int] = Counter()  # by depth, so that a .tar.gz counts once
        self._total, self._done = sum(file.path.stat().st_size for file in files) or 1, 0
        for file in files:
            with file.path.open("rb") as self._file:
                yield from self._unpacked(file.name or "The file", self._file, 0)
            self._done += file.path.stat().st_size

    def report_position(self) -> None:
        self.report((self._done + self._file.tell()) / self._total)

    def _unpacked(self, name: str, raw: IO[bytes], depth: int) -> Iterator[Source]:
        if depth > _DEEPEST:
            raise InvalidInput(self.code, f"{name} is packed more than {_DEEPEST} times over.")
        stream = io.BufferedReader(_Watched(partial(self._read, name, raw, depth)), HEAD_BYTES)
        source = Source(name, stream, stream.peek(), None if depth else raw)
        for magic, decompressed in _COMPRESSIONS.items():
            if re.match(magic, source.head):
                yield from self._unpacked(name, decompressed(stream), depth + 1)
                self._expect_end(name, stream)  # bz2 and lzma end quietly at a damaged later stream
                return
        if source.head.startswith((b"PK\3\4", b"PK\5\6")):
            yield from self._unzipped(source, depth)
        elif source.head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in source.head[:257]:
            yield from self._inside(name, self._tar_members(source), depth)
        else:
            yield source

    def _unzipped(self, source: Source, depth: int) -> Iterator[Source]:
        with source.seekable() as file:
            with self._damage_explained(source.name):
                archive = zipfile.ZipFile(file)
            if "xl/workbook.xml" in (names := archive.namelist()):
                yield replace(source, original=file, is_workbook=True)
            elif "[Content_Types].xml" in names or "mimetype" in names:
                raise InvalidInput(
                    "unsupported_format",
                    f"{source.name} is an office document. Save it as .xlsx, CSV or plain text.",
                )
            else:
                yield from self._inside(source.name, _zip_members(archive), depth)

    def _inside(self, name: str, members: "_Members", depth: int) -> Iterator[Source]:
        while True:
            with self._damage_explained(name):
                if not (found := next(members, None)):
                    return
            inner, member = found
            if member is None or _SYSTEM_FILE.search(inner):
                self.skipped["hidden_file" if member else "link"] += 1
            else:
                yield from self._unpacked(f"{name}/{inner}", member, depth + 1)

    def _read(self, name: str, raw: IO[bytes], depth: int, size: int, position: int) -> bytes:
        try:
            data = raw.read(size)
        except _DAMAGE as error:
            raise InvalidInput(
                self.code, f"{name} is cut short or damaged after unpacked byte {position:,}: {error}."
            ) from error
        self._expanded[depth] += len(data)
        if self._expanded[depth] > self.limits.expanded_bytes:
            raise TooLarge(
                "corpus_too_large", f"{name} expands past the limit of {self.limits.expanded_bytes:,} bytes."
            )
        self.report_position()
        return data

    @contextmanager
    def _damage_explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except _ARCHIVE_DAMAGE as error:
            raise InvalidInput(
                self.code, f"{name} is an archive that is cut short, damaged or locked: {error}."
            ) from error

    def _tar_members(self, source: Source) -> "_Members":
        with tarfile.open(fileobj=source.stream, mode="r|", tarinfo=_StrictHeader) as archive:
            while member := archive.next():
                if not member.isdir():
                    name = member.name.encode(errors="replace").decode()
                    yield name, archive.extractfile(member) if member.isfile() else None
            self._expect_end(source.name, archive.fileobj)

    def _expect_end(self, name: str, stream: Any) -> None:
        while rest := stream.read(HEAD_BYTES):
            if rest.strip(b"\0"):
                raise InvalidInput(self.code, f"{name} is damaged: it goes on after its packed data ends.")


_Members = Iterator[tuple[str, IO[bytes] | None]]  # None stands for a link


def _zip_members(archive: zipfile.ZipFile) -> _Members:
    for member in archive.infolist():
        if not member.filename.endswith("/"):
            is_link = member.external_attr >> 28 == 0o12
            yield member.filename, None if is_link else archive.open(member)


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a cut or damaged header for the archive's end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(f"{error} at byte {archive.offset:,}") from error


class _Watched(io.RawIOBase):
    def __init__(self, read: Callable[[int, int], bytes]) -> None:
        self._read, self._position = read, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer), self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
