"""The store in an S3 bucket. A folder's checksums are uploaded last, so one that has them is whole."""

import json
import os
import shutil
import time
from collections.abc import Collection
from pathlib import Path
from uuid import uuid4

from tenacity import Retrying

from nearword.checksums import CHECKSUMS
from nearword.storage.bucket import Bucket
from nearword.storage.store import Store, missing, writing


class BucketStore(Store):
    def __init__(
        self, url: str, root: Path, free_bytes: int, cache_seconds: float, retries: Retrying
    ) -> None:
        super().__init__(root, free_bytes)
        name, _, prefix = url.removeprefix("s3://").partition("/")
        self._bucket, self._cache_seconds = Bucket(name, prefix.strip("/"), retries), cache_seconds
        self._cache = root / "cache"

    def _put(self, folder: Path, key: str) -> None:
        for path in sorted(folder.iterdir(), key=_checksums_last):
            self._bucket.upload(path, f"{key}/{path.name}")
        shutil.rmtree(folder)

    def fetch(self, key: str, scratch: Path | None = None, without: tuple[str, ...] = ()) -> Path:
        folder = (scratch or self._cache) / key
        if not _has_files(folder, without):
            self._download(key, folder, without)
        os.utime(folder)
        return folder

    def drop_copy(self, key: str) -> bool:
        shutil.rmtree(self._cache / key, ignore_errors=True)
        return True

    def keys(self, prefix: str) -> list[str]:
        # From the objects, since some servers go on listing a folder after its last one is deleted.
        return sorted({name.rpartition("/")[0] for name, _ in self._bucket.sizes(prefix)})

    def delete(self, key: str) -> None:
        self._bucket.remove([name for name, _ in self._bucket.sizes(key)])
        self.drop_copy(key)

    def tidy(self, published: Collection[str], live: Collection[str]) -> None:
        """The cache keeps live versions, and others for a while after they were last opened."""
        super().tidy(published, live)
        for folder in self._cache.glob("*/*"):
            key = folder.relative_to(self._cache).as_posix()
            kept_seconds = self._cache_seconds if key in published else min(self._cache_seconds, 60)
            if key not in live and time.time() - folder.stat().st_mtime > kept_seconds:
                shutil.rmtree(folder, ignore_errors=True)

    def _download(self, key: str, folder: Path, without: tuple[str, ...]) -> None:
        """Adds the files that the folder lacks. Each appears whole, since another process may be reading."""
        sizes = {Path(name).name: size for name, size in self._bucket.sizes(key)}
        if CHECKSUMS not in sizes:
            raise missing(key)
        names = [name for name in sizes if not (name.startswith(without) or (folder / name).exists())]
        self.check_space(sum(sizes[name] for name in names))
        with self.scratch(uuid4().hex) as fresh:
            try:
                for name in names:
                    self._bucket.download(f"{key}/{name}", fresh / name)
            except FileNotFoundError as error:
                raise missing(key) from error
            with writing():
                folder.mkdir(parents=True, exist_ok=True)
                for path in sorted(fresh.iterdir(), key=_checksums_last):
                    path.rename(folder / path.name)


def _checksums_last(path: Path) -> bool:
    return path.name == CHECKSUMS


def _has_files(folder: Path, without: tuple[str, ...]) -> bool:
    try:
        names = json.loads((folder / CHECKSUMS).read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    return all(name.startswith(without) or (folder / name).exists() for name in names)
