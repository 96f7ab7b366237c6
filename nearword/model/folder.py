"""A model's folder: a manifest, arrays that are memory-mapped, a FAISS index, and their checksums."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from nearword.checksums import find_damage, write_checksums
from nearword.errors import InvalidInput
from nearword.limits import usable_cores
from nearword.model.mapping import map_array

FORMAT = 4
MANIFEST = "manifest.json"
_INDEX = "index.faiss"


class Contents(NamedTuple):
    manifest: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    codes: Any  # the FAISS index, or None


def write_folder(folder: Path, contents: Contents) -> None:
    """Fills a new folder. The checksums come last, so a folder that was cut short never opens."""
    folder.mkdir(parents=True)

    def save(name: str) -> None:
        np.save(folder / f"{name}.npy", np.ascontiguousarray(contents.arrays[name]), allow_pickle=False)

    if contents.codes is not None:
        (folder / _INDEX).write_bytes(faiss.serialize_index(contents.codes).data)
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(save, contents.arrays))
    files = {path.name: {"bytes": path.stat().st_size} for path in sorted(folder.iterdir())}
    manifest = {"format": FORMAT, **contents.manifest, "files": files}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))
    write_checksums(folder)


def read_folder(folder: Path, training: bool = True) -> Contents:
    """Checks every file that it opens. Without `training`, those that only `base` needs may be absent."""
    manifest = check_folder(folder, training)
    names = [name for name in manifest["files"] if not name.startswith(unneeded(training))]
    arrays = {name.removesuffix(".npy"): map_array(folder / name) for name in names if name.endswith(".npy")}
    return Contents(manifest, arrays, faiss.read_index(str(folder / _INDEX)) if _INDEX in names else None)


def check_folder(folder: Path, training: bool = True) -> dict[str, Any]:
    """Returns the manifest of a folder that is whole, and that this release can read."""
    if not (folder / MANIFEST).is_file():
        raise _damaged(folder, f"{MANIFEST} is missing")
    if damage := find_damage(folder, unneeded(training)):
        raise _damaged(folder, damage)
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] > FORMAT:
        raise InvalidInput(
            "newer_model",
            f"The model has format {manifest['format']} and this release reads up to {FORMAT}. "
            "Upgrade nearword.",
        )
    return manifest


def unneeded(training: bool) -> tuple[str, ...]:
    """How the names of the files that can be left out begin."""
    return () if training else ("base_",)


def served_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir() if not path.name.startswith(unneeded(False)))


def _damaged(folder: Path, cause: str) -> InvalidInput:
    return InvalidInput("damaged_model", f"The folder {folder.name} holds no whole model: {cause}.")
