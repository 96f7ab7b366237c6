"""The store in a folder."""

import os
import shutil
from pathlib import Path

from nearword.storage.store import Store, missing, writing


class FolderStore(Store):
    def _put(self, folder: Path, key: str) -> None:
        target = self._root / key
        with writing():
            target.parent.mkdir(exist_ok=True)
            _sync(*folder.iterdir(), folder)
            folder.rename(target)
            _sync(target.parent)

    def fetch(self, key: str, scratch: Path | None = None, without: tuple[str, ...] = ()) -> Path:
        if not (self._root / key).is_dir():
            raise missing(key)
        return self._root / key

    def keys(self, prefix: str) -> list[str]:
        return [f"{prefix}/{path.name}" for path in (self._root / prefix).glob("*")]

    def delete(self, key: str) -> None:
        shutil.rmtree(self._root / key, ignore_errors=True)


def _sync(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
