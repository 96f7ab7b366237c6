"""A backup is whole whatever happens while it is made, and a restore loses and reuses nothing."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from nearword.backup import back_up, restore
from nearword.db.names import Reference
from nearword.errors import Conflict, InvalidInput, Unavailable
from nearword_worker.sweeper import Sweeper
from tests.support.planted import CLUSTERS, TEXTS, learn_texts
from tests.support.registry import damage, finish, open_registry, start
from tests.support.server import ENDLESS, QUICK, environment


@pytest.fixture(scope="module")
def publish():
    learned = learn_texts(TEXTS, **QUICK)
    return lambda registry, job=None: finish(registry, job or start(registry), learned=learned)


def whole_versions(registry):
    """After a sweep, and each opened."""
    Sweeper(registry).sweep_files()
    locations = registry.versions.catalog().entries["m"].locations
    return sorted(version for version, location in locations.items() if registry.open_model(location))


def test_retention_during_a_backup(tmp_path, database_url, s3, publish, monkeypatch):
    registry = open_registry(
        tmp_path / "a", database_url=database_url, storage_url=s3.new_url(), keep_versions=2
    )
    publish(registry), publish(registry)
    registry.lists.put("m", "accept", [["tv", "television"]])
    fetch, fetched = registry.store.fetch, []

    def overtaken(key, scratch=None, without=()):
        fetched.append(scratch)
        if scratch and len(list(filter(None, fetched))) == 2:
            publish(registry), publish(registry)
            Sweeper(registry).sweep_files()
        return fetch(key, scratch, without)

    monkeypatch.setattr(registry.store, "fetch", overtaken)
    assert back_up(registry, tmp_path / "backup") == len(list(tmp_path.glob("backup/models/*"))) == 2
    elsewhere = open_registry(tmp_path / "b")
    restore(elsewhere, tmp_path / "backup")
    assert whole_versions(elsewhere) == [3, 4]
    assert elsewhere.versions.describe() == registry.versions.describe()
    assert elsewhere.lists.of("m") == {"accept": [["tv", "television"]]}


def test_a_lost_database_loses_no_folder_and_reuses_no_number(tmp_path, database_url, publish):
    lost = open_registry(tmp_path / "data")
    publish(lost)
    running = start(lost)
    back_up(lost, tmp_path / "backup")
    assert publish(lost, running).version == 2
    folders = lost.store.keys("models")

    registry = open_registry(tmp_path / "data", database_url=database_url)
    restore(registry, tmp_path / "backup")
    assert (whole_versions(registry), registry.store.keys("models")) == ([1], folders)
    assert [job.state for job in registry.jobs.recent(9)] == ["succeeded"]
    later = publish(registry)
    assert (later.version > 2, later.promoted) == (True, True)


def test_a_restore_amid_jobs_and_sweeps_repairs_and_keeps_later_versions(
    registry, tmp_path, publish, monkeypatch
):
    publish(registry), publish(registry)
    back_up(registry, tmp_path / "backup")
    publish(registry)
    registry.versions.delete_version(Reference("m", 1))
    damage(registry, "m@2")
    put, running = registry.store.put, start(registry)
    with monkeypatch.context() as patch:
        patch.setattr(registry.store, "put", lambda *given: (put(*given), Sweeper(registry).sweep_files()))
        restore(registry, tmp_path / "backup")
    late = publish(registry, running)
    assert whole_versions(registry) == [1, 2, 3, late.version]
    assert (registry.versions.describe("m")[0]["live"], len(registry.store.keys("models"))) == (2, 4)


def test_what_cannot_be_backed_up_or_restored_is_named(tmp_path, publish):
    registry, other = open_registry(tmp_path / "a"), open_registry(tmp_path / "b")
    publish(registry), publish(other)
    back_up(registry, backup := tmp_path / "backup")
    with pytest.raises(Conflict, match="not empty"):
        back_up(registry, backup)
    with pytest.raises(Conflict, match="another m@1"):
        restore(other, backup)
    next(backup.glob("models/*/counts.npy")).write_text("rust")
    with pytest.raises(InvalidInput, match=r"counts\.npy"):
        restore(registry, backup)
    damage(registry, "m")
    with pytest.raises(Unavailable, match="m@1"):
        back_up(registry, tmp_path / "cut")
    with pytest.raises(InvalidInput, match="no whole backup"):
        restore(registry, tmp_path / "cut")


def test_the_commands_beside_a_running_job_and_the_database_after_sigterm(start_server, tmp_path, publish):
    data_dir = tmp_path / "q?x p%41"
    publish(open_registry(data_dir))
    server = start_server(data_dir)
    job = server.job_when(
        server.submit("busy", **ENDLESS).json()["id"], lambda job: job["state"] == "running"
    )

    def run(command):
        arguments = ["-m", "nearword_app", command, tmp_path / "backup", "--data-dir", data_dir]
        subprocess.run([sys.executable, *arguments], env=environment(), check=True)

    before = server.json("/similar", word=CLUSTERS[0][0], model="m")
    run("backup")
    assert server.delete("/models/m").status_code == 204
    run("restore")
    assert server.json("/models/m")["live"] == 1
    assert server.json("/similar", word=CLUSTERS[0][0], model="m") == before
    assert server.delete(f"/jobs/{job['id']}").json()["attempt"] == 1

    server.stop()
    with closing(sqlite3.connect(shutil.copy(data_dir / "nearword.db", tmp_path / "alone.db"))) as alone:
        assert alone.execute("SELECT state FROM jobs ORDER BY number").fetchall() == [
            ("succeeded",),
            ("cancelled",),
        ]
