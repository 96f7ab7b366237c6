"""A stored folder's checksums: one file that covers all the others, on disk and in S3 alike."""

import errno
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from isal.isal_zlib import crc32

from nearword.files import checksum
from nearword.limits import MIB, usable_cores

CHECKSUMS = "checksums.json"
_SHA256_DIGITS = 64  # earlier releases took these, which are several times slower to check


def write_checksums(folder: Path) -> None:
    paths = sorted(path for path in folder.iterdir() if path.name != CHECKSUMS)
    with ThreadPoolExecutor(usable_cores()) as pool:
        sums = dict(zip((path.name for path in paths), pool.map(_crc, paths), strict=True))
    (folder / CHECKSUMS).write_text(json.dumps(sums, indent=1))


def find_damage(folder: Path, without: tuple[str, ...] = ()) -> str | None:
    """What is wrong with the folder, if anything. Files whose names start as in `without` are passed over."""
    try:
        sums = {name: stated for name, stated in _stated(folder).items() if not name.startswith(without)}
    except (ValueError, KeyError, TypeError, AttributeError):
        return "its checksums cannot be read"
    with ThreadPoolExecutor(usable_cores()) as pool:
        return next(filter(None, pool.map(_fault, (folder / name for name in sums), sums.values())), None)


def _stated(folder: Path) -> dict[str, str]:
    """On disk, earlier releases kept a model's in its manifest, and none for other folders."""
    if (folder / CHECKSUMS).exists():
        return dict(json.loads((folder / CHECKSUMS).read_bytes()))
    if (manifest := folder / "manifest.json").exists():
        return {name: file["sha256"] for name, file in json.loads(manifest.read_bytes())["files"].items()}
    return {}


def _fault(path: Path, stated: str) -> str | None:
    try:
        found = checksum(path) if len(stated) == _SHA256_DIGITS else _crc(path)
    except FileNotFoundError:
        return f"{path.name} is missing"
    except OSError as error:
        if error.errno != errno.EIO:
            raise
        return f"{path.name} cannot be read"
    return None if found == stated else f"{path.name} does not match its checksum"


def _crc(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, MIB), b""):
            crc = crc32(block, crc)
    return f"{crc:08x}"
