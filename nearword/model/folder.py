"""A model's folder: a manifest, arrays that are memory-mapped, and a FAISS index."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from nearword.errors import InvalidInput
from nearword.files import checksum
from nearword.limits import usable_cores

FORMAT = 2
MANIFEST = "manifest.json"
_INDEX = "index.faiss"


class Contents(NamedTuple):
    manifest: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    codes: Any  # the FAISS index, or None


def write_folder(folder: Path, contents: Contents) -> None:
    """Fills a new folder. The manifest comes last, so a folder that has one is whole."""
    folder.mkdir(parents=True)

    def save(name: str) -> None:
        np.save(folder / f"{name}.npy", np.ascontiguousarray(contents.arrays[name]), allow_pickle=False)

    if contents.codes is not None:
        (folder / _INDEX).write_bytes(faiss.serialize_index(contents.codes).data)
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(save, contents.arrays))
        paths = sorted(folder.iterdir())
        files = dict(zip((path.name for path in paths), pool.map(_fingerprint, paths), strict=True))
    manifest = {"format": FORMAT, **contents.manifest, "files": files}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))


def read_folder(folder: Path) -> Contents:
    manifest = _read_manifest(folder)
    codes = faiss.read_index(str(folder / _INDEX)) if _INDEX in manifest["files"] else None
    return Contents(manifest, _map_arrays(folder, manifest["files"]), codes)


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise InvalidInput(
                "newer_model",
                f"The model has format {manifest['format']} and this release reads up to {FORMAT}. "
                "Upgrade nearword.",
            )
        for name, expected in manifest["files"].items():
            if (folder / name).stat().st_size != expected["bytes"]:
                raise _damaged(folder, f"{name} has the wrong size")
    except (FileNotFoundError, NotADirectoryError) as error:
        raise _damaged(folder, f"{Path(error.filename).name} is missing") from error
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, f"{MANIFEST} cannot be read") from error
    return manifest


def _map_arrays(folder: Path, files: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    paths = [folder / name for name in files if name.endswith(".npy")]
    return {path.stem: np.asarray(np.load(path, mmap_mode="r", allow_pickle=False)) for path in paths}


def _fingerprint(path: Path) -> dict[str, Any]:
    return {"bytes": path.stat().st_size, "sha256": checksum(path)}


def _damaged(folder: Path, cause: str) -> InvalidInput:
    return InvalidInput("damaged_model", f"The folder {folder.name} holds no whole model: {cause}.")
