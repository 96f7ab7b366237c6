"""Where uploads, checkpoints and versions are kept. A key such as `models/ID` names an immutable folder."""

import errno
import fcntl
import shutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from nearword.checksums import CHECKSUMS, find_damage, write_checksums
from nearword.errors import OutOfSpace, Unavailable
from nearword.limits import GIB


class Store(ABC):
    def __init__(self, root: Path, free_bytes: int) -> None:
        self._root, self._free_bytes = root, free_bytes
        root.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def scratch(self, name: str) -> Iterator[Path]:
        """An empty local folder, from which `put` is cheap."""
        folder = self._root / "scratch" / name
        with ExitStack() as owned:
            with writing():
                folder.parent.mkdir(exist_ok=True)
                owned.enter_context(_owning(folder))
                folder.mkdir()
            yield folder

    def check_space(self, needed: int = 0) -> None:
        with writing():
            free = shutil.disk_usage(self._root).free
        if free - needed < self._free_bytes:
            raise OutOfSpace(
                "disk_full",
                f"The disk is too full: it has {free / GIB:.1f} GiB free and must keep "
                f"{self._free_bytes / GIB:.1f} GiB. Free some space and try again.",
            )

    def tidy(self, published: Collection[str], live: Collection[str]) -> None:
        """Removes this machine's files that nothing uses: first, the scratch folders of dead processes."""
        for folder in (self._root / "scratch").glob("*/"):
            with suppress(BlockingIOError), _owning(folder):
                pass

    def put(self, folder: Path, key: str) -> None:
        """Moves a folder of files into the store, durably and with their checksums."""
        if not (folder / CHECKSUMS).exists():
            write_checksums(folder)
        self._put(folder, key)

    def fetch_checked(self, key: str, scratch: Path) -> Path:
        """For uploads and checkpoints. A model's folder is checked when it is opened."""
        folder = self.fetch(key, scratch)
        if damage := find_damage(folder):
            raise Unavailable("damaged_files", f"The storage's {key} is damaged: {damage}.")
        return folder

    def drop_copy(self, key: str) -> bool:
        """Whether what `fetch` gave was only a copy, which it will now make afresh."""
        return False

    @abstractmethod
    def _put(self, folder: Path, key: str) -> None: ...

    @abstractmethod
    def fetch(self, key: str, scratch: Path | None = None, without: tuple[str, ...] = ()) -> Path:
        """The folder on this machine, to be read only.

        A copy, if one is needed, goes under `scratch`, and may lack files whose names start as in `without`.
        """

    @abstractmethod
    def keys(self, prefix: str) -> list[str]: ...

    @abstractmethod
    def delete(self, key: str) -> None: ...


def as_full_disk(error: BaseException) -> OutOfSpace | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return OutOfSpace("disk_full", "The disk filled up. Free some space and try again.")
    return None


@contextmanager
def writing() -> Iterator[None]:
    """Explains a store's folder that is full, read-only or gone."""
    try:
        yield
    except OSError as error:
        raise as_full_disk(error) or Unavailable(
            "storage_not_writable", f"The service cannot write to its data folder: {error.strerror}."
        ) from error


def missing(key: str) -> Unavailable:
    return Unavailable(
        "missing_files",
        f"The storage has no {key}. The API and every worker must share one NEARWORD_STORAGE_URL, or one "
        "data folder.",
    )


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Locks a folder's name and removes the folder afterwards. The lock ends with its process."""
    lock = folder.with_name(f"{folder.name}.lock")
    with lock.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock.unlink(missing_ok=True)
