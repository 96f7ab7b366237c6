"""Copies a service's models out and back while it runs. A backup has the layout of a data folder."""

import shutil
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from nearword.db.database import Database
from nearword.db.jobs import new_job_id
from nearword.db.snapshots import ModelRows, Row, Snapshots
from nearword.errors import Conflict, InvalidInput, NearwordError, Unavailable
from nearword.model.folder import check_folder
from nearword.registry import DATABASE_FILE, Registry
from nearword.storage.keys import MODELS, restored_key
from nearword.storage.local import FolderStore

_LEAST_GAP = 100


def back_up(registry: Registry, folder: Path) -> int:
    """Fills a new folder, and returns the number of versions. The database comes last, and marks it whole."""
    if folder.exists() and any(folder.iterdir()):
        raise Conflict("backup_exists", f"{folder} is not empty. Name a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    target = FolderStore(folder, 0)
    while True:  # retention may remove a version before it is copied, and then a later moment is taken
        snapshot = Snapshots(registry.database).take()
        wanted = {version["location"]: version for version in _versions(snapshot.values())}
        copied = set(target.keys(MODELS))
        if all(_copy_out(registry, version, target) for key, version in wanted.items() if key not in copied):
            break
    for key in copied - wanted.keys():
        target.delete(key)
    with target.scratch("database") as scratch:
        with closing(Database(scratch / DATABASE_FILE)) as database:
            database.migrate()
            Snapshots(database).fill(snapshot.values())
        (scratch / DATABASE_FILE).rename(folder / DATABASE_FILE)
    (folder / "scratch").rmdir()
    return len(wanted)


def restore(registry: Registry, folder: Path) -> int:
    """Returns the number of versions in the backup. Those that came after it stay, but are no longer live."""
    if not (folder / DATABASE_FILE).is_file():
        raise InvalidInput("bad_backup", f"{folder} holds no whole backup: {DATABASE_FILE} is missing.")
    with registry.store.scratch(new_job_id()) as scratch:
        shutil.copyfile(folder / DATABASE_FILE, scratch / DATABASE_FILE)
        with closing(Database(scratch / DATABASE_FILE)) as database:
            database.migrate()
            saved = Snapshots(database).take()
    snapshots = Snapshots(registry.database)
    present = snapshots.take()
    _check_same_history(_versions(saved.values()), _versions(present.values()))
    for version in _versions(saved.values()):
        check_folder(folder / version["location"])
    # Callers may hold vectors of later versions of which no record is left, so their numbers are passed over.
    # A model gets less than one a second.
    last_job = max((job["finished_at"] for rows in saved.values() for job in rows.jobs), default=time.time())
    gap = _LEAST_GAP + max(0, int(time.time() - last_job))
    for name, rows in saved.items():
        upload_id = new_job_id()
        registry.uploads.begin(upload_id)  # which keeps sweepers from the copies until they are versions
        locations = _copy_in(registry, folder, rows, present.get(name, ModelRows()), upload_id)
        snapshots.restore(rows, locations, gap, upload_id)
    return len(_versions(saved.values()))


def _versions(snapshot: Iterable[ModelRows]) -> list[Row]:
    return [version for rows in snapshot for version in rows.versions]


def _copy_out(registry: Registry, version: Row, target: FolderStore) -> bool:
    """False if the version has been removed meanwhile."""
    key = version["location"]
    try:
        with target.scratch("version") as scratch:
            source = registry.store.fetch(key, scratch)
            copy = source if source.is_relative_to(scratch) else _copied(source, scratch / "copy")
            check_folder(copy)
            target.put(copy, key)
    except (NearwordError, OSError) as error:
        if key not in registry.versions.catalog().locations():
            return False
        raise Unavailable(
            "backup_failed", f"{version['model']}@{version['version']} cannot be copied."
        ) from error
    return True


def _check_same_history(saved: list[Row], present: list[Row]) -> None:
    made_by = {(version["model"], version["version"]): version["job"] for version in present}
    for version in saved:
        if made_by.get((version["model"], version["version"]), version["job"]) != version["job"]:
            raise Conflict(
                "other_history",
                f"This service has another {version['model']}@{version['version']} than the backup. "
                "Delete that model first, or restore into a new database.",
            )


def _copy_in(
    registry: Registry, folder: Path, saved: ModelRows, present: ModelRows, upload_id: str
) -> dict[int, str]:
    """Where the versions now are that the service lacked, or had in a damaged state."""
    held = {version["version"]: version["location"] for version in present.versions}
    ended, locations = {job["id"] for job in present.jobs}, {}
    for version in saved.versions:
        number, key = version["version"], version["location"]
        if number in held and _is_whole(registry, held[number]):
            continue
        # If the database knows the job and not the version, a sweeper may be deleting the old folder.
        if version["job"] in ended or not _is_whole(registry, key):
            with registry.store.scratch(new_job_id()) as scratch:
                copy, key = _copied(folder / key, scratch / "copy"), restored_key(version["job"], upload_id)
                registry.store.put(copy, key)
        locations[number] = key
    return locations


def _is_whole(registry: Registry, key: str) -> bool:
    with registry.store.scratch(new_job_id()) as scratch:
        try:
            check_folder(registry.store.fetch(key, scratch))
        except NearwordError as error:
            if error.code not in ("damaged_model", "missing_files"):
                raise
            return False
    return True


def _copied(source: Path, target: Path) -> Path:
    """Without the permissions, since a backup may be read-only."""
    target.mkdir()
    for path in source.iterdir():
        shutil.copyfile(path, target / path.name)
    return target
