"""Where uploads and versions are kept. A key such as `models/ID` names an immutable folder of files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nearword.errors import OutOfSpace
from nearword.limits import GIB


class Store:
    def __init__(self, data_dir: Path, free_bytes: int) -> None:
        self._root, self._free_bytes = data_dir, free_bytes

    @contextmanager
    def scratch(self, name: str) -> Iterator[Path]:
        """An empty local folder, from which `put` is cheap."""
        folder = self._root / "scratch" / name
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def check_space(self, needed: int = 0) -> None:
        free = shutil.disk_usage(self._root).free
        if free - needed < self._free_bytes:
            raise OutOfSpace(
                "disk_full",
                f"The disk has {free / GIB:.1f} GiB free and must keep {self._free_bytes / GIB:.1f} GiB.",
            )

    def put(self, folder: Path, key: str) -> None:
        """Moves a folder into the store, durably."""
        target = self._root / key
        target.parent.mkdir(exist_ok=True)
        folder.rename(target)
        for path in [*target.iterdir(), target, target.parent]:
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def fetch(self, key: str) -> Path:
        """The folder on this machine, to be read only."""
        return self._root / key

    def keys(self, prefix: str) -> list[str]:
        return [f"{prefix}/{path.name}" for path in (self._root / prefix).glob("*")]

    def delete(self, key: str) -> None:
        shutil.rmtree(self._root / key, ignore_errors=True)
